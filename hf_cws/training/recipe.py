"""Recipes: small YAML files that say what to train, on what, and how."""

import dataclasses
import difflib
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import yaml

from ..corpora.catalogue import Source
from ..models.text_files import read_lines
from ..records import read_labelling_record

RECIPES = Path(__file__).parent.parent / "recipes"
SOURCE_LISTS = ("train", "dev", "test", "held_out", "unlabelled")
UNNAMED_STANDARD = "default"
_ENCODER_PREFIX = "encoder:"
Settings = TypeVar("Settings")


def encoder_name(origin: str | None) -> str | None:
    """The encoder that an origin of vectors names, if it names one."""
    return origin.removeprefix(_ENCODER_PREFIX) if origin and origin.startswith(_ENCODER_PREFIX) else None


@dataclass
class VocabularySettings:
    min_character_count: int = 2
    min_bigram_count: int = 2
    max_bigrams: int = 500_000
    lexicon: str | None = None


@dataclass
class VectorSettings:
    characters: str | None = None
    bigrams: str | None = None
    epochs: int = 5
    window: int = 5
    negative: int = 5
    equal_lengths: bool = False
    mixout: float = 0.0
    max_characters: int = 40_000_000
    topic_documents: int = 20_000

    def __post_init__(self) -> None:
        if not 0 <= self.mixout <= 1:
            raise ValueError(f"vectors.mixout must be from 0 to 1, not {self.mixout}.")


@dataclass
class DataSettings:
    max_length: int = 0
    space_rate: float = 0.0
    batches_per_corpus: int = 0
    unlabelled_share: float = 0.0
    novelty: float = 0.0


@dataclass
class Recipe:
    """docs/training.md describes each field."""

    name: str = "model"
    summary: str = ""
    notes: list[str] = field(default_factory=list)
    license: str = "unknown"
    model: dict[str, Any] = field(default_factory=dict)
    init_from: str | None = None
    train: list[Source] = field(default_factory=list)
    dev: list[Source] = field(default_factory=list)
    test: list[Source] = field(default_factory=list)
    held_out: list[Source] = field(default_factory=list)
    unlabelled: list[Source] = field(default_factory=list)
    vocabulary: VocabularySettings = field(default_factory=VocabularySettings)
    vectors: VectorSettings = field(default_factory=VectorSettings)
    data: DataSettings = field(default_factory=DataSettings)
    trainer: dict[str, Any] = field(default_factory=dict)
    half_precision: bool = False

    @property
    def standards(self) -> list[str]:
        return list(dict.fromkeys(source.standard for source in self.train))


class _Loader(yaml.SafeLoader):
    """YAML 1.1 would read 1e-3 as a string, and the Trainer's strategy "no" as false."""


_Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"^[\d.]+[eE][-+]?\d+$"), "0123456789.")
_Loader.yaml_implicit_resolvers["n"] = [rule for rule in _Loader.yaml_implicit_resolvers["n"] if "bool" not in rule[0]]


def _parse_yaml(text: str, origin: object) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        raise ValueError(f"{origin} is not valid YAML: {' '.join(str(error).split())}") from None


def read_yaml(path: Path) -> dict[str, Any]:
    content = _parse_yaml("\n".join(read_lines(path)), path)
    if not isinstance(content, dict):
        raise ValueError(f"{path} must hold `key: value` settings.")
    return content


def check_options(given: Iterable[str], known: Collection[str], where: str) -> None:
    for option in given:
        if option not in known:
            close = difflib.get_close_matches(str(option), known, n=1)
            advice = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(sorted(known))}."
            raise ValueError(f"Unknown {where} option {option!r}; {advice}")


def _build(kind: type[Settings], values: Any, where: str) -> Settings:
    if not isinstance(values, Mapping):
        raise ValueError(f"{where} must hold `key: value` settings, not {values!r}.")
    fields = {field.name: field for field in dataclasses.fields(kind)}  # type: ignore[arg-type]
    check_options(values, fields, where)
    for name, value in values.items():
        expected: Any = getattr(fields[name].type, "__origin__", fields[name].type)
        if not isinstance(value, int | float if expected is float else expected):
            wanted = getattr(expected, "__name__", expected)
            raise ValueError(f"The {where} option {name!r} must be of type {wanted}, not {value!r}.")
    return kind(**values)


def _merge(base: dict[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        both_are_tables = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = _merge(merged[key], value) if both_are_tables else value
    return merged


def bundled_recipes() -> list[str]:
    return sorted({path.stem for path in RECIPES.glob("*.yaml")} - {"experiments"})


def _read_recipe(name: str | Path, folder: Path, children: tuple[Path, ...] = ()) -> dict[str, Any]:
    path = RECIPES / f"{name}.yaml" if name in bundled_recipes() else (folder / name).resolve()
    if not path.is_file():
        raise FileNotFoundError(f"No recipe {name}; give a YAML file or one of {', '.join(bundled_recipes())}.")
    if path in children:
        raise ValueError(f"{path} extends itself.")
    settings = {"name": path.stem, **read_yaml(path)}
    if parent := settings.pop("extends", None):
        return _merge(_read_recipe(parent, path.parent, (*children, path)), settings)
    return settings


@cache
def _catalogue() -> dict[str, dict[str, Any]]:
    return {
        name: entry for name, entry in read_yaml(RECIPES.parent / "corpora" / "corpora.yaml").items() if name[0] != "."
    }


def source_entry(name_or_path: str) -> dict[str, Any]:
    return {"id": name_or_path} if name_or_path in _catalogue() else {"path": name_or_path}


def find_source(entry: str | Mapping[str, Any], data_dir: str | Path = ".") -> Source:
    """Resolve a path, a name from corpora.yaml, or a table of settings with `path` or `id`."""
    if isinstance(entry, str):
        entry = source_entry(entry)
    if not isinstance(entry, Mapping):
        raise ValueError(f"A data set is a path, a name or a table of settings, not {entry!r}.")
    known = _catalogue().get(entry.get("id", ""), {})
    if "path" not in entry and not known:
        raise ValueError(f"The data set {dict(entry)} needs a path, or an id from {', '.join(_catalogue())}.")
    if known:
        known = {**known, "path": str(Path(data_dir).expanduser() / known["path"])}
    return _build(Source, {**known, **entry}, "data set")


def parse_overrides(assignments: Iterable[str]) -> dict[str, Any]:
    """Turn ["trainer.seed=1"] into {"trainer": {"seed": 1}}."""
    overrides: dict[str, Any] = {}
    for assignment in assignments:
        keys, equals, text = assignment.partition("=")
        if not equals:
            raise ValueError(f"Write an override as key=value, such as trainer.seed=1; got {assignment!r}.")
        value = _parse_yaml(text, assignment)
        for key in reversed(keys.split(".")):
            value = {key: value}
        overrides = _merge(overrides, value)
    return overrides


def load_recipe(name: str | Path, *overrides: Mapping[str, Any], data_dir: str | Path = ".") -> Recipe:
    """Read a bundled recipe or a YAML file, then apply each table of overrides."""
    settings = _read_recipe(name, Path.cwd())
    for changes in overrides:
        settings = _merge(settings, changes)
    for key in SOURCE_LISTS:
        entries = settings.get(key) or []
        entries = entries if isinstance(entries, list) else [entries]
        settings[key] = [find_source(entry, data_dir) for entry in entries]
    sections = {"vocabulary": VocabularySettings, "vectors": VectorSettings, "data": DataSettings}
    for key, kind in sections.items():
        settings[key] = _build(kind, settings.get(key) or {}, key)
    recipe = _build(Recipe, settings, "recipe")
    if not recipe.train:
        raise ValueError(f"The recipe {recipe.name} names no training data; add --train FILE.")
    for source in recipe.train:  # Model-labelled text joins the corpus whose standard its teacher followed.
        labelled_as = read_labelling_record(source.path).get("standard")
        if not source.standard and labelled_as in recipe.standards:
            source.standard = labelled_as
    for source in (*recipe.train, *recipe.dev, *recipe.test):
        source.standard = source.standard or recipe.train[0].standard or UNNAMED_STANDARD
    loaded: dict[Any, Any] = {}
    for key in SOURCE_LISTS:
        for source in getattr(recipe, key):
            source.loaded = loaded
    return recipe
