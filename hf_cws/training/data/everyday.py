"""The everyday standard: UD Chinese GSD's words, regrouped by their XPOS tags and two dictionaries.

GSD splits affixes, names and dates (工程/师, 王/世纲, 3/月) and fuses some phrases (也是, 很大).
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

_COMMON_COUNT = 16  # Below it, jieba's entries are largely phrases. A student's lexicon has a band edge here too.
_MOST_PARTS = 4
_LONGEST_DICTIONARY_WORD = 5
_HAN = re.compile(r"[\u3400-\u9fff]+")
_DATE = re.compile(
    r"(\d{4}|[〇○零一二三四五六七八九]{4})年"
    r"|(\d{1,2}|十[一二]?|[一二三四五六七八九])月份?"
    r"|\d{1,2}[日时]|[二三]?十[一二三四五六七八九]?日"
)
_SUFFIX_TAGS = {"SFN": "NN", "SFV": "VV", "SFA": "JJ"}
_STEM_TAGS = ("NN", "NNP", "VV", "JJ")
_LOOSE_SUFFIXES = "们道"  # The plural, and a character that in fiction is nearly always "said".
_DOUBLE_SURNAMES = ("欧阳", "司马", "诸葛", "上官", "司徒", "东方", "皇甫", "令狐", "慕容", "夏侯", "公孙", "宇文")
_FREE_ADVERBS = "不很更最较太极越"
_COUNTING_WORDS = ("一个", "一些", "一点", "一下", "一起", "一样", "一切", "一般", "一定", "一直", "一边")
_FIXED_COPULAS = ("而是", "还是", "或是", "只是", "正是", "就是", "总是", "乃是", "作为", "成为")
_JIEBA_IDIOMS, _JIEBA_ABBREVIATION, _JIEBA_NAMES = ("i", "l"), "j", ("nr", "ns", "nt")
_JIEBA_XPOS = {"n": "NN", "t": "NN", "v": "VV", "a": "JJ", "b": "JJ", "d": "RB", "c": "RB", "p": "IN", "r": "PRD"}


class Word(NamedTuple):
    text: str
    tag: str


Rule = Callable[[Sequence[Word]], str | None]  # The tag of the joined word, or None to leave the parts alone.


@dataclass
class EverydayRules:
    """`counted` has jieba's counts and tags, and `edited` CC-CEDICT's words, both in the script that `fold` gives."""

    counted: Mapping[str, tuple[int, str]]
    edited: Collection[str]
    fold: Callable[[str], str]

    def regroup(self, words: Sequence[Word]) -> list[Word]:
        """Regroup a run of words with no whitespace between them."""
        parts = [part for word in words for part in self._split(Word(self.fold(word.text), word.tag))]
        for rule in (_name_or_date, self._dictionary_word, _suffixed_word, self._dictionary_word):
            parts = _join(parts, rule)
        text, regrouped, start = "".join(word.text for word in words), [], 0
        for part in parts:
            regrouped.append(Word(text[start : start + len(part.text)], part.tag))
            start += len(part.text)
        return regrouped

    def _is_common(self, text: str) -> bool:
        return text in self.counted and self.counted[text][0] >= _COMMON_COUNT

    def _dictionary_tag(self, text: str, otherwise: str) -> str:
        tag = self.counted.get(text, (0, ""))[1]
        return "NNP" if tag in _JIEBA_NAMES and len(text) > 1 else _JIEBA_XPOS.get(tag[:1], otherwise)

    def _split(self, word: Word) -> list[Word]:
        text, tag = word
        if tag == "CD" and len(text) > 2 and text[-1] in "多余":
            return [Word(text[:-1], tag), Word(text[-1], tag)]
        if len(text) == 1 or not _HAN.fullmatch(text):
            return [word]
        if _is_loose_copula(text, tag):
            return [Word(text[:-1], "RB"), Word(text[-1], tag)]
        # Unlisted nouns stay whole: they are the new words and terms that users look for.
        if len(text) > 2 or text in self.edited or tag not in ("VV", "JJ", "RB", "MD"):
            return [word]
        first, last = text[0], text[1]
        if first in _FREE_ADVERBS:
            return [Word(first, "RB"), Word(last, "VC" if last == "是" else tag)]
        if first != last and not self._is_common(text):
            return [Word(character, self._dictionary_tag(character, tag)) for character in text]
        return [word]

    def _dictionary_word(self, parts: Sequence[Word]) -> str | None:
        text, first, last = "".join(part.text for part in parts), parts[0], parts[-1]
        if len(text) == 2 and first.text in "这那" and last.text in "个种次些":
            return "DT"
        if not self._is_common(text) or len(text) > _LONGEST_DICTIONARY_WORD:
            return None
        if first.tag == "RB" and _is_loose_copula(text, last.tag):
            return None
        is_measured = last.tag == "NNB" or (last.tag == "NN" and len(text) == 2 and first.text in "一几")
        if first.tag == "CD" and len(parts) == 2 and is_measured and text not in _COUNTING_WORDS:
            return None
        kind = self.counted[text][1]
        if text not in self.edited and kind != _JIEBA_ABBREVIATION and not (len(text) == 4 and kind in _JIEBA_IDIOMS):
            return None
        if first.tag in ("DT", "CD") and last.tag == "NNB":
            return first.tag
        if last.tag in _SUFFIX_TAGS:
            return _suffix_tag(first, last)
        return self._dictionary_tag(text, last.tag)


def _is_loose_copula(text: str, tag: str) -> bool:
    return tag == "VC" and text[-1] in "是为" and text not in _FIXED_COPULAS


def _suffix_tag(stem: Word, suffix: Word) -> str:
    return "NNP" if (stem.tag, suffix.tag) == ("NNP", "SFN") else _SUFFIX_TAGS[suffix.tag]


def _name_or_date(parts: Sequence[Word]) -> str | None:
    if len(parts) != 2:
        return None
    first, last = parts
    if first.tag == "CD" and _DATE.fullmatch(first.text + last.text):
        return "NN"
    is_surname = len(first.text) == 1 or first.text in _DOUBLE_SURNAMES
    is_name = first.tag == last.tag == "NNP" and is_surname and len(last.text) <= 2
    return "NNP" if is_name and _HAN.fullmatch(first.text + last.text) else None


def _suffixed_word(parts: Sequence[Word]) -> str | None:
    if len(parts) != 2:
        return None
    stem, suffix = parts
    is_suffixed = stem.tag in _STEM_TAGS and suffix.tag in _SUFFIX_TAGS and suffix.text not in _LOOSE_SUFFIXES
    return _suffix_tag(stem, suffix) if is_suffixed and _HAN.fullmatch(stem.text + suffix.text) else None


def _join(words: list[Word], rule: Rule) -> list[Word]:
    """Join, from the left and longest first, each run of words to which `rule` gives a tag."""
    joined, start = [], 0
    while start < len(words):
        for count in range(min(_MOST_PARTS, len(words) - start), 1, -1):
            if tag := rule(parts := words[start : start + count]):
                joined.append(Word("".join(part.text for part in parts), tag))
                break
        else:
            count = 1
            joined.append(words[start])
        start += count
    return joined
