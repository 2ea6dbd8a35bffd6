"""A field of each record of JSON Lines. Tokens are spliced in, so that the rest keeps its exact spelling."""

import json
from collections.abc import Iterator
from functools import partial

import numpy as np

from ..models.text_files import File, OnProgress, line_error, read_blocks
from ..tokens import to_json
from .batches import Batch, TokenArrays
from .formats import json_objects
from .string_arrays import Strings, join

_TEXT, _NULL, _BLANK = range(3)


def _field_of(line: str, field: str, new_field: str | None) -> str | None:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"not JSON ({error})") from None
    if not isinstance(record, dict) or field not in record:
        raise ValueError(f"no field {field!r}")
    if not isinstance(record[field], str | None):
        raise ValueError(f"the field {field!r} is not a string")
    if new_field in record:
        raise ValueError(f"the record already has a field {new_field!r}; name another with --new-column")
    return record[field]


def _with_tokens(lines: list[str], kinds: np.ndarray, new_field: str | None, tokens: TokenArrays) -> Strings:
    records, key = Strings.of(line.rstrip()[:-1] for line in lines), f", {to_json(new_field)}: "
    before, after = Strings.of([f"{key}[", f"{key}null", ""]), Strings.of(["]}\n", "}\n", "\n"])
    return join(len(lines), records, before.take(kinds), json_objects(tokens), after.take(kinds))


def records_batch(lines: list[str], field: str, new_field: str | None, file: File, lines_before: int) -> Batch:
    texts, kinds = [], []
    for number, line in enumerate(lines, start=lines_before + 1):
        is_blank = not line or line.isspace()
        try:
            text = None if is_blank else _field_of(line, field, new_field)
        except ValueError as error:
            raise line_error(file, number, error) from None
        texts.append(text or "")
        kinds.append(_BLANK if is_blank else _NULL if text is None else _TEXT)
    return Batch(Strings.of(texts), partial(_with_tokens, lines, np.array(kinds), new_field))


def read_field(
    file: File, field: str, new_field: str | None, encoding: str, on_progress: OnProgress
) -> Iterator[Batch]:
    lines_before = 0
    for block in read_blocks(file, encoding, on_progress):
        yield records_batch(lines := block[:-1].split("\n"), field, new_field, file, lines_before)
        lines_before += len(lines)
