"""The credits and terms of a model's data, which must reach every copy of it and every model made from it.

They are kept in config.json, the one file that every way of saving and pushing a model carries along.
"""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..records import RECORD_FILE, Credit, read_record

CARD_FILE, LICENCE_FILE = "README.md", "LICENSE"
RESEARCH_ONLY = "research-only"
WARNING = "These weights were trained on research-only corpora. Do not use them commercially."
_CONFIG_KEY = "training_data"
_CARD_LICENCE = re.compile(f"^license_name: {RESEARCH_ONLY}\\s*$".encode(), re.MULTILINE)


def is_research_only(credits: Iterable[Credit]) -> bool:
    return any(entry["research_only"] for entry in credits)


def _stated(credits: Iterable[Credit]) -> list[Credit]:
    """A user's own corpus has no terms to pass on, so its name stays out of the config."""
    return [entry for entry in credits if entry["research_only"] or entry["credit"] or entry["terms"]]


def attach_credits(config: Any, credits: Iterable[Credit]) -> None:
    """Put the credits in a model's configuration object, before it is first saved."""
    setattr(config, _CONFIG_KEY, _stated(credits))


def store_credits(folder: Path, credits: Iterable[Credit]) -> None:
    """Put the credits in the config.json of a model that is already saved."""
    config = read_record(folder / "config.json") | {_CONFIG_KEY: _stated(credits)}
    (folder / "config.json").write_text(json.dumps(config, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")


def _credits_in(path: Path, key: str) -> list[Any]:
    """A user may keep a file or a setting of their own under the same name."""
    with suppress(ValueError, KeyError, TypeError):
        return [{name: entry[name] for name in Credit.__annotations__} for entry in read_record(path)[key]]
    return []


def read_credits(folder: Path) -> list[Credit]:
    """What a saved model learned from, as far as its config, its run's record and its card tell."""
    found = _credits_in(folder / "config.json", _CONFIG_KEY) + _credits_in(folder / RECORD_FILE, "data")
    credits = list({entry["title"]: entry for entry in found}.values())
    card = folder / CARD_FILE
    # Version 0.1.0 pushed the terms in the card alone.
    if not is_research_only(credits) and card.is_file() and _CARD_LICENCE.search(card.read_bytes()):
        title = "The corpora in an earlier model's card"
        credits.append(Credit(use="training data", title=title, credit="", terms="research only", research_only=True))
    return credits


def licence_text(credits: Iterable[Credit]) -> str:
    rows = [" ".join(f"- {e['title']}: {e['terms'] or 'not stated'}".split()) for e in credits if e["research_only"]]
    return "\n".join([WARNING, "", "The terms of those corpora:", *rows, ""])
