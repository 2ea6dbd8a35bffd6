"""The small JSON files that runs, labelling and measurements leave behind."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypedDict

from .output_files import write_atomically

RECORD_FILE = "results.json"


class Credit(TypedDict):
    """Something that a model learnt from."""

    use: str
    title: str
    credit: str
    terms: str
    research_only: bool


class RunRecord(TypedDict):
    """What cards and the docs' tables are made from. It may be published, so it holds no local path."""

    name: str
    summary: str
    notes: list[str]
    license: str
    model_type: str
    standards: list[str]
    pos_tags: list[str]
    parameters: int
    recipe: dict[str, Any]
    data: list[Credit]
    training_characters: int
    seed: int
    hardware: str
    loading_cpu_seconds: float
    cpu_seconds: int
    curve: list[dict[str, float]]  # The epoch, each dev set's score, and their mean as "f1".
    scores: list[dict[str, Any]]  # Each test set's id, title, standard and head, and its scores in percent.


def read_record(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}


def write_record(record: Mapping[str, Any], path: Path) -> None:
    with write_atomically(path) as file:
        file.write(json.dumps(record, ensure_ascii=False, indent=1).encode() + b"\n")


def read_run(folder: Path) -> RunRecord | None:
    return read_record(folder / RECORD_FILE) or None


def write_run(record: RunRecord, folder: Path) -> None:
    write_record(record, folder / RECORD_FILE)


def labelling_record_path(corpus: str | Path) -> Path:
    return Path(f"{corpus}.json").expanduser()


def write_labelling_record(corpus: Path, standard: str, credits: list[Credit]) -> None:
    write_record({"standard": standard, "data": credits}, labelling_record_path(corpus))


def read_labelling_record(corpus: str | Path) -> dict[str, Any]:
    """Empty unless `hf-cws label` made this corpus. A user may keep a file of their own under that name."""
    try:
        record = read_record(labelling_record_path(corpus))
    except ValueError, IsADirectoryError:
        return {}
    match record:
        case {"standard": str(), "data": [{"use": _, "title": _}, *_]}:
            return record
    return {}
