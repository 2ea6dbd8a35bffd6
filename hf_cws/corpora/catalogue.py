"""A data set as a recipe names it: where it is, which part to take, and whom to credit."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from datasets import Dataset

from ..models.text_files import read_lines
from ..segmenter import Segmenter
from . import Sentence, load_corpus, load_sighan_words, select_parts, to_sentences
from .loading import HUB_PREFIX, SIGHAN_PREFIX
from .sighan import SIGHAN_CORPORA

_NAME_TAG = "nr"
_LONGEST_NAME_PART = 2


def with_whole_names(sentence: Sentence) -> Sentence:
    """Join each surname to its given name, which the PKU standard tags as two words."""
    words: list[str] = []
    tags: list[str] = []
    follows_surname = False
    for word, tag in zip(sentence.words, sentence.pos, strict=True):
        is_part = tag == _NAME_TAG and len(word) <= _LONGEST_NAME_PART
        if is_part and follows_surname and words[-1] + word in sentence.text:
            words[-1] += word
            follows_surname = False
        else:
            words.append(word)
            tags.append(tag)
            follows_surname = is_part
    return Sentence(sentence.text, words, tags)


@dataclass
class Source:
    """docs/training.md describes each field."""

    path: str
    id: str = ""
    format: str | None = None
    name: str | None = None
    split: str = "train"
    encoding: str = "utf-8"
    standard: str = ""
    rows: list[list[int]] = field(default_factory=list)
    scheme: str = "random"
    parts: list[str] = field(default_factory=list)
    keep_tags: bool = True
    tag_with: str | None = None
    join_names: bool = False
    shared_run: int = 0
    max_characters: int = 0
    repeat: int = 1
    title: str = ""
    credit: str = ""
    terms: str = ""
    research_only: bool = False

    def __post_init__(self) -> None:
        self.loaded: dict[tuple[Any, ...], Dataset] = {}  # Shared within a recipe, whose splits come from one file.
        if self._sighan_name:
            self.standard = self.standard or self._sighan_name
            self.research_only, self.terms = True, self.terms or "non-commercial"
        # Only the last part of a path, because the title ends up in a card that may be published.
        public_name = self.path if self.is_remote else Path(self.path).name
        self.id = self.id or "-".join([public_name, *filter(None, [self.name]), *self.parts])
        self.title = self.title or self.id

    @property
    def is_remote(self) -> bool:
        return self.path.startswith((HUB_PREFIX, SIGHAN_PREFIX))

    @property
    def _sighan_name(self) -> str | None:
        if self.path.startswith(SIGHAN_PREFIX):
            return self.path.removeprefix(SIGHAN_PREFIX)
        return self.name if self.name in SIGHAN_CORPORA and not self.is_remote else None

    def dataset(self) -> Dataset:
        options: dict[str, Any] = {name: getattr(self, name) for name in ("format", "name", "split", "encoding")}
        if (key := (self.path, *options.values())) not in self.loaded:
            self.loaded[key] = load_corpus(self.path, **options)
        dataset = self.loaded[key]
        if self.rows:
            dataset = dataset.select([row for start, stop in self.rows for row in range(start, stop)])
        if self.parts:
            dataset = select_parts(dataset, self.parts, scheme=self.scheme)
        if not len(dataset):
            raise ValueError(f"{self.title} holds no sentences.")
        return dataset

    def sentences(self) -> list[Sentence]:
        sentences = to_sentences(self.dataset())
        sentences = sentences[:: self._stride([sentence.text for sentence in sentences])]
        if self.tag_with:
            tagger = Segmenter.from_pretrained(self.tag_with)
            sentences = [row._replace(pos=[tag for _, tag in tagger.tag_words(row.words)]) for row in sentences]
        if self.join_names:
            if not all(row.pos for row in sentences):
                raise ValueError(f"join_names needs PKU tags, which {self.title} lacks; add tag_with: tagger-small.")
            sentences = list(map(with_whole_names, sentences))
        return sentences if self.keep_tags or self.tag_with else [sentence._replace(pos=[]) for sentence in sentences]

    def raw_lines(self) -> list[str]:
        lines = [line for line in map(str.strip, read_lines(self.path, self.encoding)) if line]
        return lines[:: self._stride(lines)]

    def official_vocabulary(self) -> set[str] | None:
        """The word list by which the bakeoff tells out-of-vocabulary words, for a SIGHAN test set."""
        if self.split != "test" or not self._sighan_name:
            return None
        return load_sighan_words(self._sighan_name, None if self.is_remote else self.path)

    def _stride(self, texts: list[str]) -> int:
        """Thin out evenly, since files are often sorted by topic."""
        return max(1, -(-sum(map(len, texts)) // self.max_characters)) if self.max_characters else 1
