"""Publish a bundled or trained model: the same as `hf-cws push`."""

import sys

from hf_cws.cli import main

if __name__ == "__main__":
    sys.exit(main(["push", *sys.argv[1:]]))
