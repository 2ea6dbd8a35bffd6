"""Round trips with the real client. It reads its settings at import, so each step is a new process."""

import json
import shutil
import subprocess
import sys

import pytest
from helpers import PROSE, ROOT, run_python, write_corpus
from huggingface_hub import ModelCard
from stand_in_hub import TOKEN, StandInHub

import hf_cws
from hf_cws.cli import main

PIPELINE_WORDS = f"""
import json
from transformers import pipeline

def words(model, **options):
    pipe = pipeline("token-classification", model=model, aggregation_strategy="simple", **options)
    return [[entity["word"] for entity in entities] for entities in pipe({PROSE!r})]
"""
WITHOUT_PACKAGE = """
import sys
sys.modules.update(dict.fromkeys(["hf_cws", "numba", "gensim", "wrapt", "evaluate"]))
"""
# The client would wait for 23 seconds between its retries.
PUSH_WITHOUT_WAITING = "import sys, time; time.sleep = lambda _: None; from hf_cws.cli import main; sys.exit(main())"


@pytest.fixture
def hub():
    with StandInHub() as server:
        yield server
        server.shutdown()


def failure(*args, env):
    result = subprocess.run([sys.executable, "-c", PUSH_WITHOUT_WAITING, "push", *args], env=env, capture_output=True)
    assert result.returncode == 1
    assert b"Traceback" not in result.stderr
    return result.stderr.decode()


def test_same_words_after_a_push_in_all_three_ways(hub, tmp_path, name, bundled):
    environment = hub.environment(tmp_path)
    public = ["--public"] if name == "tagger-small" else []
    run_python(ROOT / "scripts" / "push_to_hub.py", name, "me/model", *public, env=environment)
    assert (hub.commits["me/model"], hub.private["me/model"], len(hub.large_files)) == (1, not public, 2)
    card = ModelCard(hub.files["me/model"]["README.md"].decode())
    assert card.data.model_name == name
    assert 'model_id = "me/model"' in card.text

    expected = bundled.cut_batch(PROSE)
    remote = f"{WITHOUT_PACKAGE}{PIPELINE_WORDS}print(json.dumps(words('me/model', trust_remote_code=True)))"
    assert json.loads(run_python("-c", remote, env=environment, cwd=tmp_path)) == expected
    local = f"""import hf_cws{PIPELINE_WORDS}
segmenter = hf_cws.Segmenter.from_pretrained("me/model", revision="{hub.sha("me/model")}", token="{TOKEN}")
print(json.dumps([words("me/model", token="{TOKEN}"), segmenter.cut_batch({PROSE!r})]))"""
    assert json.loads(run_python("-c", local, env=hub.environment(tmp_path / "new", token=None))) == [expected] * 2


def test_failures_are_clear_and_a_rerun_completes(hub, tmp_path):
    assert "hf auth login" in failure("dcn-small", "me/model", env=hub.environment(tmp_path, token=None))
    assert "refused the push" in failure("dcn-small", "me/model", env=hub.environment(tmp_path, token="hf_other"))
    hub.cut_uploads = True
    assert "run it again" in failure("dcn-small", "me/model", env=hub.environment(tmp_path))
    assert hub.files["me/model"] == {}
    hub.cut_uploads = False
    run_python("-m", "hf_cws", "push", "dcn-small", "me/model", env=hub.environment(tmp_path))
    assert "model.safetensors" in hub.files["me/model"]


def test_dry_run_lists_only_the_model(tmp_path, capsys):
    shutil.copytree(hf_cws.checkpoint_path(), tmp_path, dirs_exist_ok=True)
    for private in ("corpus.txt", "notes.py", "secrets.json", "training_args.bin"):
        (tmp_path / private).write_text("private")
    assert main(["push", str(tmp_path), "me/model", "--dry-run"]) == 0
    listed = {line.split()[-1] for line in capsys.readouterr().out.splitlines()}
    code = {path.name for path in (ROOT / "hf_cws" / "models").glob("*.py")}
    assert "modeling_dcn.py" in listed
    assert listed - code == {
        "LICENSE",
        "README.md",
        "learning_curve.png",
        "config.json",
        "model.safetensors",
        "tokenizer.json",
        "tokenizer_config.json",
        "vocabulary.safetensors",
    }


def test_stock_push_methods_and_the_trainers(hub, tmp_path, segmenter):
    corpus = write_corpus(tmp_path / "corpus.txt")
    code = f"""import hf_cws{PIPELINE_WORDS}
from transformers import AutoModelForTokenClassification, AutoTokenizer
from hf_cws.cli import main
AutoModelForTokenClassification.from_pretrained(hf_cws.checkpoint_path()).push_to_hub("me/stock")
AutoTokenizer.from_pretrained(hf_cws.checkpoint_path(), user_words=["Project Secret"]).push_to_hub("me/stock")
options = ["trainer.num_train_epochs=1", "trainer.push_to_hub=true", "trainer.hub_model_id=me/trained"]
assert main(["train", "fine-tune", "--train", {str(corpus)!r}, "--output", "run", *options]) == 0
assert words("me/trained") == words("run")
print(json.dumps(words("me/stock")))"""
    output = run_python("-c", code, env=hub.environment(tmp_path / "home"), cwd=tmp_path)
    assert json.loads(output.splitlines()[-1]) == segmenter.cut_batch(PROSE)
    assert {"modeling_dcn.py", "tokenization.py"} <= set(hub.files["me/stock"])
    assert not any(b"Project Secret" in content for content in hub.files["me/stock"].values())
    assert hub.private["me/trained"]
    assert b"## Training" in hub.files["me/trained"]["README.md"]
