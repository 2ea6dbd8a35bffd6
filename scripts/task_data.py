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
