"""What kind of character each code point is, as far as word boundaries care."""

from functools import cache

import numpy as np
import regex

CODE_POINTS = 0x110000

OTHER = 0  # Han characters above all: the model decides.
SPACE = 1
LETTER = 2  # Of a script that separates its words with spaces.
DIGIT = 3
EXTEND = 4  # Belongs to the character before it.
PREPEND = 5  # Belongs to the character after it.
EMOJI = 6
REGIONAL = 7  # Half of a flag.
SYMBOL = 8  # Always a token of its own.
REPEATING = 9  # A symbol that may form one token with copies of itself, as in "……".
NUMERIC = 10  # Like REPEATING, but it may also be part of a number, as in "-5", "1/2" or "20℃".

# Later patterns take precedence.
_PATTERNS = (
    (SYMBOL, r"[\p{P}\p{S}\p{No}\p{Cc}\p{Cf}\p{Cs}]"),
    (REPEATING, r"[…=_*＝＿＊⋯]"),
    (NUMERIC, r"[\-.+/:~%－．＋／～％—―─−±∶‰℃℉°′″]"),
    (OTHER, r"[·•‧・○×]"),  # Inside names (卡尔·马克思, 张××) and years (二○○○年).
    (LETTER, r"[\p{L}--\p{Han}]"),
    (DIGIT, r"[\p{Nd}²³¹⁰⁴-⁹₀-₉]"),
    (EMOJI, r"\p{Extended_Pictographic}"),
    (REGIONAL, r"\p{Regional_Indicator}"),
    (PREPEND, r"\p{GCB=Prepend}"),
    (EXTEND, r"[\p{M}\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=ZWJ}]"),
    (SPACE, r"[\s\x1c-\x1f]"),  # Exactly what str.isspace accepts.
)
# Everything outside these ranges is Han, private or unassigned.
_SCANNED = ((0, 0x3400), (0x4DC0, 0x4E00), (0xA000, 0xE000), (0xFB00, 0x20000), (0xE0000, 0xE1000))


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def from_code_points(codes: np.ndarray) -> str:
    return codes.astype(np.uint32).tobytes().decode("utf-32-le", "surrogatepass")


@cache
def character_kinds() -> np.ndarray:
    """The kind of every code point."""
    codes = np.concatenate([np.arange(start, stop) for start, stop in _SCANNED])
    text, kinds = from_code_points(codes), np.zeros(len(codes), np.uint8)
    for kind, pattern in _PATTERNS:
        for run in regex.finditer(f"(?V1){pattern}+", text):
            kinds[run.start() : run.end()] = kind
    table = np.zeros(CODE_POINTS, np.uint8)
    table[codes] = kinds
    return table
