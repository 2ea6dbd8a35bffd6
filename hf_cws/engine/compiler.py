"""Compile kernels in child processes.

They work in parallel, may change Numba's insides without harm to a program that uses it too, and take
its memory with them when they end.
"""

import gc
import json
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from ..hardware import usable_cores
from . import kernel_cache
from .kernel_sources import entry_points, source_digest
from .targets import Target

_MAX_PROCESSES = 4  # Each takes about 200 MB, and a container may have fewer cores than it shows.


def _start(kernels: Sequence[str], targets: Sequence[Target]) -> subprocess.Popen[bytes]:
    if not Path(sys.executable or "").name.lower().startswith("python"):
        raise OSError(f"{sys.executable!r} is not a Python interpreter.")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    environment.update(PYTHONPATH=os.pathsep.join(map(os.path.abspath, sys.path)), OPENBLAS_NUM_THREADS="1")
    command = [sys.executable, "-P", "-m", __name__, json.dumps([kernels, targets])]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe)


def compile_kernels(kernels: Sequence[str], targets: Sequence[Target]) -> dict[str, list[bytes]]:
    """Each kernel's object code for each of `targets`, which have the same lanes. OSError if no child can start."""
    count, compiled = min(usable_cores(), _MAX_PROCESSES, len(kernels)), {}
    with ExitStack() as stack:
        children = []
        for index in range(count):
            children.append(stack.enter_context(_start(kernels[index::count], targets)))
            stack.callback(children[-1].kill)
        for child in children:
            output, errors = child.communicate()
            if child.returncode:
                raise RuntimeError(
                    f"Compiling ended with status {child.returncode}.\n{errors.decode(errors='replace')}"
                )
            for kernel, digest, codes in json.loads(output.splitlines()[-1]):
                if digest != source_digest(kernel):
                    raise RuntimeError(
                        "hf_cws has changed on disk since this program imported it; restart the program."
                    )
                compiled[kernel] = [bytes.fromhex(code) for code in codes]
    return compiled


def compile_ahead(targets: Sequence[Target], folder: Path) -> None:
    """Fill `folder` with every kernel for each target. Targets of the same lanes share Numba's part of the work."""
    for lanes in {target.lanes for target in targets}:
        alike = [target for target in targets if target.lanes == lanes]
        missing = [
            name for name in entry_points() if not all(kernel_cache.read(each, name, [folder]) for each in alike)
        ]
        for name, codes in compile_kernels(missing, alike).items():
            for target, code in zip(alike, codes, strict=True):
                kernel_cache.write(target, name, code, folder)


def _serve(request: str) -> None:
    gc.disable()
    sys.modules["scipy"] = None  # type: ignore[assignment]  # Numba would load it, for BLAS.
    kernels, fields = json.loads(request)
    targets = [Target(*each) for each in fields]
    if unknown := set(kernels).difference(entry_points()):
        sys.exit(f"{unknown.pop()} is not an entry point, so `hf-cws compile` would leave it out.")

    from . import machine_code

    machine_code.LANES = targets[0].lanes  # The kernels read it as they are imported.
    from .kernels.compiling import keep_llvm_from_branching, object_codes, stop_numba_at_llvm

    stop_numba_at_llvm()
    keep_llvm_from_branching()
    rows = [(name, source_digest(name), [code.hex() for code in object_codes(name, targets)]) for name in kernels]
    print(f"\n{json.dumps(rows)}", flush=True)
    os._exit(0)  # Freeing Numba's objects one by one takes long.


if __name__ == "__main__":
    _serve(sys.argv[1])
