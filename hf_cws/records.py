"""The small JSON files that runs, labelling and measurements leave behind."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .output_files import write_atomically

RECORD_FILE = "results.json"


def read_record(path: Path) -> dict[str, Any]:
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}


def write_record(record: Mapping[str, Any], path: Path) -> None:
    with write_atomically(path) as file:
        file.write(json.dumps(record, ensure_ascii=False, indent=1).encode() + b"\n")


def _labelling_record_path(corpus: str | Path) -> Path:
    return Path(f"{corpus}.json").expanduser()


def write_labelling_record(corpus: Path, standard: str, credits: list[dict[str, Any]]) -> None:
    write_record({"standard": standard, "data": credits}, _labelling_record_path(corpus))


def read_labelling_record(corpus: str | Path) -> dict[str, Any]:
    """Empty unless `hf-cws label` made this corpus. A user may keep a file of their own under that name."""
    try:
        record = read_record(_labelling_record_path(corpus))
    except (ValueError, IsADirectoryError):
        return {}
    match record:
        case {"standard": str(), "data": [{"use": _, "title": _}, *_]}:
            return record
    return {}
