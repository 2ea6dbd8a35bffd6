"""Recipes: small YAML files that say what to train, on what, and how."""

# ruff: noqa: RUF012 (pydantic copies each default)

from collections.abc import Iterable, Mapping
from functools import reduce
from pathlib import Path
from typing import Any

from pydantic import Field

from ..corpora.catalogue import find_source, find_source_as
from ..locating import locate
from ..records import read_labelling_record, read_record
from ..settings import Settings, parse_yaml, read_yaml
from .data.sources import RecipeSource

RECIPES = Path(__file__).parent.parent / "recipes"
SOURCE_LISTS = ("train", "dev", "test", "held_out", "unlabelled", "word_lists", "swap_terms")
_ENCODER_PREFIX = "encoder:"


def encoder_name(origin: str | None) -> str | None:
    """The encoder that an origin of vectors names, if it names one."""
    return origin.removeprefix(_ENCODER_PREFIX) if origin and origin.startswith(_ENCODER_PREFIX) else None


class VocabularySettings(Settings, title="vocabulary"):
    min_character_count: int = 2
    min_bigram_count: int = 2
    max_bigrams: int = 500_000
    lexicon: str | None = None


class VectorSettings(Settings, title="vectors"):
    characters: str | None = None
    bigrams: str | None = None
    epochs: int = 5
    equal_lengths: bool = False
    mixout: float = Field(default=0.0, ge=0, le=1)
    max_characters: int = 40_000_000


class DataSettings(Settings, title="data"):
    max_length: int = 0
    min_sentences: int = 0
    space_rate: float = 0.0
    batches_per_corpus: int = 0
    unlabelled_share: float = 0.0
    novelty: float = 0.0


class Recipe(Settings, title="recipe"):
    """docs/training.md describes each field."""

    name: str = "model"
    summary: str = ""
    notes: list[str] = []
    license: str = "unknown"
    model: dict[str, Any] = {}
    init_from: str | None = None
    train: list[RecipeSource] = []
    dev: list[RecipeSource] = []
    test: list[RecipeSource] = []
    held_out: list[RecipeSource] = []
    unlabelled: list[RecipeSource] = []
    word_lists: list[RecipeSource] = []
    swap_terms: list[RecipeSource] = []
    vocabulary: VocabularySettings = VocabularySettings()
    vectors: VectorSettings = VectorSettings()
    data: DataSettings = DataSettings()
    trainer: dict[str, Any] = {}
    cut_bias: dict[str, float] = {}
    half_precision: bool = False

    @property
    def standards(self) -> list[str]:
        return list(dict.fromkeys(source.standard for source in self.train))


def _merge(base: Any, changes: Any) -> Any:
    if isinstance(base, Mapping) and isinstance(changes, Mapping):
        return {**base, **{key: _merge(base.get(key), value) for key, value in changes.items()}}
    return changes


def bundled_recipes() -> list[str]:
    return sorted({path.stem for path in RECIPES.glob("*.yaml")} - {"experiments"})


def _read_recipe(name: str | Path, folder: Path, children: tuple[Path, ...] = ()) -> dict[str, Any]:
    path = RECIPES / f"{name}.yaml" if name in bundled_recipes() else (folder / name).resolve()
    if not path.is_file():
        raise FileNotFoundError(f"No recipe {name}; give a YAML file or one of {', '.join(bundled_recipes())}.")
    if path in children:
        raise ValueError(f"{path} extends itself.")
    settings = {"name": path.stem, **read_yaml(path)}
    parent = settings.pop("extends", None)
    return _merge(_read_recipe(parent, path.parent, (*children, path)), settings) if parent else settings


def parse_overrides(assignments: Iterable[str]) -> dict[str, Any]:
    """Turn ["trainer.seed=1"] into {"trainer": {"seed": 1}}."""
    overrides: dict[str, Any] = {}
    for assignment in assignments:
        keys, equals, text = assignment.partition("=")
        if not equals:
            raise ValueError(f"Write an override as key=value, such as trainer.seed=1; got {assignment!r}.")
        value = parse_yaml(text, assignment)
        for key in reversed(keys.split(".")):
            value = {key: value}
        overrides = _merge(overrides, value)
    return overrides


def _with_standards(recipe: Recipe) -> Recipe:
    """Data that names no standard follows the first corpus, or else the checkpoint that is continued."""
    named = {source.standard for source in recipe.train}

    def own(source: RecipeSource) -> str:
        labelled_as = read_labelling_record(source.path).get("standard")  # The standard that its teacher followed.
        return source.standard or (labelled_as if labelled_as in named else "")

    parent = read_record(locate(recipe.init_from) / "config.json") if recipe.init_from else {}
    usual = own(recipe.train[0]) or parent.get("standard") or parent.get("standards", ["default"])[0]
    lists = {
        key: [source.model_copy(update={"standard": own(source) or usual}) for source in getattr(recipe, key)]
        for key in ("train", "dev", "test")
    }
    return recipe.model_copy(update=lists)


def _find(entry: Any, data_dir: str | Path) -> RecipeSource:
    if isinstance(entry, Mapping) and entry.get("everyday_with"):
        entry = {**entry, "everyday_with": find_source(entry["everyday_with"], data_dir)}
    return find_source_as(RecipeSource, entry, data_dir)


def load_recipe(name: str | Path, *overrides: Mapping[str, Any], data_dir: str | Path = ".") -> Recipe:
    """Read a bundled recipe or a YAML file, then apply each table of overrides."""
    settings = reduce(_merge, overrides, _read_recipe(name, Path.cwd()))
    for key in SOURCE_LISTS:
        entries = settings.get(key) or []
        entries = entries if isinstance(entries, list) else [entries]
        settings[key] = [_find(entry, data_dir) for entry in entries]
    if not (recipe := Recipe.checked(settings)).train:
        raise ValueError(f"The recipe {recipe.name} names no training data; add --train FILE.")
    return _with_standards(recipe)
