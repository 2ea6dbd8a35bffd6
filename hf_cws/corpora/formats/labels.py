"""What a corpus's tokens and labels are, whatever file they came in: words and tags, or something else."""

import re
from collections import Counter
from collections.abc import Sequence
from operator import itemgetter

from ...models.text_dictionary_fields import HAN
from ..schema import Sentence
from .lines import MalformedLine

POSITION_TAG = re.compile(r"([BMIES])(?:[-_](.+))?", re.IGNORECASE)
_MARK = re.compile(r"[^\w\s·•・‧]|_")  # The dots belong to foreign names.
_NOT_TAGS = {"WORD", "SEG", "CWS"}
_SAMPLED_SENTENCES = 500
# Real words average under two characters. A few words in a row may be longer, or all single, by chance.
_LONGEST_MEAN_WORD, _SPARE_CHARACTERS, _MOST_SINGLE_CHARACTERS = 4, 8, 30


def mostly(verdicts: Sequence[bool]) -> bool:
    return 2 * sum(verdicts) > len(verdicts)


def sample_of(sentences: Sequence[Sentence]) -> Sequence[Sentence]:
    return sentences[:: 1 + len(sentences) // _SAMPLED_SENTENCES]


def are_characters(tokens: Sequence[str]) -> bool:
    """One in fifty may be longer: a slip must not turn a corpus of characters into one of words."""
    sizes = [size for token in tokens if (size := len(HAN.findall(token)))]
    return 50 * sum(size > 1 for size in sizes) <= len(sizes)


def are_positions(tokens: Sequence[str], labels: Sequence[str]) -> bool:
    """Whether the labels place characters in words. A lone "m" or "s" is more likely a POS."""
    has_start = any(label[0] in "BbS" for label in labels)
    return has_start and all(map(POSITION_TAG.fullmatch, labels)) and are_characters(tokens)


def are_entities(labels: Sequence[str]) -> bool:
    counts = Counter(labels)
    others = [label for label in counts if label != "O"]
    is_mostly_outside = 2 * (counts["O"] + counts["o"]) > len(labels)
    return is_mostly_outside or ("O" in counts and all(map(POSITION_TAG.fullmatch, others)))


def join_characters(characters: Sequence[str], labels: Sequence[str], line_numbers: Sequence[int]) -> Sentence:
    """Make words by the labels B/M/E/S or B/I, each perhaps with a POS as in B-NN."""
    words: list[str] = []
    tags: list[str] = []
    previous = "S"
    # With B/I tags alone, a word may end on either.
    unfinished = "BM" if any(label[0] in "MESmes" for label in labels) else "M"
    for number, character, label in zip(line_numbers, characters, labels, strict=True):
        position = label[0].upper() if POSITION_TAG.fullmatch(label) else repr(label)
        if position in "BS" and previous not in unfinished:
            words.append(character)
            tags += [label[2:]] if label[2:] else []
        elif position in "MIE" and previous in "BMI":
            words[-1] += character
        else:
            raise MalformedLine(number, f"{position} cannot follow {previous if words else 'the start of a sentence'}")
        previous = position
    if previous in unfinished:
        raise MalformedLine(number, "the sentence ends inside a word")
    if tags and len(tags) != len(words):
        raise MalformedLine(line_numbers[0], "only some words of this sentence have a POS")
    return Sentence.from_words(words, [] if _NOT_TAGS.issuperset(tags) else tags)


def as_words(sentences: list[Sentence]) -> list[Sentence]:
    """Join characters that are labelled with their positions, and drop labels that mark entities or phrases."""
    labelled = [sentence for sentence in sample_of(sentences) if sentence.pos]
    tokens, labels = [word for row in labelled for word in row.words], [tag for row in labelled for tag in row.pos]
    if are_entities(labels) and are_characters(tokens):
        raise ValueError("labels characters as entities (O, B, I), so it has no word boundaries to learn or score")
    if are_positions(tokens, labels):
        try:
            return [
                join_characters(row.words, row.pos, [number] * len(row.words))._replace(text=row.text)
                for number, row in enumerate(sentences, start=1)
            ]
        except (MalformedLine, ValueError) as error:
            raise ValueError("has wrong labels in sentence " + ": ".join(map(str, error.args))) from None
    if are_entities(labels) or (labels and all(label[:2] in ("B-", "I-", "E-", "S-") for label in labels)):
        return [sentence._replace(pos=[]) for sentence in sentences]
    return sentences


def why_not_words(sentences: Sequence[Sentence]) -> str | None:
    """What shows that the tokens are not Chinese words, if anything does."""
    tokens = [word for sentence in sample_of(sentences) for word in sentence.words if HAN.search(word)]
    counts = Counter(word for sentence in sample_of(sentences) for word in sentence.words)
    mark, uses = max(counts.items(), key=itemgetter(1), default=("", 0))
    if uses > _SPARE_CHARACTERS and 5 * uses > 2 * counts.total() and not HAN.search(mark):
        return f"has {mark[:30]!r} between most of its words"
    marked = [token for token in tokens if _MARK.search(token)]
    if 2 * sum(map(len, marked)) > sum(map(len, tokens)):
        return f"has punctuation or marks inside most of its words, as in {marked[0][:30]!r}"
    if len(HAN.findall("".join(tokens))) > _LONGEST_MEAN_WORD * len(tokens) + _SPARE_CHARACTERS:
        return f"is not split into words: it has runs such as {max(tokens, key=len)[:30]!r}"
    if len(tokens) > _MOST_SINGLE_CHARACTERS and are_characters(tokens):
        return "is split into single characters, so it has no word boundaries"
    if len(tokens) > _SPARE_CHARACTERS and mostly([token[-1].isascii() for token in tokens]):
        return f"has a label joined to most of its words, as in {next(t for t in tokens if t[-1].isascii())[:30]!r}"
    if len(tokens) > _MOST_SINGLE_CHARACTERS and all(len(sentence.words) == 1 for sentence in sentences):
        return "has one word in each sentence, so it shows no word boundaries"
    return None
