"""Tell apart what stands beside a word in a dictionary: a count, a tag or a reading."""

import re
import unicodedata
from collections.abc import Iterable, Sized

_PKU_TAGS = """a ad ag an b bg c d df dg e eng f g h i j k l m mg mq n ng nr nrfg nrt ns nt nw nx nz o p q r rg rr
rz s t tg u ud ug uj ul uv uz v vd vg vi vn vq w x y yg z zg"""
KNOWN_TAGS = frozenset(_PKU_TAGS.split())
HAN = re.compile("[\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]")
TAG = re.compile(r"[^\W\d_][\w-]*")
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?(?:[eE][+-]?\d{1,2})?")
_GROUPED_NUMBER = re.compile(r"\d{1,3}(?:[,' \u202f]\d{3})+(?:\.\d+)?")
_VOWELS = re.compile("[aeiouv]+")
_SYLLABLES = re.compile(r"(?:(?:[zcs]h|[b-df-hj-np-tw-z])?[aeiouv]{1,4}+(?:(?:ng|n|r)(?![aeiouv]))?+)++")
_NUMBERED_TONES = re.compile(r"(?:[a-z:]++[0-6][ '-]*+)++")  # Jyutping too.
_BOPOMOFO = re.compile("[\u3105-\u312f][\u3105-\u312f\u02c7-\u02d9 -]*")
_TONE_MARKS = dict.fromkeys(range(0x300, 0x370))
_SYLLABLE_BREAKS = re.compile("[ '’-]+")
_SILENT_E = re.compile("[^aeiouh]e$")


def most(found: Iterable[object], rows: Sized) -> bool:
    return 2 * sum(map(bool, found)) > len(rows)


def as_count(field: str) -> float | None:
    """The number in a field, however a spreadsheet wrote it."""
    if field.isdecimal():
        return float(field)
    if _GROUPED_NUMBER.fullmatch(field):
        return float(re.sub(r"[^\d.]", "", field))
    return float(field.replace(",", ".")) if _NUMBER.fullmatch(field) else None


def is_attribute(field: str) -> bool:
    """Whether a field is surely no word."""
    return not field or field in KNOWN_TAGS or as_count(field) is not None


def is_reading(word: str, field: str, *, even_bare: bool) -> bool:
    """Whether `field` spells out `word`. A bare reading has no tones or breaks, so it could as well be a tag."""
    if field in KNOWN_TAGS or not HAN.search(word):
        return False
    field = field.lower().strip("'[]()")
    if _BOPOMOFO.fullmatch(field):
        return True
    if _NUMBERED_TONES.fullmatch(field):
        return sum(map(str.isdigit, field)) == len(word)
    letters = unicodedata.normalize("NFD", field).translate(_TONE_MARKS)
    pieces = _SYLLABLE_BREAKS.split(letters)
    if not all(map(_SYLLABLES.fullmatch, pieces)):
        return False
    if len(pieces) == 1 and field.isascii() and (not even_bare or _SILENT_E.search(field)):
        return False  # "name", "time" and "Mate" are pinyin by their spelling.
    return 0 <= len(word) - len(_VOWELS.findall(letters)) <= (len(pieces) < len(word))  # "xian" may be two.
