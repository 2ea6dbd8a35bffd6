"""Time new processes: with every kernel compiled, with a portable build, and with nothing. Needs jieba."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from racing import Row, measure

PEAK_MEMORY = "int(next(line for line in open('/proc/self/status') if 'VmHWM' in line).split()[1]) / 1024"
FIRST_WORD = "import hf_cws; hf_cws.Segmenter.from_pretrained().cut('你好')"
# Each is timed in a new process, from before `import hf_cws` to its result.
INTERFACES = {
    "cut": "load().cut(text)",
    "cut_batch": "load().cut_batch([text])",
    "cut_for_search": "load().cut_for_search(text)",
    "cut with user words": "load(user_words=['生命的']).cut(text)",
    "cut_arrow": "load().cut_arrow(pyarrow.array([text]))",
    "tag": "load().tag(text)",
    "tag, tagger-small": "load('tagger-small').tag(text)",
    "keywords": "load().keywords(text)",
    "the jieba layer": "from hf_cws import jieba; jieba.lcut(text)",
    "hf-cws segment": "from hf_cws.cli import main; assert main(['segment', text]) == 0",
}


def python(*arguments: str, **environment: str) -> tuple[float, str]:
    """The seconds that a new process takes, and what it prints."""
    start, command = time.perf_counter(), [sys.executable, *arguments]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env=os.environ | environment).stdout
    return time.perf_counter() - start, output


def first_call_seconds(call: str, **environment: str) -> float:
    code = f"""import time{", pyarrow" if "pyarrow" in call else ""}
text, start = "我们在研究生命的起源", time.perf_counter()
import hf_cws
load = hf_cws.Segmenter.from_pretrained
{call}
print(time.perf_counter() - start)"""
    return min(float(python("-c", code, **environment)[1].split()[-1]) for _ in range(3))


def _uncached_seconds() -> float:
    with tempfile.TemporaryDirectory() as cache:
        return python("-c", FIRST_WORD, HF_CWS_CACHE=cache)[0]


def start_up() -> Iterator[Row]:
    yield measure("New process to first word, nothing compiled yet", min(_uncached_seconds() for _ in range(3)))
    with tempfile.TemporaryDirectory() as cache:
        yield measure("hf-cws compile", python("-m", "hf_cws", "compile", HF_CWS_CACHE=cache)[0])
        for name, code in (("", FIRST_WORD), (", jieba", "import jieba; jieba.setLogLevel(30); jieba.lcut('你好')")):
            seconds = min(python("-c", code, HF_CWS_CACHE=cache)[0] for _ in range(5))
            yield measure(f"New process to first word{name}", seconds)
        # Naming another processor sets the native build aside, even where this one has no AVX-512.
        for build, processor in (("native build", {}), ("no AVX-512", {"NUMBA_CPU_NAME": "x86-64-v3"})):
            if processor and os.uname().machine != "x86_64":
                continue
            times = {
                name: first_call_seconds(call, HF_CWS_CACHE=cache, **processor) for name, call in INTERFACES.items()
            }
            slowest = max(times, key=times.__getitem__)
            yield measure(f"Import, load and first call, {build}: slowest of {len(times)} ({slowest})", times[slowest])
        code = f"""import hf_cws
segmenter = hf_cws.Segmenter.from_pretrained()
for calls in (100_000, 9_900_000):
    for number in range(calls):
        segmenter.cut(f"研究{{chr(0x4E00 + number % 20000)}}{{number}}号")
    print({PEAK_MEMORY})"""
        peaks = python("-c", code, HF_CWS_CACHE=cache)[1].split()
    for calls, memory in zip(("100,000", "10 million"), peaks, strict=True):
        yield measure(f"Peak memory after {calls} calls", float(memory), "MB")
