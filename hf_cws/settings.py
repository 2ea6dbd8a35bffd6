"""Settings that users write in YAML, checked so that a mistake gets one line."""

import difflib
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from .models.text_files import read_lines


class _Loader(yaml.SafeLoader):
    """YAML 1.1 would read 1e-3 as a string, and the Trainer's strategy "no" as false."""


_Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"^[\d.]+[eE][-+]?\d+$"), "0123456789.")
_Loader.yaml_implicit_resolvers["n"] = [rule for rule in _Loader.yaml_implicit_resolvers["n"] if "bool" not in rule[0]]


def parse_yaml(text: str, origin: object) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        raise ValueError(f"{origin} is not valid YAML: {' '.join(str(error).split())}") from None


def read_yaml(path: Path) -> dict[str, Any]:
    """Keys that start with a dot only hold anchors, and are left out."""
    content = parse_yaml("\n".join(read_lines(path)), path)
    if not isinstance(content, dict):
        raise ValueError(f"{path} must hold `key: value` settings.")
    return {key: value for key, value in content.items() if not str(key).startswith(".")}


def check_options(given: Iterable[str], known: Collection[str], where: str) -> None:
    for option in given:
        if option not in known:
            close = difflib.get_close_matches(str(option), known, n=1)
            advice = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(sorted(known))}."
            raise ValueError(f"Unknown {where} option {option!r}; {advice}")


class Settings(BaseModel):
    """A subclass's `title` names it in messages."""

    model_config = ConfigDict(strict=True, frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _check_names(cls, values: Any) -> Any:
        values = {} if values is None else values  # A YAML section with nothing under it.
        if isinstance(values, dict):
            check_options(values, cls.model_fields, str(cls.model_config["title"]))
        return values

    @classmethod
    def checked(cls, values: dict[str, Any]) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            first = error.errors()[0]
            if first["type"] == "value_error":
                raise first["ctx"]["error"] from None
            name, advice = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Input ")
            raise ValueError(f"The {error.title} option {name} {advice}, not {first['input']!r}.") from None
