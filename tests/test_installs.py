"""The two distributions declare what the code imports, and a missing library is named in one line."""

import ast
import re
import sys
import tomllib
from importlib import import_module
from pathlib import Path

import pytest
from helpers import ROOT, run_python

import hf_cws
from hf_cws.requirements import FULL_INSTALL, needing_full_install

FULL, LITE = (
    tomllib.loads((ROOT / folder / "pyproject.toml").read_text("utf-8"))["project"] for folder in (".", "lite")
)
_IMPORT_NAMES = {"pyyaml": "yaml"}


def import_names(requirements):
    names = (re.match(r"[\w-]+", requirement)[0] for requirement in requirements)
    return {_IMPORT_NAMES.get(name, name) for name in names}


def test_lite_repeats_the_full_distribution():
    assert set(LITE["dependencies"]) < set(FULL["dependencies"])
    assert LITE["optional-dependencies"].items() <= FULL["optional-dependencies"].items()
    shared = LITE.keys() - {"name", "description", "dependencies", "optional-dependencies"}
    assert {key: LITE[key] for key in shared} == {key: FULL[key] for key in shared | {"scripts", "entry-points"}}
    assert FULL["version"] == hf_cws.__version__


def test_every_library_that_the_package_imports_is_declared():
    nodes = [node for path in Path(ROOT, "hf_cws").rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    imported = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names - {"hf_cws"}
    full = import_names(FULL["dependencies"])
    extras = import_names(each for extra in FULL["optional-dependencies"].values() for each in extra)
    assert imported <= full | extras
    assert full >= FULL_INSTALL
    assert not import_names(LITE["dependencies"]) & FULL_INSTALL


def test_what_lite_promises_needs_only_its_dependencies():
    others = import_names([*FULL["dependencies"], *FULL["optional-dependencies"]["peers"], "pandas", "spacy", "gradio"])
    code = f"""import contextlib, io, sys
sys.modules.update(dict.fromkeys({sorted(others - import_names(LITE["dependencies"]))}))
import hf_cws, hf_cws.cli
from hf_cws import jieba
text = "\\u6211\\u4eec\\u5728\\u7814\\u7a76\\u751f\\u547d\\u7684\\u8d77\\u6e90"
tagger = hf_cws.Segmenter.from_pretrained("tagger-small", user_words=[text[3:7]])
assert all(call(text) for call in (tagger.cut, tagger.tag, tagger.cut_for_search, tagger.keywords, jieba.lcut))
with contextlib.redirect_stderr(sys.stdout):
    for arguments in (["train", "dcn-paper", "--train", "a", "--output", "b"], ["demo"]):
        assert hf_cws.cli.main(arguments) == 1
for name in ("DCNConfig", "load_corpus", "load_metric"):
    try:
        getattr(hf_cws, name)("a")
    except ImportError as error:
        print(error)"""
    lines = run_python("-c", code).splitlines()
    assert len(lines) == 5
    assert all("is not installed" in line and "pip install" in line for line in lines), lines


def test_only_a_missing_optional_library_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    monkeypatch.delitem(sys.modules, "gensim.models", raising=False)
    with pytest.raises(ModuleNotFoundError, match="conda-forge gensim"), needing_full_install():
        import_module("gensim.models")
    monkeypatch.setitem(sys.modules, "gensim", pytest)
    for module in ("gensim.no_such_part", "no_such_library"):
        with pytest.raises(ModuleNotFoundError, match="No module named"), needing_full_install():
            import_module(module)
