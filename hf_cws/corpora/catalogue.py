"""A data set as a recipe or a command names it: where it is, which part to take, and whom to credit."""

# ruff: noqa: RUF012 (pydantic copies each default)

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from datasets import Dataset

from ..models.text_files import read_lines
from ..settings import Settings, read_yaml
from . import Sentence, load_corpus, load_sighan_words, select_parts, to_sentences
from .loading import HUB_PREFIX, SIGHAN_PREFIX
from .sighan import SIGHAN_CORPORA

Loaded = dict[tuple[Any, ...], Dataset]  # Files already read, for sources that are parts of the same one.


def _is_remote(path: str) -> bool:
    return path.startswith((HUB_PREFIX, SIGHAN_PREFIX))


def _sighan_name(path: str, name: str | None) -> str | None:
    if path.startswith(SIGHAN_PREFIX):
        return path.removeprefix(SIGHAN_PREFIX)
    return name if name in SIGHAN_CORPORA and not _is_remote(path) else None


class Source(Settings, title="data set"):
    """Make one with `find_source`. docs/training.md describes each field."""

    path: str
    id: str = ""
    format: str | None = None
    name: str | None = None
    split: str = "train"
    encoding: str = "utf-8"
    standard: str = ""
    rows: list[list[int]] = []
    scheme: str = "random"
    parts: list[str] = []
    keep_tags: bool = True
    categories: list[str] = []
    shared_run: int = 0
    max_characters: int = 0
    title: str = ""
    credit: str = ""
    terms: str = ""
    research_only: bool = False
    made_from: dict[str, list[str]] = {}

    def dataset(self, loaded: Loaded | None = None) -> Dataset:
        loaded = {} if loaded is None else loaded
        options = self.model_dump(include={"format", "name", "split", "encoding"})
        if (key := (self.path, *options.values())) not in loaded:
            loaded[key] = load_corpus(self.path, **options)
        dataset = loaded[key]
        if self.rows:
            dataset = dataset.select([row for start, stop in self.rows for row in range(len(dataset))[start:stop]])
        if self.parts:
            dataset = select_parts(dataset, self.parts, scheme=self.scheme)
        if not len(dataset):
            raise ValueError(f"{self.title} holds no sentences.")
        return dataset

    def sentences(self, loaded: Loaded | None = None) -> list[Sentence]:
        sentences = to_sentences(self.dataset(loaded))
        sentences = sentences[:: self._stride([sentence.text for sentence in sentences])]
        return sentences if self.keep_tags else [sentence._replace(pos=[]) for sentence in sentences]

    def raw_lines(self) -> list[str]:
        lines = [line for line in map(str.strip, read_lines(self.path, self.encoding)) if line]
        return lines[:: self._stride(lines)]

    def official_vocabulary(self) -> set[str] | None:
        """The word list by which the bakeoff tells out-of-vocabulary words, for a SIGHAN test set."""
        if self.split != "test" or not (name := _sighan_name(self.path, self.name)):
            return None
        return load_sighan_words(name, None if _is_remote(self.path) else self.path)

    def _stride(self, texts: list[str]) -> int:
        """Thin out evenly, since files are often sorted by topic."""
        return max(1, -(-sum(map(len, texts)) // self.max_characters)) if self.max_characters else 1


@cache
def _catalogue() -> dict[str, dict[str, Any]]:
    return read_yaml(Path(__file__).with_name("corpora.yaml"))


def source_entry(name_or_path: str, **reading: Any) -> dict[str, Any]:
    """`reading` says how to read a path; the catalogue knows how to read its own."""
    return {"id": name_or_path} if name_or_path in _catalogue() else {"path": name_or_path, **reading}


def find_source(entry: str | Mapping[str, Any], data_dir: str | Path = ".") -> Source:
    """Resolve a path, a name from corpora.yaml, or a table of settings with `path` or `id`."""
    return find_source_as(Source, entry, data_dir)


def find_source_as[SourceKind: Source](
    kind: type[SourceKind], entry: str | Mapping[str, Any], data_dir: str | Path
) -> SourceKind:
    if isinstance(entry, str):
        entry = source_entry(entry)
    if not isinstance(entry, Mapping):
        raise ValueError(f"A data set is a path, a name or a table of settings, not {entry!r}.")
    if known := _catalogue().get(entry.get("id", ""), {}):
        known = {**known, "path": str(Path(data_dir).expanduser() / known["path"])}
    elif "path" not in entry:
        raise ValueError(f"The data set {dict(entry)} needs a path, or an id from {', '.join(_catalogue())}.")
    source = kind.checked({**known, **entry})
    # Only the last part of a path, because the title ends up in a card that may be published.
    public_name = source.path if _is_remote(source.path) else Path(source.path).name
    id = source.id or "-".join([public_name, *filter(None, [source.name]), *source.parts])
    implied: dict[str, Any] = {"id": id, "title": source.title or id}
    if name := _sighan_name(source.path, source.name):
        implied.update(standard=source.standard or name, terms=source.terms or "non-commercial", research_only=True)
    return source.model_copy(update=implied)
