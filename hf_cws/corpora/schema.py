"""The one schema that every corpus is read into."""

import uuid
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pyarrow as pa
from datasets import Dataset, DatasetInfo, Features, List, Value

FEATURES = Features({"text": Value("string"), "words": List(Value("string")), "pos": List(Value("string"))})


class Sentence(NamedTuple):
    """`text` is what a model sees: the words in order, and any whitespace. Untagged, `pos` is empty."""

    text: str
    words: list[str]
    pos: list[str]

    @classmethod
    def from_words(cls, words: Sequence[str], pos: Sequence[str] = ()) -> Sentence:
        return cls("".join(words), list(words), list(pos))

    def checked(self) -> Sentence:
        if self.pos and len(self.pos) != len(self.words):
            raise ValueError(f"{len(self.words)} words but {len(self.pos)} tags")
        if not all(word and not word.isspace() for word in self.words):
            raise ValueError("a word is empty")
        if "".join(self.text.split()) != "".join("".join(self.words).split()):
            raise ValueError("the words do not spell the sentence's text")
        return self


def to_dataset(sentences: Iterable[Sentence]) -> Dataset:
    rows = list(sentences)
    columns = {name: [row[index] for row in rows] for index, name in enumerate(Sentence._fields)}
    table = pa.table(columns, schema=FEATURES.arrow_schema)
    # A fingerprint would otherwise be made by hashing the whole table.
    return Dataset(table, info=DatasetInfo(features=FEATURES), fingerprint=uuid.uuid4().hex)


def to_sentences(dataset: Dataset) -> list[Sentence]:
    columns = dataset.with_format("arrow")[:]
    return list(map(Sentence, *(columns[name].to_pylist() for name in Sentence._fields), strict=True))
