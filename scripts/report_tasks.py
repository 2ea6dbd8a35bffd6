"""The docs' tables of results/tasks.json, which check_tasks.py writes. report.py fills them in."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from hf_cws.hub.cards import table
from hf_cws.records import read_record

RESULTS = Path(__file__).parent.parent / "results" / "tasks.json"
SET_TITLES = {
    "zhuxian-pku": "Zhuxian, a novel",
    "pd-dev": "People's Daily",
    "lcmc-dev": "LCMC religion",
    "msr-part-dev": "MSR",
    "medical-dev": "Medical forum",
    "gsdsimp-dev": "GSDSimp",
}


def _group(name: str) -> dict[str, Any]:
    return read_record(RESULTS)[name]


def _model(group: dict[str, Any]) -> str:
    return f"{group['model']}, {group['standard']}"


def _by_set(name: str, columns: dict[str, tuple[str, str]]) -> str:
    group = _group(name)
    rows = [
        [SET_TITLES[key], *(format(row[column], spec) for column, (_, spec) in columns.items())]
        for key, row in group["sets"].items()
    ]
    return table([f"Dev set ({_model(group)})", *(title for title, _ in columns.values())], rows)


def keywords() -> str:
    group = _group("keywords")
    calls = {
        "keywords": f"Segmenter.keywords ({_model(group)})",
        "extract_tags": "hf_cws.jieba.analyse.extract_tags",
        "textrank": "hf_cws.jieba.analyse.textrank",
        "jieba_extract_tags": "jieba.analyse.extract_tags",
        "jieba_textrank": "jieba.analyse.textrank",
    }
    rows = [[title, f"{group[key]:.1f}"] for key, title in calls.items()]
    return table(["Call", f"F1 on {group['abstracts']} abstracts"], rows)


def new_words() -> str:
    columns = {
        "f1": ("F1 without", ".2f"),
        "words": ("Words found", "d"),
        "own": ("With its own", "+z.2f"),
        "novel": ("With the novel's", "+z.2f"),
    }
    return _by_set("new-words", columns)


def user_words() -> str:
    columns = {
        "crossing": ("Crossing errors in 1,000 words", ".2f"),
        "added_crossing": (f"With {_group('user-words')['common_words']:,} common words", "+z.2f"),
        "terms": ("Own terms", ","),
        "found_without": ("Found without a dictionary, %", ".1f"),
        "found": ("Found as user words, %", ".1f"),
    }
    return _by_set("user-words", columns)


def search() -> str:
    group = _group("search")
    measures = {
        "questions": "BM25 recall@1, questions",
        "titles": "BM25 recall@1, titles",
        "missed_gold_words": "Lone words missed: gold words of the dev sets",
        "missed_titles_and_keyphrases": "Lone words missed: titles and authors' keyphrases",
        "missed_passage_words": "Lone words missed: words that either tool cuts from the passages",
    }
    rows = [[title, *(f"{group[name][key]:.2f}" for name in ("ours", "jieba"))] for key, title in measures.items()]
    return table(["Percent", _model(group), "jieba"], rows)


TASK_BLOCKS: dict[str, Callable[[], str]] = {
    "tasks": keywords,
    "new-words": new_words,
    "user-words": user_words,
    "search": search,
}
