"""The processors that kernels are built for: this one, and portable stand-ins for whole families."""

import os
from collections.abc import Iterable
from typing import Any, NamedTuple

from llvmlite import binding as llvm

NATIVE = "native"


class Target(NamedTuple):
    name: str
    cpu: str  # In LLVM's terms, as are the features.
    features: str
    lanes: int  # Outputs computed together. Four rows of sums must fit in the registers.

    def machine(self) -> Any:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
            self.cpu, self.features, jit=True
        )

    def can_run(self, other: Target) -> bool:
        return _enabled(other.features) <= _enabled(self.features)


def _enabled(features: str) -> set[str]:
    signs = {flag[1:]: flag[0] for flag in features.split(",") if flag}
    return {feature for feature, sign in signs.items() if sign == "+"}


def _target(name: str, cpu: str, features: str) -> Target:
    return Target(name, cpu, features, 32 if _enabled(features) >= {"avx512f", "avx512bw"} else 16)


# The levels of the x86-64 psABI.
_V2 = "+cx16,+popcnt,+sahf,+sse3,+sse4.1,+sse4.2,+ssse3"
_V3 = _V2 + ",+avx,+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe,+xsave"
_V4 = _V3 + ",+avx512bw,+avx512cd,+avx512dq,+avx512f,+avx512vl"
# Best first. The last runs on every processor of its architecture.
PORTABLE = (
    [
        _target("x86-64-v4-vnni", "x86-64-v4", _V4 + ",+avx512vnni"),
        _target("x86-64-v4", "x86-64-v4", _V4),
        _target("x86-64-v3", "x86-64-v3", _V3),
        _target("x86-64-v2", "x86-64-v2", _V2),
        _target("generic", "generic", ""),
    ]
    if llvm.get_process_triple().startswith("x86_64")
    else [_target("generic", "generic", "")]
)


def this_processor() -> Target:
    """As it is, or as Numba's own two variables describe it."""
    host = llvm.get_host_cpu_name()
    name, changes = os.environ.get("NUMBA_CPU_NAME") or host, os.environ.get("NUMBA_CPU_FEATURES")
    cpu, features = next(((each.cpu, each.features) for each in PORTABLE if each.name == name), (name, ""))
    if name == host or (changes is None and name not in (each.name for each in PORTABLE)):
        features = llvm.get_host_cpu_features().flatten()
    return _target(NATIVE, cpu, ",".join(filter(None, [features, changes])))


def named_targets(names: Iterable[str]) -> list[Target]:
    groups = {NATIVE: [this_processor()], "portable": PORTABLE, **{each.name: [each] for each in PORTABLE}}
    try:
        return list(dict.fromkeys(target for name in names for target in groups[name]))
    except KeyError as error:
        raise ValueError(f"No target {error} on this architecture; choose from {', '.join(groups)}.") from None
