"""Time two jobs against each other."""

import time
from collections.abc import Callable, Sequence
from statistics import median
from typing import Any

PASSES = 9

Row = dict[str, Any]
Job = Callable[[], object]


def seconds(job: Job) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def loop(function: Callable[[str], object], texts: Sequence[str]) -> Job:
    def job() -> None:
        for text in texts:
            function(text)

    return job


def keeping(function: Callable[[str], object], texts: Sequence[str]) -> Job:
    return lambda: list(map(function, texts))


def race(name: str, texts: Sequence[str], ours: Job, peer_name: str, peer: Job, passes: int = PASSES) -> Row:
    """Each pass times both, so that a slow spell of the machine falls on both sides of a ratio."""
    pairs, millions = [(seconds(ours), seconds(peer)) for _ in range(passes)], sum(map(len, texts)) / 1e6
    our_speed, peer_speed = (millions / median(side) for side in zip(*pairs, strict=True))
    ratio = median(theirs / own for own, theirs in pairs)
    return {"name": name, "ours": our_speed, "peer_name": peer_name, "peer": peer_speed, "ratio": ratio}


def measure(name: str, value: float, unit: str = "s") -> Row:
    return {"name": name, "value": value, "unit": unit}


def slices(text: str, size: int) -> list[str]:
    return [text[start : start + size] for start in range(0, len(text), size)]
