"""Time every interface beside its peer. Run it on a quiet machine; needs `pip install ".[peers]"`.

The text is that of test sets, which no model trained on. Each pass reads all of it once, so no cache is
helped by repetition within a pass. A figure is the best of several passes, ours and the peer's in turn.
"""

import argparse
import json
import os
import platform
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import jieba
import jieba.posseg
import pyarrow as pa
import rjieba
from compare import PEERS, load_peer

from hf_cws import Segmenter, checkpoint_path
from hf_cws.hardware import processor_name, usable_cores
from hf_cws.records import read_record, write_record
from hf_cws.training.recipe import find_source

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
PEAK_MEMORY = "int(next(line for line in open('/proc/self/status') if 'VmHWM' in line).split()[1]) / 1024"
PASSES = 5

Row = dict[str, Any]
Job = Callable[[], object]


def best_seconds(*jobs: Job, passes: int = PASSES) -> list[float]:
    best = [float("inf")] * len(jobs)
    for _ in range(passes):
        for index, job in enumerate(jobs):
            start = time.perf_counter()
            job()
            best[index] = min(best[index], time.perf_counter() - start)
    return best


def loop(function: Callable[[str], object], texts: Sequence[str]) -> Job:
    def job() -> None:
        for text in texts:
            function(text)

    return job


def race(name: str, texts: Sequence[str], ours: Job, peer_name: str, peer: Job, passes: int = PASSES) -> Row:
    our_speed, peer_speed = (sum(map(len, texts)) / s / 1e6 for s in best_seconds(ours, peer, passes=passes))
    return {"name": name, "ours": our_speed, "peer_name": peer_name, "peer": peer_speed}


def slices(text: str, size: int) -> list[str]:
    return [text[start : start + size] for start in range(0, len(text), size)]


def python(code: str, **environment: str) -> str:
    command = [sys.executable, "-c", code]
    return subprocess.run(command, check=True, capture_output=True, text=True, env=os.environ | environment).stdout


def one_core(sentences: list[str]) -> Iterator[Row]:
    segmenter, tagger, text = Segmenter.from_pretrained(), Segmenter.from_pretrained("tagger-small"), "".join(sentences)
    generator = random.Random(0)
    inputs = {
        "queries of 10 characters": slices(text, 10),
        "sentences": sentences,
        "documents of 5,000 characters": slices(text, 5000),
        "one text of all of it": [text],
        "Chinese mixed with Latin and URLs": [f"{s[:9]} {generator.choice(LATIN)} {s[9:]}" for s in sentences],
    }
    for name, texts in inputs.items():
        yield race(f"cut, {name}", texts, loop(segmenter.cut, texts), "rjieba.cut", loop(rjieba.cut, texts))
    for method in ("tokenize", "cut_for_search"):
        ours, peer = (loop(getattr(owner, method), sentences) for owner in (segmenter, rjieba))
        yield race(f"{method}, sentences", sentences, ours, f"rjieba.{method}", peer)
    yield race(
        "cut, sentences", sentences, loop(segmenter.cut, sentences), "jieba.lcut", loop(jieba.lcut, sentences), 2
    )
    some = sentences[::8]
    yield race("tag, sentences", some, loop(tagger.tag, some), "jieba.posseg.lcut", loop(jieba.posseg.lcut, some), 2)


def all_cores(sentences: list[str]) -> Iterator[Row]:
    segmenter, array = Segmenter.from_pretrained(), pa.array(sentences)
    name = "a loop of rjieba.cut"
    yield race("cut_batch", sentences, lambda: segmenter.cut_batch(sentences), name, loop(rjieba.cut, sentences))
    yield race("cut_arrow", sentences, lambda: segmenter.cut_arrow(array), name, loop(rjieba.cut, sentences))


def large_file(sentences: list[str], gigabytes: float) -> Iterator[Row]:
    block = "\n".join([*sentences, ""]).encode()
    copies = int(gigabytes * 1e9 / len(block)) + 1
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "input.txt")).open("wb") as file:
            file.writelines([block] * copies)
        arguments = ["segment", "-i", str(path), "-o", str(path.with_name("output.txt"))]
        start = time.perf_counter()
        memory = float(python(f"from hf_cws.cli import main; assert main({arguments!r}) == 0; print({PEAK_MEMORY})"))
        seconds = time.perf_counter() - start
    size, (peer,) = sum(map(len, sentences)) / 1e6, best_seconds(loop(rjieba.cut, sentences))
    name = f"hf-cws segment, a file of {gigabytes:g} GB"
    yield {"name": name, "ours": copies * size / seconds, "peer_name": "a loop of rjieba.cut", "peer": size / peer}
    yield {"name": f"Peak memory of {name}", "value": memory, "unit": "MB"}


def start_up() -> Iterator[Row]:
    ours, peer = "import hf_cws; hf_cws.Segmenter.from_pretrained().cut('你好')", "import jieba; jieba.lcut('你好')"
    for name, seconds in zip(("", ", jieba"), best_seconds(lambda: python(ours), lambda: python(peer)), strict=True):
        yield {"name": f"New process to first word{name}", "value": seconds, "unit": "s"}
    with tempfile.TemporaryDirectory() as folder:
        (seconds,) = best_seconds(lambda: python(ours, HF_CWS_CACHE=folder), passes=1)
    yield {"name": "New process to first word, nothing compiled yet", "value": seconds, "unit": "s"}
    code = f"""import hf_cws
segmenter = hf_cws.Segmenter.from_pretrained()
for calls in (100_000, 9_900_000):
    for number in range(calls):
        segmenter.cut(f"研究{{chr(0x4E00 + number % 20000)}}{{number}}号")
    print({PEAK_MEMORY})"""
    for calls, memory in zip(("100,000", "10 million"), python(code).split(), strict=True):
        yield {"name": f"Peak memory after {calls} calls", "value": float(memory), "unit": "MB"}


def scaling(sentences: list[str]) -> Iterator[Row]:
    segmenter, text = Segmenter.from_pretrained(), "".join(sentences)
    for name, unit in (("prose", text), ('"a."', "a."), ('"="', "=")):
        short, long = ((unit * (size // len(unit) + 1))[:size] for size in (10**6, 10**7))
        seconds = best_seconds(loop(segmenter.cut, [short]), loop(segmenter.cut, [long]), passes=3)
        yield {
            "name": f"Time for 10 million characters over 1 million, {name}",
            "value": seconds[1] / seconds[0],
            "unit": "x",
        }
    # A third are real words, which match often, and the rest are made up from the text's own characters.
    generator, known = random.Random(0), Path(jieba.__file__).with_name("dict.txt").read_text("utf-8").splitlines()
    words = {word for line in known if len(word := line.split()[0]) > 1}
    while len(words) < 1_000_000:
        words.add("".join(generator.choices(text, k=generator.randint(3, 6))).strip() or "好的")
    Segmenter.from_pretrained(user_words=["编译"]).cut("编译")
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "words.txt")).write_text("".join(f"{word} 3 n\n" for word in words), "utf-8")
        start = time.perf_counter()
        (loaded := Segmenter.from_pretrained(user_words=path)).cut("好")
    yield {"name": "Loading a file of a million user words", "value": time.perf_counter() - start, "unit": "s"}
    yield race(
        "cut with a million user words",
        sentences,
        loop(loaded.cut, sentences),
        "cut without",
        loop(segmenter.cut, sentences),
    )


def stock_pipeline(sentences: list[str]) -> Iterator[Row]:
    import torch
    from transformers import pipeline

    real, free = (pipeline("token-classification", checkpoint_path(), aggregation_strategy="simple") for _ in range(2))
    some = sentences[::60]
    # The free model replays the real one's answers, so that the pipeline has as many words to build.
    with torch.no_grad():
        for size in (1, 32):
            answers: list[Any] = []
            hook = real.model.register_forward_hook(lambda _, inputs, output, kept=answers: kept.append(output))
            real(some, batch_size=size)
            hook.remove()

            def replay(size: int = size, answers: list[Any] = answers) -> None:
                remaining = iter(answers)
                free.model.forward = lambda **_: next(remaining)
                free(some, batch_size=size)

            def run(size: int = size) -> None:
                real(some, batch_size=size)

            yield race(f"pipeline, batches of {size}", some, run, "the same with a free model", replay, 3)


def peers(sentences: list[str]) -> Iterator[Row]:
    some = sentences[::30]
    for name in (name for name in PEERS if name != "rjieba"):  # It is timed beside us, on all the text.
        (seconds,) = best_seconds(loop(load_peer(name), some), passes=2)
        yield {
            "name": f"{name}, sentences",
            "value": sum(map(len, some)) / seconds / 1e6,
            "unit": "million characters/s",
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help="default: all; the results of other groups are kept")
    parser.add_argument("--data-dir", required=True)
    parser.add_argument("--gigabytes", type=float, default=1.0)
    parser.add_argument("--results", type=Path, default=RESULTS)
    args = parser.parse_args()
    texts = (row.text for name in SETS for row in find_source(name, args.data_dir).sentences())
    sentences = [sentence for text in texts for sentence in text.replace("。", "。\n").splitlines()]
    groups: dict[str, Callable[[], Iterator[Row]]] = {
        "one-core": lambda: one_core(sentences),
        "all-cores": lambda: all_cores(sentences),
        "large-file": lambda: large_file(sentences, args.gigabytes),
        "start-up": start_up,
        "scaling": lambda: scaling(sentences),
        "peers": lambda: peers(sentences),
        "pipeline": lambda: stock_pipeline(sentences),
    }
    results = read_record(args.results).get("groups", {})
    for group in args.groups or groups:
        results[group] = []
        for row in groups[group]():
            results[group].append({key: float(f"{v:.4g}") if isinstance(v, float) else v for key, v in row.items()})
            print(json.dumps(results[group][-1]), flush=True)
    hardware = f"{processor_name()} ({platform.machine()}), {usable_cores()} cores, Python {platform.python_version()}"
    text = f"{len(sentences):,} sentences, {sum(map(len, sentences)):,} characters"
    write_record({"hardware": hardware, "text": text, "groups": results}, args.results)


if __name__ == "__main__":
    main()
