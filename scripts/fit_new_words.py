"""Rebuild the new-word scorer, from open text alone.

No gold corpus is both open and unseen by the models, so this makes its own. The model cuts a raw text, some of the
recurring nouns are swapped for rare or made-up terms, and the scorer learns to tell which strings are whole words.
"""

import argparse
import random
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
from fitting import fit_scorer, save_scorer

from hf_cws import Segmenter
from hf_cws.analysis.new_words import SCORER_FILE, count_strings
from hf_cws.analysis.word_candidates import candidates
from hf_cws.models.text_files import read_lines

SOURCES = ("fiction-early", "medical-papers", "science", "wikipedia-more", "law", "cooking", "taiwan")
CORPUS_LENGTHS = (20_000, 50_000, 200_000)
FIELDS = ("medical", "animal", "food", "lishimingren", "diming")  # Of THUOCL.
DOUBT = 2  # Roughly what a user word needs to cut into its neighbours.
SWAPPED_COUNTS, SWAPPED_SHARE = range(3, 81), 0.25


class Terms:
    def __init__(self, segmenter: Segmenter, data_dir: str, generator: random.Random) -> None:
        entries = [line.split("\t") for line in read_lines(Path(data_dir, "lexicons", "thuocl.tsv.xz"))]
        self.fields = [[word for word, _, name in entries if name == field and 2 <= len(word) <= 4] for field in FIELDS]
        self.segmenter, self.generator = segmenter, generator

    def draw(self) -> str:
        """A real term, or one with the first or last character of another, which no lexicon has."""
        choice, chance = self.generator.choice, self.generator.random
        terms = choice(self.fields)
        term, other = choice(terms), choice(terms)
        while len(term) == 4 and min(map(len, self.segmenter.cut(term))) == 2 and chance() < 0.7:
            term = choice(terms)  # Two words of two characters are more often a phrase than a word.
        return choice([term, term, term[0] + other[1:], term[:-1] + other[-1]])


def corpora(data_dir: str) -> Iterator[list[str]]:
    for source in SOURCES:
        lines = read_lines(Path(data_dir, "raw", f"{source}.txt.xz"))
        for length in CORPUS_LENGTHS:
            texts: list[str] = []
            while length > 0 and (line := next(lines, None)) is not None:
                texts.append(line)
                length -= len(line)
            yield texts


def with_swapped_nouns(rows: list[list[str]], tagger: Segmenter, terms: Terms) -> list[list[str]]:
    tagged = (pair for row in rows for pair in tagger.tag_words(row, tagset="upos"))
    nouns = Counter(word for word, tag in tagged if tag in ("NOUN", "PROPN") and len(word) > 1 and word.isalpha())
    recurring = [word for word, count in nouns.items() if count in SWAPPED_COUNTS and not word.isascii()]
    swaps = {word: terms.draw() for word in terms.generator.sample(recurring, int(len(recurring) * SWAPPED_SHARE))}
    return [[swaps.get(word, word) for word in row] for row in rows]


def examples(segmenter: Segmenter, rows: list[list[str]]) -> tuple[np.ndarray, list[float]]:
    """Each candidate's features, and how often it is a word of `rows` where it would apply as a user word."""
    words = [word for row in rows for word in (*row, "\n")]
    text, edges = "".join(words), [0, *accumulate(map(len, words))]
    word_end, odds = dict(pairwise(edges)), segmenter.cut_odds([text])
    found = candidates(segmenter, count_strings(segmenter, [text]), 2)
    targets = []
    for word in found.words:
        verdicts, start = [], -1
        while (start := text.find(word, start + 1)) >= 0:
            if min(odds[start], odds[end := start + len(word)]) > -DOUBT * (len(word) - 1):
                verdicts.append(word_end.get(start) == end)
        targets.append(sum(verdicts) / max(len(verdicts), 1))
    return found.features, targets


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", required=True)
    parser.add_argument("--model", default="dcn-open")
    parser.add_argument("--standard")
    args = parser.parse_args()
    segmenter = Segmenter.from_pretrained(args.model, standard=args.standard)
    tagger, terms = Segmenter.from_pretrained("tagger-gsd"), Terms(segmenter, args.data_dir, random.Random(0))
    made = (with_swapped_nouns(segmenter.cut_batch(texts), tagger, terms) for texts in corpora(args.data_dir))
    features, targets = zip(*(examples(segmenter, rows) for rows in made), strict=True)
    save_scorer(fit_scorer(np.vstack(features), np.concatenate(targets), units=16, decay=2e-3), SCORER_FILE)


if __name__ == "__main__":
    main()
