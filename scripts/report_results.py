"""Where report.py and its modules find measurements. Each of those modules has a `BLOCKS` of functions."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from hf_cws.locating import BUNDLED
from hf_cws.records import RECORD_FILE, read_record

ROOT = Path(__file__).parent.parent
PICTURES = ROOT / "docs" / "pictures"

Blocks = dict[str, Callable[[], str]]


def result(name: str) -> dict[str, Any]:
    """Empty if it has not been measured."""
    return read_record(ROOT / "results" / f"{name}.json")


def bundled(name: str) -> dict[str, Any]:
    return read_record(BUNDLED / name / RECORD_FILE)


def cell(value: float | None, spec: str = ".2f") -> str:
    """What was not measured stays blank."""
    return "" if value is None else format(value, spec)
