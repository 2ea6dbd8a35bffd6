"""Sort the PKU test errors of Table 1's runs by kind, to see what the stand-in training set costs."""

import argparse
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path

from hf_cws import Segmenter
from hf_cws.corpora import Sentence
from hf_cws.corpora.catalogue import find_source
from hf_cws.evaluation import run_segmenter, score_sentences
from hf_cws.records import write_record

RESULTS = Path(__file__).parent.parent / "results" / "pku-errors.json"
ROWS = ("dcn-paper-pku", "mt-dcn-paper")
ANNOTATION = "The two annotations differ on a word"
HELD_OUT = "The word is only in our dev split"
NEW_WORD = "The word is in neither training set"
KNOWN_WORDS = "All the words are known"


def folded(words: Iterable[str]) -> set[str]:
    """The test set has half-width digits and letters, and the training sets full-width ones."""
    return {unicodedata.normalize("NFKC", word) for word in words}


@dataclass
class WordLists:
    official: set[str]
    stand_in: set[str]
    trained: set[str]

    def kind_of_error(self, predicted: list[str], gold: list[str]) -> str:
        missing = folded(gold) - self.stand_in
        if missing & self.official or (folded(predicted) & self.stand_in) - self.official:
            return ANNOTATION
        if missing:
            return NEW_WORD
        return HELD_OUT if folded(gold) - self.trained else KNOWN_WORDS


def stretches(predicted: list[str], gold: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Both sides' words between each two boundaries that they share."""
    ours, theirs = (
        {edge: count for count, edge in enumerate(accumulate(map(len, words), initial=0))}
        for words in (predicted, gold)
    )
    for start, end in pairwise(sorted(ours.keys() & theirs.keys())):
        yield predicted[ours[start] : ours[end]], gold[theirs[start] : theirs[end]]


def sort_errors(predicted: list[Sentence], gold: list[Sentence], lists: WordLists) -> dict[str, object]:
    aligned = [list(stretches(ours.words, theirs.words)) for ours, theirs in zip(predicted, gold, strict=True)]

    def f1_without(kind: str | None) -> float:
        mended = [
            [word for ours, theirs in pairs for word in (theirs if lists.kind_of_error(ours, theirs) == kind else ours)]
            for pairs in aligned
        ]
        return 100 * score_sentences(list(map(Sentence.from_words, mended)), gold)["f1"]

    f1 = f1_without(None)
    costs = {kind: round(f1_without(kind) - f1, 2) for kind in (ANNOTATION, HELD_OUT, NEW_WORD, KNOWN_WORDS)}
    return {"f1": round(f1, 2), "costs": costs}


def words_of(name: str, data_dir: Path) -> set[str]:
    return folded(word for sentence in find_source(name, data_dir).sentences() for word in sentence.words)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", type=Path, required=True)
    parser.add_argument("--runs", type=Path, default=Path("runs"), help="where reproduce.py left the weights")
    args = parser.parse_args()
    test, trained = find_source("pku-test", args.data_dir), words_of("pd-train-and-test", args.data_dir)
    word_lists = WordLists(
        folded(test.official_vocabulary() or ()), trained | words_of("pd-dev", args.data_dir), trained
    )
    sentences, record = test.sentences(), {}
    for row in ROWS:
        segmenter = Segmenter.from_pretrained(args.runs / row, standard="pku")
        record[row] = sort_errors(run_segmenter(segmenter, [each.text for each in sentences]), sentences, word_lists)
    write_record(record, RESULTS)
