"""Make the record of a run: its settings, credits and scores, without any local path."""

import platform
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import torch

from ..corpora.catalogue import Source, find_source
from ..hardware import processor_name
from ..hub.terms import read_credits
from ..locating import locate
from ..records import Credit, RunRecord, read_labelling_record, read_record
from .lexicon import JIEBA
from .recipe import Recipe, encoder_name

_PRIVATE_ARGUMENTS = ("dir", "token", "hub_", "resume", "deepspeed", "fsdp", "config")


def credit(use: str, title: str, author: str = "", terms: str = "", research_only: bool = False) -> Credit:
    return Credit(use=use, title=title, credit=author, terms=terms, research_only=research_only)


def source_credit(use: str, source: Source) -> Credit:
    return credit(use, source.title, source.credit, source.terms, source.research_only)


def inherited_credits(folder: Path, through: str) -> list[Credit]:
    """A model that says nothing of its data may have learnt from anything, so it is not taken to be open."""
    rows = [(row["title"], row["credit"], row["terms"], row["research_only"]) for row in read_credits(folder)]
    if not rows and "training_data" not in read_record(folder / "config.json"):
        rows = [(f"The data of {through}", "", "not recorded, so treated as research only", True)]
    return [credit(f"through {through}", *row) for row in rows]


def _jieba_credit(use: str) -> Credit:
    return credit(use, "jieba 0.42.1 dictionary (lexicon features)", "Sun Junyi", "MIT")


def recipe_credits(recipe: Recipe) -> list[Credit]:
    credits: list[Credit] = []
    for source in recipe.train:
        use = "training data, with model-labelled tags" if source.tag_with else "training data"
        use = "model-labelled text" if source.segment_with else use
        origins = [source_credit(role, find_source(name)) for role, names in source.made_from.items() for name in names]
        credits += read_labelling_record(source.path).get("data", [source_credit(use, source), *origins])
        for model in filter(None, (source.segment_with, source.tag_with)):
            credits += inherited_credits(locate(model), _public_name(model))
        if source.everyday_with:
            credits += [source_credit("word standard", source.everyday_with), _jieba_credit("word standard")]
    credits += [source_credit("unlabelled text", source) for source in recipe.unlabelled]
    if (lexicon := recipe.vocabulary.lexicon) == JIEBA:
        credits.append(_jieba_credit("lexicon"))
    elif lexicon:
        credits.append(credit("lexicon", Path(lexicon).name))
    credits += [source_credit("lexicon", source) for source in recipe.word_lists]
    credits += [source_credit("terms swapped into the text", source) for source in recipe.swap_terms]
    encoders = {"encoder": recipe.model.get("encoder"), "character vectors": encoder_name(recipe.vectors.characters)}
    for use, encoder in encoders.items():
        if encoder and read_credits(Path(encoder).expanduser()):  # An earlier teacher.
            credits += inherited_credits(Path(encoder).expanduser(), _public_name(encoder))
        elif encoder:
            credits.append(credit(use, _public_name(encoder), "its publisher", "see its model card"))
    if recipe.init_from:
        credits += inherited_credits(locate(recipe.init_from), _public_name(recipe.init_from))
    return _one_row_each(credits)


def _one_row_each(credits: list[Credit]) -> list[Credit]:
    """List each corpus's uses in one row. Where rows of one title differ, the stricter terms stand."""
    by_title: dict[str, list[Credit]] = {}
    for entry in credits:
        by_title.setdefault(entry["title"], []).append(entry)
    return [
        {**max(rows, key=lambda row: row["research_only"]), "use": "; ".join(dict.fromkeys(row["use"] for row in rows))}
        for rows in by_title.values()
    ]


def _public_name(location: str) -> str:
    path = Path(encoder_name(location) or location)
    return path.name if path.expanduser().exists() else location


def _public_settings(recipe: Recipe) -> dict[str, Any]:
    def without_paths(settings: Mapping[str, Any]) -> dict[str, Any]:
        return {
            name: _public_name(value) if isinstance(value, str) else value
            for name, value in settings.items()
            if not any(part in name for part in _PRIVATE_ARGUMENTS)
        }

    sections = {name: getattr(recipe, name).model_dump() for name in ("vocabulary", "vectors", "data")}
    sections |= {"model": recipe.model, "trainer": recipe.trainer}
    return {name: without_paths(settings) for name, settings in sections.items()} | {
        "cut_bias": recipe.cut_bias,
        "init_from": recipe.init_from and _public_name(recipe.init_from),
        **{
            name: [source.id for source in getattr(recipe, name)]
            for name in ("train", "dev", "unlabelled", "word_lists", "swap_terms")
        },
    }


def _curve(log_history: Iterable[Mapping[str, Any]]) -> list[dict[str, float]]:
    return [
        {"epoch": round(entry["epoch"], 2)}
        | {name.removeprefix("eval_"): round(score, 2) for name, score in entry.items() if name.startswith("eval_")}
        for entry in log_history
        if "eval_f1" in entry
    ]


def make_record(
    recipe: Recipe, credits: list[Credit], trainer: Any, loading_seconds: float, scores: list[dict[str, Any]]
) -> RunRecord:
    device, history = trainer.args.device, trainer.state.log_history
    hardware = f"{processor_name()} ({platform.machine()}), {torch.get_num_threads()} thread(s)"
    config = trainer.model.config
    return {
        "name": recipe.name,
        "summary": recipe.summary,
        "notes": recipe.notes,
        "license": recipe.license,
        "model_type": config.model_type,
        "standards": getattr(config, "standards", recipe.standards),
        "pos_tags": getattr(config, "pos_tags", []),
        "parameters": trainer.model.num_parameters(),
        "recipe": _public_settings(recipe),
        "data": credits,
        "training_characters": int(trainer.examples.lengths.sum()),
        "seed": trainer.args.seed,
        "hardware": torch.cuda.get_device_name(device) if device.type == "cuda" else hardware,
        "loading_cpu_seconds": round(loading_seconds, 1),
        "cpu_seconds": round(sum(entry.get("cpu_seconds", 0) for entry in history)),
        "curve": _curve(history),
        "scores": scores,
    }
