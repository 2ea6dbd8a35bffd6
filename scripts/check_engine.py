"""Measure what quantisation and the text rules cost, and how well the stock pipeline agrees with Segmenter."""

import argparse
from pathlib import Path
from unittest.mock import patch

import numpy as np
from transformers import pipeline

from hf_cws import Segmenter, checkpoint_path
from hf_cws.corpora import Sentence
from hf_cws.corpora.catalogue import find_source
from hf_cws.evaluation import head_for, run_segmenter, score_sentences
from hf_cws.locating import bundled_names
from hf_cws.models.text_rules import CUT, FREE
from hf_cws.records import write_record
from hf_cws.training.data.encoding import predict

RESULTS = Path(__file__).parent.parent / "results" / "engine.json"
SETS = {
    "dcn-small": ["pku-test", "pd-test", "cityu-test", "as-test"],
    "dcn-open": ["pku-test"],
    "tagger-gsd": ["gsdsimp-test"],
    "tagger-small": ["pd-test"],
}


def f1(predicted: list[Sentence], gold: list[Sentence]) -> float:
    scores = score_sentences(predicted, gold)
    return round(100 * scores.get("joint_f1", scores["f1"]), 2)


def no_rules(text: str) -> np.ndarray:
    return np.where(np.arange(len(text)) == 0, CUT, FREE)


def check(name: str, data_set: str, data_dir: str) -> dict[str, object]:
    source = find_source(data_set, data_dir)
    gold = source.sentences()
    texts = [sentence.text for sentence in gold]
    head = head_for(source.standard, Segmenter.from_pretrained(name).standards)
    engine = run_segmenter(Segmenter.from_pretrained(name, standard=head), texts)
    tags = {"with_tags": True} if name.startswith("dcn") else {}
    options = {"aggregation_strategy": "simple", "model_kwargs": {"standard": head, **tags}}
    pipe = pipeline("token-classification", checkpoint_path(name), **options)
    piped = [
        Sentence(text, [word["word"] for word in words], [word["entity_group"] for word in words])
        for text, words in zip(texts, pipe(texts, batch_size=32), strict=True)
    ]
    with patch.object(pipe.tokenizer, "constraints", no_rules):
        unruled = predict(pipe.model, pipe.tokenizer, texts, head)
    scores = {"engine": f1(engine, gold), "pipeline": f1(piped, gold), "without_rules": f1(unruled, gold)}
    return {"model": name, "set": source.title, **scores, "agreement": f1(engine, piped)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", required=True)
    data = parser.parse_args().data_dir
    write_record({"rows": [check(name, each, data) for name in bundled_names() for each in SETS[name]]}, RESULTS)
