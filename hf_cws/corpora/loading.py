"""Load any corpus by one call, and split it."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from datasets import ClassLabel, Dataset, DatasetDict, load_dataset

from .ctb import load_ctb
from .formats import read_file
from .schema import Sentence, to_dataset
from .sighan import load_sighan

HUB_PREFIX = "hf:"
SIGHAN_PREFIX = "sighan:"
_WORD_COLUMNS = ("words", "tokens")
_TAG_COLUMNS = ("pos", "pos_tags", "xpos", "upos")


def load_corpus(
    source: str | os.PathLike[str] | Dataset | DatasetDict,
    *,
    format: str | None = None,
    name: str | None = None,
    split: str = "train",
    encoding: str = "utf-8",
) -> Dataset:
    """Load a file, a SIGHAN or CTB folder, "sighan:pku", "hf:owner/dataset" or an in-memory dataset.

    `name` is the SIGHAN corpus, the CTB version or the Hub configuration; `split` applies to sources
    that have splits. A file's format is recognised from its content unless `format` names it.
    """
    if isinstance(source, Dataset | DatasetDict):
        return to_dataset(_convert_rows(_pick_split(source, split, "The dataset")))
    location = os.fspath(source)
    if location.startswith(HUB_PREFIX):
        return load_corpus(load_dataset(location.removeprefix(HUB_PREFIX), name, split=split))
    if location.startswith(SIGHAN_PREFIX):
        return _pick_split(load_sighan(location.removeprefix(SIGHAN_PREFIX)), split, location)
    path = Path(location).expanduser()
    if not path.exists():
        raise FileNotFoundError(f"No corpus at {path}; give a file, a folder, sighan:NAME or hf:OWNER/NAME.")
    if format == "ctb" or (format is None and re.fullmatch(r"ctb\d+", name or "")):
        return _pick_split(load_ctb(path, name, encoding=encoding), split, location)
    if format == "sighan" or (format is None and (name or path.is_dir())):
        return _pick_split(load_sighan(name, path), split, location)
    return to_dataset(read_file(path, format, encoding))


def _pick_split(dataset: Dataset | DatasetDict, split: str, label: str) -> Dataset:
    if isinstance(dataset, Dataset):
        return dataset
    if split not in dataset:
        raise ValueError(f"{label} has no {split!r} split; it has: {', '.join(map(str, dataset)) or 'none'}.")
    return dataset[split]


def _convert_rows(dataset: Dataset) -> Iterator[Sentence]:
    word_column = next((name for name in _WORD_COLUMNS if name in dataset.features), None)
    if word_column is None:
        raise ValueError(f"The dataset needs a 'words' column; it has {', '.join(dataset.column_names)}.")
    tag_column = next((name for name in _TAG_COLUMNS if name in dataset.features), None)
    tag_feature = getattr(dataset.features.get(tag_column), "feature", None)

    def convert(row: Mapping[str, Any]) -> Sentence:
        words, tags = row[word_column], row.get(tag_column or "") or []
        if not isinstance(words, list):
            raise ValueError(f"{word_column!r} must be a list of words")
        tags = tag_feature.int2str(tags) if isinstance(tag_feature, ClassLabel) else list(map(str, tags))
        return Sentence(row.get("text") or "".join(filter(None, words)), words, tags).checked()

    for index, row in enumerate(dataset.with_format(None)):
        try:
            sentence = convert(row)
        except ValueError as error:
            raise ValueError(f"Dataset row {index}: {error}") from None
        if sentence.words:
            yield sentence


def select_parts(dataset: Dataset, parts: Collection[str], *, scheme: str, seed: int = 0) -> Dataset:
    """Keep the named parts of a corpus that has no splits of its own.

    "random" is the joint paper's split: 90% train, 10% test. "interleaved" goes by row number:
    test is `i % 10 == 9`, dev is `i % 20 == 4` and train is the rest.
    """
    rows = np.arange(len(dataset))
    if scheme == "random":
        is_test = np.random.default_rng(seed).permutation(rows) < round(len(rows) / 10)
        masks = {"train": ~is_test, "test": is_test}
    elif scheme == "interleaved":
        is_test, is_dev = rows % 10 == 9, rows % 20 == 4
        masks = {"train": ~is_test & ~is_dev, "dev": is_dev, "test": is_test}
    else:
        raise ValueError(f"Unknown split scheme {scheme!r}; choose random or interleaved.")
    if not parts or set(parts) - set(masks):
        raise ValueError(f"The {scheme} split has the parts {', '.join(masks)}; got {list(parts)}.")
    return dataset.select(rows[np.any([masks[part] for part in parts], axis=0)])
