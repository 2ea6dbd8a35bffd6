"""The Penn Chinese Treebank, from a user's LDC folder."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from datasets import DatasetDict

from ..models.text_files import line_error, plain_name, read_lines
from .formats import READERS
from .formats.lines import Lines, MalformedLine
from .formats.trees import surface_words, without_sgml
from .schema import Sentence, to_dataset

# File numbers; docs/corpora.md gives the sources. Dev and test take precedence over train.
SPLITS = {
    "ctb5": {"test": "271-300", "dev": "301-325", "train": "1-270 400-931 1001-1151"},
    "ctb6": {
        "test": "1-40 901-931 1018 1020 1036 1044 1060-1061 1072 1118-1119 1132 1141-1142 1148 2165-2180 "
        "2295-2310 2570-2602 2800-2819 3110-3145",
        "dev": "41-80 1120-1129 2140-2159 2280-2294 2550-2569 2775-2799 3080-3109",
        "train": "1-3145",
    },
    "ctb7": {
        "test": "1-40 144-174 271-300 410-428 592 900-931 1009-1020 1036 1044 1060-1061 1072 1118-1119 1132 "
        "1141-1142 1148 2000-2010 2160-2220 2295-2330 2570-2640 2800-2845 3110-3145 4030-4039 4060-4070 "
        "4086-4087 4091 4097 4109-4112 4118-4120 4127 4133-4134 4136-4139 4163-4168 4188 4197-4235 4321 "
        "4334 4337 4400-4406",
        "dev": "41-80 203-233 301-325 400-409 591 613-617 643-673 1022-1035 1120-1129 2110-2159 2270-2294 "
        "2510-2569 2760-2799 3040-3109 4040-4059 4084-4085 4090 4096 4106-4108 4113-4115 4121 4128 4132 "
        "4135 4158-4162 4169 4189 4196 4236-4261 4322 4335-4336 4407-4411",
        "train": "1-4411",
    },
}

_FILE_NUMBER = re.compile(r"chtb_(\d+)")

# In order of preference, for a release that has several.
_LAYOUTS: dict[str, Callable[[Lines], Iterable[Sentence]]] = {
    "postagged": READERS["underscore"],
    "bracketed": READERS["trees"],
    "segmented": READERS["words"],
}
_SUFFIX_LAYOUTS = {"pos": "postagged", "fid": "bracketed", "seg": "segmented"}


def _layout_of(file: Path) -> str | None:
    if file.parent.name in (*_LAYOUTS, "raw"):
        return file.parent.name
    suffixes = plain_name(file).split(".")[1:]
    return next((_SUFFIX_LAYOUTS[suffix] for suffix in suffixes if suffix in _SUFFIX_LAYOUTS), None)


def _split_of(number: int, version: str) -> str | None:
    for split, ranges in SPLITS[version].items():
        for span in ranges.split():
            first, _, last = span.partition("-")
            if int(first) <= number <= int(last or first):
                return split
    return None


def _read(file: Path, layout: str, encoding: str) -> Iterator[Sentence]:
    numbered = enumerate(read_lines(file, encoding), start=1)
    try:
        yield from surface_words(_LAYOUTS[layout](without_sgml(numbered)))
    except MalformedLine as error:
        raise line_error(file, *error.args) from None


def load_ctb(
    path: str | Path, version: str | None, *, layout: str | None = None, encoding: str = "utf-8"
) -> DatasetDict:
    """Load the customary train, dev and test splits of "ctb5", "ctb6" or "ctb7"."""
    if version not in SPLITS:
        raise ValueError(f"Unknown treebank version {version!r}; name one of {', '.join(SPLITS)}.")
    if layout is not None and layout not in _LAYOUTS:
        raise ValueError(f"Unknown treebank layout {layout!r}; choose from {', '.join(_LAYOUTS)}.")
    found: dict[str | None, dict[int, Path]] = {}
    # Some releases hold each file twice, under gbk/ and utf8/; the copy that `encoding` names wins.
    wants_utf8 = "utf" in encoding.lower()
    files = sorted(Path(path).expanduser().rglob("chtb_*"))
    for file in sorted(files, key=lambda file: ("utf" in file.parent.parent.name.lower()) == wants_utf8):
        if file.is_file() and (number := _FILE_NUMBER.match(file.name)):
            found.setdefault(_layout_of(file), {})[int(number[1])] = file
    chosen = next((name for name in ([layout] if layout else _LAYOUTS) if name in found), None)
    if chosen is None:
        raise FileNotFoundError(f"{path} has no {layout or 'annotated'} chtb_* files; give the LDC folder.")
    splits: dict[str, list[Sentence]] = {"train": [], "dev": [], "test": []}
    for file_number, file in sorted(found[chosen].items()):
        if split := _split_of(file_number, version):
            splits[split] += _read(file, chosen, encoding)
    return DatasetDict({split: to_dataset(sentences) for split, sentences in splits.items()})
