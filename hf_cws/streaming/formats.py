"""The ways to write a batch's tokens."""

import numpy as np

from ..sentence_splitting import sentences
from ..tagsets import to_upos
from ..tokens import JSON_LINE_BREAKS, LINE_BREAKS, NO_SPACE_AFTER, conllu_row, to_json
from .batches import TokenArrays
from .string_arrays import Column, Strings, either, join, offsets_of

# The backslash goes first, since the other escapes hold one.
_JSON_ESCAPES = {
    character: to_json(character)[1:-1] for character in ("\\", '"', *map(chr, range(32)), *JSON_LINE_BREAKS)
}


def spaced_words(tokens: TokenArrays) -> Strings:
    """Each text's words, or word/tag pairs, with spaces between."""
    return tokens.listed(" ", tokens.words, ending=lambda tag: "" if tag is None else f"/{tag}")


def json_objects(tokens: TokenArrays) -> Strings:
    """What stands between the brackets of each text's list of tokens."""
    words, (starts, ends) = tokens.words.replaced(_JSON_ESCAPES), tokens.spans.T
    columns = '{"text": "', words, '", "start": ', starts, ', "end": ', ends
    return tokens.listed(", ", *columns, ending=lambda tag: "}" if tag is None else f', "pos": {to_json(tag)}}}')


def as_plain(texts: Strings, tokens: TokenArrays, texts_before: int) -> Strings:
    return join(len(texts), spaced_words(tokens), "\n")


def as_json_lines(texts: Strings, tokens: TokenArrays, texts_before: int) -> Strings:
    return join(len(texts), '{"text": "', texts.replaced(_JSON_ESCAPES), '", "tokens": [', json_objects(tokens), "]}\n")


def _places_in_runs(edges: np.ndarray) -> np.ndarray:
    """1, 2, 3 and so on, afresh from each edge."""
    return np.arange(1, edges[-1] + 1) - np.repeat(edges[:-1], np.diff(edges))


def as_conllu(texts: Strings, tokens: TokenArrays, texts_before: int) -> Strings:
    """A block for each sentence, whose id is the number of its text and its place there. A blank text has none."""
    lines = texts.to_list()
    whole, line_starts = "\n".join(lines), offsets_of(len(line) + 1 for line in lines)
    starts, ends = tokens.spans.T + np.repeat(line_starts[:-1], np.diff(tokens.rows))
    # The texts were cut whole, so the words are those of the other formats, and no sentence ends inside one.
    firsts = np.flatnonzero(np.isin(starts, [sentence.start for sentence in sentences(whole)], assume_unique=True))
    edges = np.append(firsts, len(starts))
    spans = zip(starts[firsts].tolist(), ends[edges[1:] - 1].tolist(), strict=True)
    sentence_texts = Strings.of(whole[start:end] for start, end in spans).replaced(LINE_BREAKS)
    sentence_rows = firsts.searchsorted(tokens.rows)
    text_numbers = texts_before + np.repeat(np.arange(1, len(lines) + 1), np.diff(sentence_rows))

    # Only whitespace lies between two tokens, or between the last one and the end of its text.
    next_starts, has_tokens = np.append(starts[1:], 0)[: len(starts)], np.diff(tokens.rows) > 0
    next_starts[tokens.rows[1:][has_tokens] - 1] = line_starts[1:][has_tokens] - 1
    tags: tuple[Column, Column] = ("_", "_")
    if tokens.tags:
        tags = Strings.of(map(to_upos, tokens.tags.strings.to_list())).take(tokens.tags.indices), tokens.tags
    spacing = either(next_starts > ends, "_", NO_SPACE_AFTER)
    rows = join(len(starts), *conllu_row(_places_in_runs(edges), tokens.words.replaced(LINE_BREAKS), *tags, spacing))
    heading = "# sent_id = ", text_numbers, "-", _places_in_runs(sentence_rows), "\n# text = ", sentence_texts, "\n"
    return join(len(firsts), *heading, rows.merged(edges), "\n")


WRITERS = {"plain": as_plain, "jsonl": as_json_lines, "conllu": as_conllu}
