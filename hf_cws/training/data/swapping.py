"""More training text, made by swapping a corpus's names and words for others.

A small model learns a rare word only where it met it. Swapped into many clauses, invented names teach it where a name
ends, and listed terms that the corpus lacks teach it that such a term is a word. The corpus needs PKU tags.
"""

import random
import string
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise

import regex

from ...corpora import Sentence

NAME_TAG = "nr"
_NOUN_TAG, _VERB_TAG, _LETTER_TAG = "n", "v", "nx"
_OPEN_TAGS = (_NOUN_TAG, _VERB_TAG, "vn", "a", "ns", "nz", "i")
_KINDS = {"name": 0.3, "rare word": 0.3, "noun term": 0.28, "verb term": 0.09, "letter": 0.03}
_HAN_WORD = regex.compile(r"\p{Han}{2,6}")
_CLAUSE_ENDS = frozenset("，。；！？")
_LONGEST_CLAUSE = 25
_CLAUSES_IN_A_SENTENCE = 3
_RARE_COUNT = 20
_FEWEST_NAMES_OF_A_SURNAME = 5
_ODD_NAME_RATE = 0.3  # Given names, in fiction above all, may hold any character.
_PHRASE_COUNT = 5  # A listed term that the corpus splits this often is a phrase in its standard.


def _clauses(sentences: Iterable[Sentence]) -> Iterator[list[tuple[str, str]]]:
    for sentence in sentences:
        stops = [index + 1 for index, word in enumerate(sentence.words) if word in _CLAUSE_ENDS]
        for start, stop in pairwise([0, *stops]):
            if stop - start <= _LONGEST_CLAUSE:
                yield list(zip(sentence.words[start:stop], sentence.pos[start:stop], strict=True))


def _new_terms(listed: Iterable[str], sentences: Sequence[Sentence], counts: Counter[str]) -> list[str]:
    """The listed words that the corpus lacks, but for those that its standard would split."""
    terms = dict.fromkeys((word for word in listed if word not in counts and _HAN_WORD.fullmatch(word)), 0)
    for sentence in sentences:
        for pair in filter(terms.__contains__, map("".join, pairwise(sentence.words))):
            terms[pair] += 1

    def is_compound(term: str) -> bool:
        return any(term[:cut] in counts or term[cut:] in counts for cut in range(2, len(term) - 1))

    return [term for term, splits in terms.items() if splits < _PHRASE_COUNT and not is_compound(term)]


class _Swapper:
    def __init__(self, sentences: Sequence[Sentence], listed: Iterable[str], generator: random.Random) -> None:
        self.generator = generator
        counts = Counter(chain.from_iterable(sentence.words for sentence in sentences))
        by_tag: dict[str, list[str]] = defaultdict(list)
        for word, tag in dict.fromkeys(pair for row in sentences for pair in zip(row.words, row.pos, strict=True)):
            if _HAN_WORD.fullmatch(word) and (tag == NAME_TAG or counts[word] < _RARE_COUNT):
                by_tag[tag].append(word)
        parts = [(name[:-2], name[-2:]) if len(name) > 2 else tuple(name) for name in by_tag[NAME_TAG]]
        surnames = Counter(surname for surname, _ in parts)
        self.name_parts = [pair for pair in parts if surnames[pair[0]] >= _FEWEST_NAMES_OF_A_SURNAME]
        self.characters = "".join(word for word in counts if counts[word] >= _RARE_COUNT and _HAN_WORD.fullmatch(word))
        terms = _new_terms(listed, sentences, counts)
        # For each kind of swap, the words that may stand in for each tag.
        self.stand_ins: dict[str, dict[str, Sequence[str]]] = {
            "name": {NAME_TAG: [surname for surname, _ in self.name_parts]},
            "rare word": {tag: by_tag[tag] for tag in _OPEN_TAGS},
            "noun term": {_NOUN_TAG: terms},
            "verb term": {_VERB_TAG: [term for term in terms if len(term) == 2]},
            "letter": {_NOUN_TAG: string.ascii_uppercase},
        }
        clauses = list(_clauses(sentences))
        self.clauses = {kind: [clause for clause in clauses if any(self._places(clause, kind))] for kind in _KINDS}
        self.kinds = {kind: share for kind, share in _KINDS.items() if self.clauses[kind]}

    def _places(self, clause: list[tuple[str, str]], kind: str) -> Iterator[bool]:
        stand_ins = self.stand_ins[kind]
        return (len(word) > 1 and bool(stand_ins.get(tag)) for word, tag in clause)

    def _given_name(self) -> str:
        given = list(self.generator.choice(self.name_parts)[1])
        if self.characters and self.generator.random() < _ODD_NAME_RATE:
            given[self.generator.randrange(len(given))] = self.generator.choice(self.characters)
        return "".join(given)

    def clause(self) -> list[tuple[str, str]]:
        choose = self.generator.choice
        (kind,) = self.generator.choices(list(self.kinds), list(self.kinds.values()))
        clause = list(choose(self.clauses[kind]))
        place = choose([place for place, fits in enumerate(self._places(clause, kind)) if fits])
        tag = clause[place][1]
        word = choose(self.stand_ins[kind][tag]) + (self._given_name() if kind == "name" else "")
        clause[place] = word, _LETTER_TAG if kind == "letter" else tag
        return clause


def swapped_sentences(
    sentences: Sequence[Sentence], listed: Iterable[str], count: int, generator: random.Random
) -> list[Sentence]:
    """`count` sentences of three clauses from `sentences`, each clause with one word swapped. Names come out whole."""
    swapper = _Swapper(sentences, listed, generator)
    if not swapper.kinds:
        raise ValueError("swaps needs clauses with nouns or names in the PKU tags, and this corpus has none.")
    rows = ([pair for _ in range(_CLAUSES_IN_A_SENTENCE) for pair in swapper.clause()] for _ in range(count))
    return [Sentence.from_words([word for word, _ in row], [tag for _, tag in row]) for row in rows]
