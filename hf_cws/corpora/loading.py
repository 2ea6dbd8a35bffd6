"""Load any corpus by one call, and split it."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from datasets import ClassLabel, Dataset, DatasetDict, load_dataset

from .ctb import load_ctb
from .formats import read_file
from .formats.labels import as_words, why_not_words
from .formats.lines import MalformedLine
from .formats.records import LABEL_FIELDS, TAG_FIELDS, WORD_FIELDS, read_rows
from .schema import Sentence, to_dataset
from .sighan import load_sighan

HUB_PREFIX = "hf:"
SIGHAN_PREFIX = "sighan:"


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
        return to_dataset(_convert_rows(_pick_split(source, split, "The dataset"), format))
    location = os.fspath(source)
    if location.startswith(HUB_PREFIX):
        return load_corpus(load_dataset(location.removeprefix(HUB_PREFIX), name, split=split), format=format)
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


def _named_rows(dataset: Dataset) -> Iterator[dict[str, Any]]:
    """The rows, with class numbers turned into names. A dataset marks an unknown class as -1."""
    wanted = [name for name in ("text", *WORD_FIELDS, *TAG_FIELDS, *LABEL_FIELDS) if name in dataset.features]
    features = {name: getattr(dataset.features[name], "feature", None) for name in wanted}
    names = {name: dict(enumerate(f.names)) for name, f in features.items() if isinstance(f, ClassLabel)}
    for row in dataset.select_columns(wanted).with_format(None):
        yield row | {name: [classes.get(number) for number in row[name] or []] for name, classes in names.items()}


def _convert_rows(dataset: Dataset, format: str | None) -> list[Sentence]:
    if not set(WORD_FIELDS) & set(dataset.features):
        raise ValueError(f"The dataset needs a 'words' column; it has {', '.join(dataset.column_names)}.")
    try:
        sentences = as_words(read_rows(enumerate(_named_rows(dataset))))
    except MalformedLine as error:
        raise ValueError("Dataset row {}: {}".format(*error.args)) from None
    except ValueError as error:
        raise ValueError(f"The dataset {error}.") from None
    if format is None and (problem := why_not_words(sentences)):
        raise ValueError(f"The dataset {problem}; if its tokens are words, give the format as 'words'.")
    return sentences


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
