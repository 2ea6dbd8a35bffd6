"""Rebuild the keyword scorer from half of CSL's abstracts. Run count_documents.py first if its counts change."""

import argparse

import numpy as np
from fitting import fit_scorer, save_scorer
from task_data import keyphrase_halves

from hf_cws import Segmenter
from hf_cws.analysis.keywords import SCORER_FILE
from hf_cws.analysis.phrase_layout import UNITS
from hf_cws.analysis.phrases import Phrases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", required=True)
    parser.add_argument("--models", nargs="+", default=["dcn-open", "tagger-gsd"], help="whose words and tags to use")
    args = parser.parse_args()
    rows, _ = keyphrase_halves(args.data_dir)
    features, targets = [], []
    segmenters = list(map(Segmenter.from_pretrained, args.models))
    # Once more without tags, for a user's model that has none.
    for segmenter, tags in [*((segmenter, True) for segmenter in segmenters), (segmenters[0], False)]:
        for row in rows:
            phrases, values = Phrases(segmenter, row["text"], tags=tags).described()
            features.append(values)
            targets += [phrase in row["keywords"] for phrase in phrases]
    save_scorer(fit_scorer(np.vstack(features), np.array(targets, float), units=UNITS, decay=5e-4), SCORER_FILE)


if __name__ == "__main__":
    main()
