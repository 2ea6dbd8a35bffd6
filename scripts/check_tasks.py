"""Measure search, keywords, new words and user dictionaries. Needs `pip install ".[peers]"`."""

import argparse
import json
from pathlib import Path

from check_dictionaries import check_new_words, check_user_words
from check_keywords import check_keywords
from check_search import search
from report_tasks import RESULTS

from hf_cws import Segmenter
from hf_cws.locating import DEFAULT_SEGMENTER
from hf_cws.records import read_record, write_record

GROUPS = {"search": search, "keywords": check_keywords, "new-words": check_new_words, "user-words": check_user_words}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"of {', '.join(GROUPS)}; the results of other groups are kept")
    parser.add_argument("--data-dir", required=True)
    parser.add_argument("--model", default=DEFAULT_SEGMENTER)
    parser.add_argument("--standard")
    parser.add_argument("--results", type=Path, default=RESULTS)
    args = parser.parse_args()
    results = read_record(args.results)
    for group in args.groups or GROUPS:
        segmenter = Segmenter.from_pretrained(args.model, standard=args.standard)
        figures = json.loads(
            json.dumps(GROUPS[group](segmenter, args.data_dir)), parse_float=lambda x: round(float(x), 2)
        )
        results[group] = {"model": args.model, "standard": segmenter.standard, **figures}
        print(json.dumps(results[group]), flush=True)
    write_record(results, args.results)


if __name__ == "__main__":
    main()
