"""Short training runs on made-up text."""

import json

from helpers import tagged_sentences

from hf_cws import Segmenter
from hf_cws.cli import main
from hf_cws.corpora import Sentence
from hf_cws.evaluation import run_segmenter, score_sentences

SMALL = ["model.unigram_size=16", "model.bigram_size=8", "model.bigram_output_size=8", "model.hidden_size=32"]
SMALL += ["model.num_hidden_layers=2", "trainer.num_train_epochs=4", "trainer.learning_rate=0.01"]
SMALL += ["trainer.per_device_train_batch_size=16", "trainer.disable_tqdm=true"]
QUICK = [*SMALL, "trainer.num_train_epochs=1", "vectors.bigrams=null"]


def train(recipe, output, *args):
    assert main(["train", str(recipe), "--output", str(output), *map(str, args)]) == 0
    return json.loads((output / "results.json").read_bytes())


def refusal(capsys, recipe, output, *args):
    """The one line with which a run is refused."""
    capsys.readouterr()
    assert main(["train", str(recipe), "--output", str(output), *map(str, args)]) == 1
    return capsys.readouterr().err.splitlines()[-1]


def unseen_f1(folder, metric="f1", **options):
    """Guessing single characters would score 0.3."""
    gold = [Sentence.from_words(*zip(*row, strict=True)) for row in tagged_sentences(50, seed=9)]
    predicted = run_segmenter(Segmenter.from_pretrained(folder, **options), [row.text for row in gold])
    return score_sentences(predicted, gold)[metric]
