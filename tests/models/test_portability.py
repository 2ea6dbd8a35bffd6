"""Checkpoints and imports on other people's machines."""

import json
import os
import shutil
import sys
from importlib.resources import files

import pytest
import torch
import yaml
from helpers import ROOT, plain_texts, random_model, run_python, tiny_tokenizer
from stand_in_hub import StandInHub
from torch.utils._python_dispatch import TorchDispatchMode
from transformers import AutoModelForTokenClassification, AutoTokenizer

import hf_cws

FORMAT_1 = ROOT / "tests" / "checkpoints" / "format-1"
KINDS = ["dcn", "joint"]


@pytest.fixture(scope="module")
def tokenizer():
    return tiny_tokenizer()


def save(folder, model, tokenizer):
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes), encoding="utf-8")


def train_and_decode(kind, tokenizer):
    settings = {"exit_margin": 1.0} if kind == "dcn" else {}
    model = random_model(kind, tokenizer, lexicon_size=4, standards=["a", "b"], lexicon_dropout=0.1, **settings)
    batch = tokenizer(
        [["我们", "研究", "生命"], ["看", "书"]], is_split_into_words=True, padding=True, return_tensors="pt"
    )
    batch["standard_ids"] = torch.tensor([0, 1])
    labels = torch.tensor([[-100, 1, -100, -100, -100, 1, 2, -100], [-100, 1, 1, *[-100] * 5]])
    yield
    model.train()(**batch, labels=labels).loss.backward()
    model(**batch, labels=torch.ones_like(labels)).loss.backward()
    yield model.eval()(**batch, output_hidden_states=True, output_attentions=True).logits


class Recorder(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.names = set()

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        self.names.add(operation.name().removeprefix("aten::"))
        return operation(*args, **kwargs or {})


def test_every_operation_has_a_kernel_on_each_backend(tokenizer):
    source = files("torchgen") / "packaged" / "ATen" / "native" / "native_functions.yaml"
    entries = yaml.load(source.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    table = {entry["func"].partition("(")[0]: entry for entry in entries}

    def runs_on(name, backend):
        entry = table[name]
        kernels = ",".join(entry.get("dispatch", ())).replace(" ", "").split(",")
        kernels += ["CUDA"] if "ufunc_inner_loop" in entry else []
        if backend in kernels or any(kernel.startswith("Composite") for kernel in kernels):
            return True
        if "structured_delegate" in entry:
            return runs_on(entry["structured_delegate"], backend)
        return "dispatch" not in entry

    recorder = Recorder()
    for kind in KINDS:
        next(steps := train_and_decode(kind, tokenizer))
        with recorder:
            next(steps)
    assert "index_select" in recorder.names
    assert not runs_on("mkldnn_linear", "MPS")
    lacking = {(name, backend) for name in recorder.names for backend in ("CUDA", "MPS") if not runs_on(name, backend)}
    assert not lacking


@pytest.mark.parametrize("kind", KINDS)
def test_deterministic_algorithms_can_be_required(tokenizer, kind):
    torch.use_deterministic_algorithms(True)
    try:
        assert torch.equal(*(list(train_and_decode(kind, tokenizer))[1] for _ in range(2)))
    finally:
        torch.use_deterministic_algorithms(False)


@pytest.mark.skipif(sys.platform == "win32", reason="needs file modes")
@pytest.mark.parametrize("umask", [0o022, 0o002, 0o077])
def test_saved_files_follow_the_umask(tokenizer, tmp_path, umask):
    before = os.umask(umask)
    try:
        save(tmp_path, random_model("dcn", tokenizer), tokenizer)
    finally:
        os.umask(before)
    assert {path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == {0o666 & ~umask}


@pytest.mark.parametrize(
    ("kind", "changes", "message"),
    [
        ("dcn", {"batch_norm": False}, "batch_norm in config.json"),
        ("dcn", {"num_hidden_layers": 1}, "num_hidden_layers in config.json"),
        ("dcn", {"num_hidden_layers": 3}, "lacks blocks.2"),
        ("dcn", {"standards": ["b"]}, "standards in config.json"),
        ("dcn", {"hidden_size": 8}, "in the shape that config.json asks for"),
        ("joint", {"standards": ["b"]}, "standards in config.json"),
        ("joint", {"attention_window": 0}, "attention_window in config.json"),
        ("joint", {"pos_tags": ["n"]}, "lacks corrections"),
    ],
)
def test_a_configuration_of_other_weights_is_refused(tokenizer, tmp_path, kind, changes, message):
    random_model(kind, tokenizer, standards=["a", "b"]).save_pretrained(tmp_path)
    edit(tmp_path / "config.json", **changes)
    with pytest.raises(ValueError, match=message):
        AutoModelForTokenClassification.from_pretrained(tmp_path)


def test_parts_that_change_no_result_may_be_switched_off():
    model = AutoModelForTokenClassification.from_pretrained(FORMAT_1 / "joint", language_model_weight=0.0)
    assert not hasattr(model, "language_model")


def test_another_vocabulary_of_the_same_size_is_refused(tmp_path):
    own, other = (hf_cws.CharBigramTokenizer.from_corpus([text]) for text in ("甲乙丙", "丙乙甲"))
    save(tmp_path, random_model("dcn", own), other)
    with pytest.raises(ValueError, match="another model's"):
        AutoTokenizer.from_pretrained(tmp_path)


@pytest.mark.parametrize("kind", KINDS)
def test_a_checkpoint_without_a_digest_opens_only_with_its_vocabulary(tmp_path, kind):
    shutil.copytree(FORMAT_1 / kind, tmp_path, dirs_exist_ok=True)
    edit(tmp_path / "config.json", vocab_size=5000, id2label={"0": "LABEL_0"})  # Both could be saved.
    assert AutoTokenizer.from_pretrained(tmp_path)("书")["unigram_ids"][1] > 1
    hf_cws.CharBigramTokenizer.from_corpus(plain_texts(3)).vocabulary.save(tmp_path / "vocabulary.safetensors")
    with pytest.raises(ValueError, match="another model's"):
        AutoTokenizer.from_pretrained(tmp_path)


def test_a_dictionary_left_by_an_earlier_upload_has_no_effect(tmp_path):
    tokenizer = tiny_tokenizer()
    tokenizer.save_pretrained(tmp_path / "later")
    tokenizer.user_words, tokenizer.save_user_words = ["们研"], True
    tokenizer.save_pretrained(tmp_path / "both")
    assert AutoTokenizer.from_pretrained(tmp_path / "both").user_words
    shutil.copytree(tmp_path / "later", tmp_path / "both", dirs_exist_ok=True)
    assert not AutoTokenizer.from_pretrained(tmp_path / "both").user_words


def test_without_the_package_a_tokenizer_is_built_pushed_and_its_dictionary_withdrawn(tokenizer, tmp_path):
    tokenizer.save_pretrained(tmp_path / "saved")
    program = """
import sys
sys.modules["hf_cws"] = None
from huggingface_hub import hf_hub_download
from transformers import AutoTokenizer
tokenizer = AutoTokenizer.from_pretrained("saved", trust_remote_code=True).from_corpus(["台湾"])
assert tokenizer("臺灣")["unigram_ids"] == tokenizer("台湾")["unigram_ids"]
tokenizer.user_words = ["secret"]
for tokenizer.save_user_words in (True, False):
    tokenizer.push_to_hub("me/model")
    print("secret" in open(hf_hub_download("me/model", "user_words.json")).read())
"""
    with StandInHub() as hub:
        try:
            assert run_python("-c", program, env=hub.environment(tmp_path), cwd=tmp_path).split() == ["True", "False"]
        finally:
            hub.shutdown()


@pytest.mark.parametrize("missing", ["torch", "hf_cws.registration"])
def test_transformers_imports_when_registration_cannot_work(missing):
    program = f"import sys; sys.modules[{missing!r}] = None; import hf_cws, transformers; print(transformers.__name__)"
    assert run_python("-c", program).strip() == "transformers"


def test_names_that_need_a_missing_library_say_what_to_install():
    program = """
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "tokenizers"]))
import hf_cws
for name in ("DCNConfig", "DCNForTokenClassification", "CharBigramTokenizer"):
    try:
        getattr(hf_cws, name)
    except ModuleNotFoundError as error:
        print(error)
print(len(hf_cws.sentences("好。好。")))
"""
    *errors, count = run_python("-c", program).splitlines()
    assert ["pip install" in error for error in errors] == [True] * 3
    assert count == "2"
