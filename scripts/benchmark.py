"""Time every interface beside its peer. Run it on a quiet machine; needs `pip install ".[peers]"`.

The text is that of test sets, which no model trained on. Each pass reads all of it once, so no cache is
helped by repetition within a pass.
"""

import argparse
import compileall
import json
import os
import platform
import random
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import jieba
import pyarrow as pa
import rjieba
from benchmark_analysis import analysis
from benchmark_command_line import command_line
from benchmark_start_up import PEAK_MEMORY, python, start_up
from benchmark_transformers import through_transformers
from compare import PEERS, load_peer
from racing import Row, keeping, loop, measure, race, seconds, slices

from hf_cws import Segmenter
from hf_cws.corpora.catalogue import find_source
from hf_cws.hardware import processor_name, usable_cores
from hf_cws.locating import BUNDLED, DEFAULT_SEGMENTER, bundled_names
from hf_cws.records import read_record, write_record

RESULTS = Path(__file__).parent.parent / "results" / "benchmark.json"
SETS = ("pku-test", "msr-test", "pd-test", "lcmc-test", "gsdsimp-test", "zhuxian-test")
LATIN = (
    "Python 3.12",
    "https://example.com/docs/start?id=42",
    "help@example.org",
    "iPhone 15 Pro",
    "12.5%",
    "COVID-19",
)


def against_rjieba(segmenter: Segmenter, method: str, kind: str, texts: list[str]) -> Row:
    ours, peer = (getattr(owner, method) for owner in (segmenter, rjieba))
    ours("好"), peer("好")  # Neither loads or compiles in a pass.
    return race(f"{method}, {kind}", texts, loop(ours, texts), f"rjieba.{method}", loop(peer, texts))


def one_core(sentences: list[str]) -> Iterator[Row]:
    segmenter, text, generator = Segmenter.from_pretrained(), "".join(sentences), random.Random(0)
    inputs = {
        "queries of 10 characters": slices(text, 10),
        "sentences": sentences,
        "documents of 5,000 characters": slices(text, 5000),
    }
    for method in ("cut", "tokenize", "cut_for_search", "tag"):
        yield from (against_rjieba(segmenter, method, kind, texts) for kind, texts in inputs.items())
    mixed = [f"{sentence[:9]} {generator.choice(LATIN)} {sentence[9:]}" for sentence in sentences]
    yield against_rjieba(segmenter, "cut", "Chinese mixed with Latin and URLs", mixed)
    yield against_rjieba(segmenter, "cut", "one text of all of it", [text])
    for name in sorted(set(bundled_names()) - {DEFAULT_SEGMENTER}):
        other, texts = Segmenter.from_pretrained(name), sentences[:: 8 if name.startswith("tagger") else 1]
        yield from (against_rjieba(other, method, f"sentences, {name}", texts) for method in ("cut", "tag"))


def batches(sentences: list[str]) -> Iterator[Row]:
    one, every = Segmenter.from_pretrained(threads=1), Segmenter.from_pretrained()
    for method in ("cut", "tokenize", "tag"):
        alone, peer = partial(getattr(one, f"{method}_batch"), sentences), keeping(getattr(rjieba, method), sentences)
        alone()
        yield race(f"{method}_batch, one core", sentences, alone, f"a list of rjieba.{method}'s results", peer)
    together, alone = (partial(own.cut_batch, sentences) for own in (every, one))
    yield race(f"cut_batch, {every.threads} cores", sentences, together, "the same on one core", alone)
    array = pa.array(sentences)
    calls: dict[str, tuple[Callable[[Segmenter], object], str]] = {
        "cut_arrow": (lambda own: own.cut_arrow(array), "cut"),
        "cut_arrow, search mode": (lambda own: own.cut_arrow(array, "search"), "cut_for_search"),
        "tokenize_arrow": (lambda own: own.tokenize_arrow(array), "tokenize"),
        "tag_arrow": (lambda own: own.tag_arrow(array), "tag"),
    }
    for name, (call, method) in calls.items():
        call(one)
        alone, peer = partial(call, one), loop(getattr(rjieba, method), sentences)
        yield race(f"{name}, one core", sentences, alone, f"a loop of rjieba.{method}", peer)
        yield race(f"{name}, {every.threads} cores", sentences, partial(call, every), "the same on one core", alone)


def large_file(sentences: list[str], gigabytes: float) -> Iterator[Row]:
    block = "\n".join([*sentences, ""]).encode()
    copies, name = int(gigabytes * 1e9 / len(block)) + 1, f"hf-cws segment, a file of {gigabytes:g} GB"
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "input.txt")).open("wb") as file:
            file.writelines([block] * copies)
        arguments = ["segment", "-i", str(path), "-o", str(path.with_name("output.txt"))]
        time, memory = python(
            "-c", f"from hf_cws.cli import main; assert main({arguments!r}) == 0; print({PEAK_MEMORY})"
        )
    yield measure(f"{name}, on every core", copies * sum(map(len, sentences)) / time / 1e6, "million characters/s")
    yield measure(f"Peak memory of {name}", float(memory), "MB")
    for model in bundled_names():
        code = f"own = hf_cws.Segmenter.from_pretrained({model!r}); own.tag(text); own.cut_for_search(text)"
        memory = python("-c", f"import hf_cws; text = {''.join(sentences)[:10_000]!r}; {code}; print({PEAK_MEMORY})")[1]
        yield measure(f"Peak memory of {model}, tagging and searching", float(memory), "MB")


def scaling(sentences: list[str]) -> Iterator[Row]:
    segmenter, text = Segmenter.from_pretrained(), "".join(sentences)
    for name, unit in (("prose", text), ('"a."', "a."), ('"="', "=")):
        long, short = (loop(segmenter.cut, [(unit * (size // len(unit) + 1))[:size]]) for size in (10**7, 10**6))
        growth = 1 / race("", [text], long, "", short, 3)["ratio"]
        yield measure(f"Time for 10 million characters over 1 million, {name}", growth, "x")
    # jieba's are real words, which match often. The rest of a million are made up from the text's own characters.
    generator, known = random.Random(0), Path(jieba.__file__).with_name("dict.txt").read_text("utf-8").splitlines()
    words = dict.fromkeys(line.split()[0] for line in generator.sample(known, len(known)))
    while len(words) < 1_000_000:
        words["".join(generator.choices(text, k=generator.randint(3, 6))).strip() or "好的"] = None
    Segmenter.from_pretrained(user_words=["编译"]).cut("编译")
    for count in (1000, 100_000, 1_000_000):
        own = Segmenter.from_pretrained()
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "words.txt")).write_text("".join(f"{w} 3 n\n" for w in list(words)[:count]), "utf-8")
            loading = seconds(partial(own.load_user_words, path)) + seconds(partial(own.cut, "好"))
        jobs = loop(own.cut, sentences), "cut without", loop(segmenter.cut, sentences)
        yield race(f"cut with {count:,} user words", sentences, *jobs)
    yield measure(f"Loading a file of {count:,} user words", loading)


def peers(sentences: list[str]) -> Iterator[Row]:
    some, segmenter = sentences[::30], Segmenter.from_pretrained()
    for name in (name for name in PEERS if name != "rjieba"):  # It is timed beside every call.
        (peer := load_peer(name))("好")
        yield race("cut, sentences", some, loop(segmenter.cut, some), name, loop(peer, some), 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help="default: all; the results of other groups are kept")
    parser.add_argument("--data-dir", required=True)
    parser.add_argument("--gigabytes", type=float, default=1.0)
    parser.add_argument("--results", type=Path, default=RESULTS)
    args = parser.parse_args()
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    compileall.compile_dir(BUNDLED.parent, quiet=1)  # As pip does for an installed package, and did for the peers.
    texts = (row.text for name in SETS for row in find_source(name, args.data_dir).sentences())
    sentences = [sentence for text in texts for sentence in text.replace("。", "。\n").splitlines()]
    groups: dict[str, Callable[[list[str]], Iterator[Row]]] = {
        "one-core": one_core,
        "peers": peers,
        "batches": batches,
        "command-line": command_line,
        "analysis": analysis,
        "scaling": scaling,
        "start-up": lambda _: start_up(),
        "large-file": partial(large_file, gigabytes=args.gigabytes),
        "transformers": through_transformers,
    }
    hardware = f"{processor_name()} ({platform.machine()}), {usable_cores()} cores, Python {platform.python_version()}"
    text = f"{len(sentences):,} sentences, {sum(map(len, sentences)):,} characters"
    results = {name: rows for name, rows in read_record(args.results).get("groups", {}).items() if name in groups}
    for group in args.groups or groups:
        results[group] = []
        for row in groups[group](sentences):
            results[group].append({key: float(f"{v:.4g}") if isinstance(v, float) else v for key, v in row.items()})
            print(json.dumps(results[group][-1]), flush=True)
        write_record({"hardware": hardware, "text": text, "groups": results}, args.results)


if __name__ == "__main__":
    main()
