"""The data that check_tasks.py measures on."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from hf_cws.corpora import Sentence
from hf_cws.corpora.catalogue import find_source_as
from hf_cws.models.text_files import read_lines
from hf_cws.training.data.sources import RecipeSource

NOVEL = "zhuxian-pku"
# A name is one word to the default models, and to those who write dictionaries.
_WHOLE_NAMES = {"keep_tags": True, "join_names": True}
DEV_SETS: dict[str, dict[str, bool]] = {
    NOVEL: {},
    "pd-dev": _WHOLE_NAMES,
    "lcmc-dev": _WHOLE_NAMES,
    "msr-part-dev": {},
    "medical-dev": {},
    "gsdsimp-dev": {},
}


def read_task(data_dir: str, name: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in read_lines(Path(data_dir, "tasks", f"{name}.jsonl.xz"))]


@cache
def dev_sets(data_dir: str) -> dict[str, list[Sentence]]:
    return {
        name: find_source_as(RecipeSource, {"id": name, **settings}, data_dir).sentences()
        for name, settings in DEV_SETS.items()
    }


def keyphrase_halves(data_dir: str) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The abstracts that the keyword scorer is fitted on, and those that it is measured on."""
    rows = read_task(data_dir, "csl-keyphrases-dev")
    return rows[0::2], rows[1::2]
