"""Digests of what a result depends on. They follow content, so that work still resumes on a copy of its inputs."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from ..locating import locate
from .lexicon import JIEBA
from .recipe import Recipe, encoder_name

# Parts of the names of Trainer arguments that cannot change the weights.
_HARMLESS = ("hub_", "_hub", "log", "report_to", "tqdm", "run_name", "output_dir", "dataloader_", "save_total_limit")
_NOT_FILES = (None, JIEBA, "word2vec", "contexts")


def digest(items: Iterable[object]) -> str:
    result = hashlib.sha256()
    for item in items:
        result.update(item if isinstance(item, bytes) else repr(item).encode())
    return result.hexdigest()[:24]


def file_digest(path: Path) -> str:
    """Of a file, or of a model's folder."""
    if path.is_dir():
        return digest(file_digest(file) for file in sorted(path.iterdir()) if file.suffix in (".json", ".safetensors"))
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _content(origin: str | None) -> str | None:
    path = Path(encoder_name(origin) or origin or "").expanduser()
    return file_digest(path) if origin not in _NOT_FILES and path.exists() else origin


def recipe_digests(recipe: Recipe, processes: int) -> dict[str, str]:
    """All but the corpora, under names that can follow the word "other" in a message."""
    vectors = {name: _content(getattr(recipe.vectors, name)) for name in ("characters", "bigrams")}
    trainer = {name: value for name, value in recipe.trainer.items() if not any(part in name for part in _HARMLESS)}
    sections = {
        "model settings": recipe.model | {"encoder": _content(recipe.model.get("encoder"))},
        "vocabulary settings": dict(recipe.vocabulary) | {"lexicon": _content(recipe.vocabulary.lexicon)},
        "vectors": dict(recipe.vectors) | vectors,
        "data settings": dict(recipe.data),
        "trainer settings": trainer | {"half_precision": recipe.half_precision},
        "numbers of processes": {"processes": processes},
        "weights to start from": {"init_from": recipe.init_from and file_digest(locate(recipe.init_from))},
    }
    return {name: digest(sorted(settings.items())) for name, settings in sections.items()}
