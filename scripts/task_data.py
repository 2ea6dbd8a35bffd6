"""The data that check_tasks.py measures on."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from hf_cws.corpora import Sentence
from hf_cws.models.text_files import read_lines
from hf_cws.training.recipe import find_source

NOVEL = "zhuxian-pku"
DEV_SETS = (NOVEL, "pd-dev", "lcmc-dev", "msr-part-dev", "gsdsimp-dev")


def read_task(data_dir: str, name: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in read_lines(Path(data_dir, "tasks", f"{name}.jsonl.xz"))]


@cache
def dev_sets(data_dir: str) -> dict[str, list[Sentence]]:
    return {name: find_source(name, data_dir).sentences() for name in DEV_SETS}


def keyphrase_halves(data_dir: str) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The abstracts that the keyword scorer is fitted on, and those that it is measured on."""
    rows = read_task(data_dir, "csl-keyphrases-dev")
    return rows[0::2], rows[1::2]
