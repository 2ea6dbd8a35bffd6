"""jieba.analyse: single words by TF-IDF or TextRank. `Segmenter.keywords` finds better keywords, phrases included."""

from collections.abc import Iterable, Mapping
from operator import attrgetter, itemgetter
from typing import Any

from ..analysis.memo import Memo
from ..analysis.stop_words import STOP_WORDS, has_letter_or_digit, is_listed, is_number_or_date, read_stop_words
from ..analysis.word_weights import Idf, built_in_idf, read_idf, text_rank, tf_idf
from .posseg import POSTokenizer, pair
from .tokenizer import FilePath, Text, Tokenizer, as_text, dt

_TEXT_RANK_FLAGS = ("ns", "n", "vn", "v")


@Memo
def _could_be_keyword(word: str) -> bool:
    return len(word) > 1 and has_letter_or_digit(word) and not is_number_or_date(word)


def _top(weights: Mapping[Any, float], count: int | None, with_weight: bool) -> list[Any]:
    ranked = sorted(weights.items(), key=itemgetter(1), reverse=True)[: count or None]
    return ranked if with_weight else [word for word, _ in ranked]


def _flag_set(flags: str | Iterable[str]) -> frozenset[str]:
    """`allowPOS=("ns")` is a string, and means the flag or flags that it spells."""
    return frozenset(flags.replace(",", " ").split() if isinstance(flags, str) else flags)


class KeywordExtractor:
    """What both extractors have: a tokenizer, and a set of `stop_words` that starts as the built-in list."""

    def __init__(self, *, tokenizer: Tokenizer | None = None) -> None:
        self.tokenizer, self.stop_words = tokenizer or dt, set(STOP_WORDS)

    def set_stop_words(self, stop_words_path: FilePath, *, encoding: str = "utf-8") -> None:
        """Add the words of a file, one on each line."""
        self.stop_words |= read_stop_words(stop_words_path, encoding)

    def _is_no_stop_word(self, word: str) -> bool:
        return not is_listed(word, self.stop_words)

    def _wanted_pairs(self, sentence: Text, flags: frozenset[str]) -> list[pair | None]:
        return [
            item if item.flag in flags and len(item.word.strip()) > 1 and self._is_no_stop_word(item.word) else None
            for item in POSTokenizer(self.tokenizer).lcut(sentence)
        ]


class TFIDF(KeywordExtractor):
    """Ranks words by TF-IDF, with its own stop words and IDF file."""

    def __init__(self, idf_path: FilePath | None = None, *, tokenizer: Tokenizer | None = None) -> None:
        super().__init__(tokenizer=tokenizer)
        self._idf: Idf | None = None if idf_path is None else read_idf(idf_path)

    def set_idf_path(self, idf_path: FilePath, *, encoding: str = "utf-8") -> None:
        """Use a file of words and their IDFs in place of the built-in table."""
        self._idf = read_idf(idf_path, encoding)

    def extract_tags(
        self,
        sentence: Text,
        topK: int | None = 20,
        withWeight: bool = False,
        allowPOS: str | Iterable[str] = (),
        withFlag: bool = False,
    ) -> list[Any]:
        """The `topK` words by TF-IDF. With `allowPOS` only words of those flags count, and `withFlag` gives pairs."""
        idf = self._idf or built_in_idf()
        if not allowPOS:
            words = filter(_could_be_keyword.__getitem__, self.tokenizer._words(as_text(sentence)))
            return _top(tf_idf(filter(self._is_no_stop_word, words), idf), topK, withWeight)
        pairs = list(filter(None, self._wanted_pairs(sentence, _flag_set(allowPOS))))
        weights = tf_idf(pairs, idf, attrgetter("word")) if withFlag else tf_idf([item.word for item in pairs], idf)
        return _top(weights, topK, withWeight)


class TextRank(KeywordExtractor):
    """Ranks words by TextRank over windows of `span` words, with its own stop words."""

    span = 5

    def textrank(
        self,
        sentence: Text,
        topK: int | None = 20,
        withWeight: bool = False,
        allowPOS: str | Iterable[str] = _TEXT_RANK_FLAGS,
        withFlag: bool = False,
    ) -> list[Any]:
        """The `topK` words of the flags `allowPOS`, by TextRank. `withFlag` gives pairs."""
        pairs = self._wanted_pairs(sentence, _flag_set(allowPOS))
        nodes: list[Any] = pairs if withFlag else [item and item.word for item in pairs]
        return _top(text_rank(nodes, self.span), topK, withWeight)

    extract_tags = textrank


default_tfidf, default_textrank = TFIDF(), TextRank()
extract_tags = tfidf = default_tfidf.extract_tags
set_idf_path = default_tfidf.set_idf_path
textrank = default_textrank.textrank


def set_stop_words(stop_words_path: FilePath, *, encoding: str = "utf-8") -> None:
    """Add stop words for both `extract_tags` and `textrank`."""
    default_tfidf.set_stop_words(stop_words_path, encoding=encoding)
    default_textrank.set_stop_words(stop_words_path, encoding=encoding)
