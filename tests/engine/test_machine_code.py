"""Compiling, caching and choosing machine code."""

import ast
import io
import json
import math
import os
import platform
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest
from helpers import PROSE, plain_texts, run_python
from llvmlite import binding as llvm

import hf_cws
from hf_cws.cli import main
from hf_cws.engine import compiler, kernel_cache, machine_code, targets
from hf_cws.engine.kernel_sources import entry_points

PACKAGE = Path(hf_cws.__file__).parent
TEXTS = [*PROSE, *plain_texts(30)]
SMALL = "joining.join_columns"
CALL_SMALL = f"from hf_cws.engine.machine_code import *; print(call_kernel({SMALL!r}, 0, 0, 0, 0, 0))"
CUT = f"import hf_cws, json; print(json.dumps(hf_cws.Segmenter.from_pretrained().cut_batch({TEXTS!a})))"
on_x86 = pytest.mark.skipif(platform.machine().lower() not in ("x86_64", "amd64"), reason="needs x86-64")


def test_entry_points_are_the_plain_public_functions_of_integers():
    expected = [
        f"{path.stem}.{node.name}"
        for path in sorted(PACKAGE.glob("engine/kernels/*.py"))
        for node in ast.parse(path.read_bytes()).body
        if isinstance(node, ast.FunctionDef) and not node.decorator_list and not node.name.startswith("_")
        if {ast.unparse(each.annotation) for each in node.args.args} == {"int"}
    ]
    assert entry_points() == expected
    with pytest.raises(RuntimeError, match="not an entry point"):
        compiler.compile_kernels(["tables.send_for"], [machine_code.TARGET])


def test_a_kernel_depends_on_what_it_compiles_and_nothing_else(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "hf_cws", ignore=shutil.ignore_patterns("checkpoints", "__pycache__"))
    code = "from hf_cws.engine.kernel_sources import *; print(*map(source_digest, ['dcn.x', 'tagger.x']))"

    def digests_after(edit, *files):
        for path in (tmp_path / "hf_cws" / file for file in files):
            path.write_text(path.read_text("utf-8") + edit, "utf-8")
        return run_python("-B", "-c", f"import sys; sys.path.insert(0, {str(tmp_path)!r}); {code}").split()

    first = digests_after("")
    assert digests_after("# Edit.\n", "engine/model.py", "engine/layout.py", "models/text_vocabulary.py") == first
    second = digests_after("# Edit.\n", "engine/kernels/tagger.py")
    assert (second[0] == first[0], second[1] == first[1]) == (True, False)
    third = digests_after("WIDTH_STEP *= 2\n", "engine/layout.py")
    assert len({*second, *third, *digests_after("# Edit.\n", "models/text_rules.py")}) == 6


def gamma(number: int) -> int:
    return int(math.gamma(number))


def exponential(number: int) -> int:
    return int(math.exp(number))


def test_a_symbol_of_numbas_fails_the_compile():
    from hf_cws.engine.kernels.compiling import optimised, to_llvm

    assert "exp" in str(optimised(to_llvm(exponential), machine_code.TARGET.machine()))
    with pytest.raises(RuntimeError, match="cannot use numba_gamma"):
        optimised(to_llvm(gamma), machine_code.TARGET.machine())


@pytest.fixture(scope="module")
def generic_build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("build")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_CWS_CACHE", str(folder))
        assert main(["compile", "generic"]) == 0
        patch.setattr(compiler, "_start", None)  # A second run has nothing to do.
        assert main(["compile", "generic"]) == 0
    return folder


@pytest.mark.parametrize("processor", [{}, {"NUMBA_CPU_FEATURES": "-avx512f,-avx2"}, {"NUMBA_CPU_NAME": "generic"}])
def test_a_portable_build_serves_other_processors_with_no_compile(generic_build, processor, bundled, name):
    code = f"""import sys, json
sys.modules["hf_cws.engine.compiler"] = None
import hf_cws
segmenter = hf_cws.Segmenter.from_pretrained({name!r})
print(json.dumps([segmenter.tokenize_batch({TEXTS!a}, mode) for mode in ("default", "search")]))"""
    before = sorted(generic_build.rglob("*"))
    output = run_python("-c", code, env=os.environ | processor | {"HF_CWS_CACHE": str(generic_build)})
    assert output.strip() == json.dumps([bundled.tokenize_batch(TEXTS, mode) for mode in ("default", "search")])
    assert sorted(generic_build.rglob("*")) == before


@on_x86
@pytest.mark.parametrize(
    ("built", "name", "features", "chosen", "lanes"),
    [
        ("portable", "x86-64-v4-vnni", "+amx-tile", "x86-64-v4-vnni", 32),
        ("portable", "x86-64-v4", None, "x86-64-v4", 32),
        ("portable", "x86-64-v4-vnni", "-avx512f", "x86-64-v3", 16),
        ("portable", "x86-64-v3", "-fma", "x86-64-v2", 16),
        ("portable", "generic", None, "generic", 16),
        ("x86-64-v3 generic", "x86-64-v4", None, "x86-64-v3", 16),
        ("x86-64-v4", "x86-64-v3", None, "native", 16),
        ("native portable", "x86-64-v4", None, "native", 32),
    ],
)
def test_the_best_build_that_can_run_is_chosen(built, name, features, chosen, lanes, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_CWS_CACHE", str(tmp_path))
    monkeypatch.setenv("NUMBA_CPU_NAME", name)
    monkeypatch.setenv("NUMBA_CPU_FEATURES", features or "")
    for target in targets.named_targets(built.split()):
        for kernel in entry_points():
            kernel_cache.write(target, kernel, b"code", tmp_path / "kernels")
    best = kernel_cache.best_target()
    assert (best.name, best.lanes) == (chosen, lanes)
    if chosen != "native":
        next(tmp_path.glob(f"kernels/{chosen}-{'?' * 16}/*")).unlink()
        assert kernel_cache.best_target().name != chosen


def test_a_build_in_the_environment_serves_a_user_with_another_home(monkeypatch, tmp_path):
    monkeypatch.delenv("HF_CWS_CACHE")
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "environment"))
    monkeypatch.setattr(compiler, "compile_kernels", lambda names, alike: {name: [b"code"] for name in names})
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "builder"))
    assert main(["compile", "generic"]) == 0
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "server"))
    assert kernel_cache.read(kernel_cache.best_target(), SMALL, kernel_cache.cache_folders()) == b"code"


def test_compile_refuses_in_one_line(monkeypatch, tmp_path, capsys):
    assert main(["compile", "pentium"]) == 1
    (tmp_path / "file").touch()
    monkeypatch.setenv("HF_CWS_CACHE", str(tmp_path / "file"))
    assert main(["compile"]) == 1
    unknown, unwritable = capsys.readouterr().err.splitlines()
    assert "choose from native, portable" in unknown
    assert "set HF_CWS_CACHE" in unwritable


def test_other_lanes_and_no_writable_cache_give_the_same_words(segmenter):
    code = f"""import hf_cws.engine.machine_code as loader
loader.LANES = 48 - loader.LANES
loader.TARGET = loader.TARGET._replace(lanes=loader.LANES)
{CUT}"""
    output = run_python("-c", code, env=os.environ | {"HF_CWS_CACHE": f"{__file__}/cache"})
    assert json.loads(output) == segmenter.cut_batch(TEXTS)


def test_the_kernel_source_reaches_other_processors_instructions():
    """Only compiled, not run."""
    from hf_cws.engine.kernels.compiling import optimised, to_llvm
    from hf_cws.engine.kernels.dcn import decode_dcn

    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    source = to_llvm(decode_dcn)
    for triple, cpu, features, instruction in [
        ("x86_64-linux-gnu", "x86-64-v4", "+avx512vnni", "vpdpwssd"),
        ("aarch64-linux-gnu", "generic", "", "smlal|smull"),
    ]:
        machine = llvm.Target.from_triple(triple).create_target_machine(cpu, features)
        module = optimised(re.sub('target triple = ".*"', f'target triple = "{triple}"', source), machine)
        assert re.search(instruction, machine.emit_assembly(module))


def test_processes_may_fill_the_cache_at_once_and_a_damaged_entry_is_rebuilt(tmp_path):
    run = partial(run_python, "-c", CALL_SMALL, env=os.environ | {"HF_CWS_CACHE": str(tmp_path)})
    with ThreadPoolExecutor(2) as pool:
        assert [job.result() for job in [pool.submit(run) for _ in range(2)]] == ["0\n"] * 2
    (entry,) = tmp_path.glob("kernels/*/*")
    entry.write_bytes(entry.read_bytes()[:200])
    assert run() == "0\n"
    assert entry.stat().st_size > 200


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("executable", [sys.executable, "uwsgi"], ids=["in a child", "embedded"])
def test_a_fork_while_another_thread_compiles(executable, tmp_path):
    code = f"""import os, signal, sys, threading
from hf_cws.engine import machine_code
sys.executable, compiling = {executable!r}, threading.Event()
machine_code._say_why_it_waits = compiling.set
threading.Thread(target=machine_code.kernel_address, args=[{SMALL!r}]).start()
compiling.wait()
if os.fork():
    print(os.wait()[1], "numba" in sys.modules)
else:
    signal.alarm(120)
    {CALL_SMALL}"""
    output = run_python("-c", code, env=os.environ | {"HF_CWS_CACHE": str(tmp_path)})
    assert output.split() == ["0", "0", str(executable == "uwsgi")]


@pytest.mark.parametrize("is_terminal", [True, False])
def test_only_a_terminal_is_told_why_it_waits_and_only_once(is_terminal, monkeypatch):
    monkeypatch.setattr(sys, "stderr", stream := io.StringIO())
    monkeypatch.setattr(stream, "isatty", lambda: is_terminal)
    monkeypatch.setattr(compiler, "compile_kernels", lambda *_: {})
    machine_code._say_why_it_waits.cache_clear()
    for _ in range(2):
        machine_code.prepare_kernels("dcn.not_cached")
    assert stream.getvalue().count("`hf-cws compile`") == is_terminal


def test_sources_that_changed_under_a_running_program_are_not_cached(monkeypatch):
    monkeypatch.setattr(compiler, "source_digest", lambda _: "older")
    with pytest.raises(RuntimeError, match="restart"):
        compiler.compile_kernels([SMALL], [machine_code.TARGET])
