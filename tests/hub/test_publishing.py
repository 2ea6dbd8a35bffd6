"""What a push leaves on the Hub, and what a download takes from it. One client process serves every test."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT, write_corpus
from huggingface_hub import ModelCard
from stand_in_hub import StandInHub

from hf_cws.hub.cards import render_card
from hf_cws.hub.terms import WARNING, store_credits
from hf_cws.locating import BUNDLED
from hf_cws.records import read_record

RESEARCH = {"use": "training data", "title": "A corpus", "credit": "", "terms": "no sale", "research_only": True}
CLIENT = """
import contextlib, json, sys
from transformers import AutoModelForTokenClassification, AutoTokenizer
from hf_cws import Segmenter
from hf_cws.cli import main
from hf_cws.hub.publishing import push
from hf_cws.locating import locate
for line in sys.stdin:
    try:
        with contextlib.redirect_stdout(sys.stderr):
            exec(json.loads(line))
        print(json.dumps(""), flush=True)
    except Exception as error:
        print(json.dumps(f"{type(error).__name__}: {error}"), flush=True)
"""
TEACHER = """
from transformers import BertConfig, BertForTokenClassification, BertTokenizer
sizes = dict(vocab_size=6, hidden_size=4, num_hidden_layers=1, num_attention_heads=1, intermediate_size=4)
config = BertConfig(**sizes, id2label=dict(enumerate(["pku:B", "pku:M", "pku:E", "pku:S"])), window=16)
BertForTokenClassification(config).save_pretrained({folder!r})
tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "好"]
BertTokenizer(dict(zip(tokens, range(6)))).save_pretrained({folder!r})
"""


@pytest.fixture(scope="module")
def hub():
    with StandInHub() as server:
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def error_of(hub, tmp_path_factory):
    """Runs code in a process whose Hub is the stand-in, and returns its error, or ""."""
    options = {"env": hub.environment(tmp_path_factory.mktemp("home")), "encoding": "utf-8"}
    with subprocess.Popen([sys.executable, "-c", CLIENT], stdin=-1, stdout=-1, **options) as client:

        def run(code):
            print(json.dumps(code), file=client.stdin, flush=True)
            return json.loads(client.stdout.readline())

        yield run


@pytest.fixture
def run(error_of):
    def run(code):
        assert error_of(code) == ""

    return run


@pytest.fixture
def model(tmp_path):
    return str(shutil.copytree(ROOT / "tests" / "checkpoints" / "format-1" / "dcn", tmp_path / "model"))


def write(folder, name, text):
    Path(folder, name).write_text(text, encoding="utf-8")


def stock_push(folder, repository):
    classes = ("AutoModelForTokenClassification", "AutoTokenizer")
    return "\n".join(f"{name}.from_pretrained({folder!r}).push_to_hub({repository!r})" for name in classes)


def assert_research_only(card):
    card = ModelCard(card)
    assert (card.data.license, card.data.license_name, card.data.license_link) == ("other", "research-only", "LICENSE")
    assert WARNING in card.text


@pytest.mark.parametrize("way", ["ours", "stock", "card-alone"])
def test_terms_survive_a_push_and_fine_tuning(hub, run, model, tmp_path, way):
    parent, corpus, output = f"me/parent-{way}", str(write_corpus(tmp_path / "mine.txt", 40)), tmp_path / "run"
    if way == "ours":  # A folder as 0.1.0 saved it, with the terms in its record.
        write(model, "results.json", json.dumps({"data": [RESEARCH]}))
        run(f"push({model!r}, {parent!r})")
        assert b"A corpus: no sale" in hub.files[parent]["LICENSE"]
    elif way == "stock":
        store_credits(Path(model), [RESEARCH])
        run(stock_push(model, parent))
    else:  # A repository as 0.1.0 pushed it.
        hub.create(parent, {path.name: path.read_bytes() for path in Path(model).iterdir()})
        hub.files[parent]["README.md"] = b"---\nlicense: other\nlicense_name: research-only\n---\n"
    child = f"me/child-{way}"
    options = [f"init_from={parent}", "trainer.num_train_epochs=1"]
    run(f"assert main(['train', 'fine-tune', '--train', {corpus!r}, '--output', {str(output)!r}, *{options}]) == 0")
    assert_research_only((output / "README.md").read_text(encoding="utf-8"))
    run(stock_push(str(output), child))
    credits = json.loads(hub.files[child]["config.json"])["training_data"]
    assert [entry["research_only"] for entry in credits] == [True]  # Nothing of mine.txt.
    assert credits[0]["terms"] == ("research only" if way == "card-alone" else "no sale")


@pytest.mark.parametrize("card", [None, "# Mine\n", "---\ntags: [generated_from_trainer]\n---\n# Mine\n"])
def test_a_card_without_a_licence_gets_the_terms(hub, run, model, card):
    store_credits(Path(model), [RESEARCH])
    if card:
        write(model, "README.md", card)
    run(f"push({model!r}, 'me/terms')")
    pushed = hub.files["me/terms"]["README.md"].decode()
    assert_research_only(pushed)
    assert ("# Mine" if card else "| A corpus | training data | not stated | no sale |") in pushed


def test_a_push_does_not_vouch_for_a_model_without_a_record(hub, run, model):
    run(f"push({model!r}, 'me/unrecorded')")
    assert "training_data" not in json.loads(hub.files["me/unrecorded"]["config.json"])


def test_a_run_pushes_to_its_branch_alone(hub, run, model, tmp_path):
    hub.create("me/run", {"config.json": b"main's"})
    options = [f"init_from={model}", "trainer.num_train_epochs=1", "trainer.push_to_hub=true"]
    options += ["trainer.hub_model_id=me/run", "trainer.hub_revision=trial"]
    places = ["--train", str(write_corpus(tmp_path / "mine.txt", 40)), "--output", str(tmp_path / "run")]
    run(f"assert main(['train', 'fine-tune', *{places}, *{options}]) == 0")
    assert hub.files["me/run"] == {"config.json": b"main's"}
    assert b"## Training" in hub.branches["me/run"]["trial"]["README.md"]


def test_a_second_push_deletes_what_was_ours_and_nothing_else(hub, run, model):
    write(model, "user_words.json", json.dumps({"entries": {"命的起": 1}, "tags": {}}))
    write(model, "results.json", json.dumps({"data": [RESEARCH]}))
    write(model, "README.md", "![Dev scores during training](learning_curve.png)")
    write(model, "learning_curve.png", "a picture")
    run(f"push({model!r}, 'me/twice')\nassert '命的起' in Segmenter.from_pretrained('me/twice').cut('生命的起源')")
    files = hub.files["me/twice"]
    first = set(files)
    files["modeling_dcn.py"] += b"from .renamed_since import a\n"
    own = {"handler.py": b"from .modeling import b", "layers.py": b"", "notes.json": b"{}", "old/user_words.json": b""}
    files |= own | {"renamed_since.py": b""}
    for name in ("user_words.json", "results.json", "README.md", "learning_curve.png"):
        Path(model, name).unlink()
    run(f"push({model!r}, 'me/twice')\nassert '命的起' not in Segmenter.from_pretrained('me/twice').cut('生命的起源')")
    assert set(files) == first - {"user_words.json", "LICENSE", "learning_curve.png"} | set(own)


def test_the_owners_files_stay_even_under_our_names(hub, run, model):
    own = {"LICENSE": b"My own terms", "learning_curve.png": b"mine"}
    hub.create("me/owned", own)
    run(f"push({model!r}, 'me/owned')")
    store_credits(Path(model), [RESEARCH])
    run(f"push({model!r}, 'me/owned')")
    assert own.items() <= hub.files["me/owned"].items()


def test_a_revision_leaves_main_alone(hub, run, model):
    hub.create("me/branches", {"config.json": b"main's"})
    for _ in range(2):
        run(f"assert main(['push', {model!r}, 'me/branches', '--revision', 'try/1']) == 0")
    assert hub.files["me/branches"] == {"config.json": b"main's"}
    assert "model.safetensors" in hub.branches["me/branches"]["try/1"]


def test_a_teacher_is_pushed_and_found_as_a_teacher_only(hub, run, error_of, tmp_path):
    run(TEACHER.format(folder=str(tmp_path)))
    write(tmp_path, "corpus.txt", "private")
    write(tmp_path, "results.json", json.dumps({"data": [RESEARCH]}))
    run(f"push({str(tmp_path)!r}, 'me/teacher')")
    assert not {"corpus.txt", "results.json"} & set(hub.files["me/teacher"])
    assert_research_only(hub.files["me/teacher"]["README.md"].decode())
    assert "not an hf_cws model" in error_of("Segmenter.from_pretrained('me/teacher')")
    assert ("me/teacher", "model.safetensors") not in hub.downloads
    run("""from hf_cws.training.distillation.teacher import Teacher
assert Teacher.from_pretrained(str(locate('me/teacher', teacher=True))).standards == ['pku']""")


@pytest.mark.parametrize(
    ("name", "config", "teacher", "message"),
    [
        ("bert", b'{"model_type": "bert"}', False, "not an hf_cws model"),
        ("no-config", None, False, "not an hf_cws model"),
        ("list", b"[1]", False, "not an hf_cws model"),
        ("newer", b'{"model_type": "hf_cws_dcn", "format_version": 99}', False, "upgrade hf_cws"),
        ("entities", b'{"model_type": "bert", "id2label": {"0": "O"}}', True, "not a teacher"),
    ],
)
def test_a_wrong_id_is_refused_before_its_weights(hub, error_of, name, config, teacher, message):
    hub.create(f"them/{name}", {"model.safetensors": b"large"} | ({"config.json": config} if config else {}))
    assert message in error_of(f"locate('them/{name}', teacher={teacher})")
    assert (f"them/{name}", "model.safetensors") not in hub.downloads


def test_a_fetched_model_opens_offline(run, model):
    run(f"""from unittest.mock import patch
push({model!r}, 'me/cached')
folder = locate('me/cached')
with patch('huggingface_hub.constants.HF_HUB_OFFLINE', True):
    assert locate('me/cached') == folder""")


@pytest.mark.parametrize(
    ("metadata", "message"),
    [("license: ours-alone", "refused the card"), ("license: other", "put your licence"), ("a: [", "malformed")],
)
def test_a_refused_card_leaves_no_repository(hub, error_of, model, metadata, message):
    write(model, "README.md", f"---\n{metadata}\n---\n")
    assert message in error_of(f"push({model!r}, 'me/refused')")
    assert "me/refused" not in hub.files


def test_a_users_own_licence_is_sent(hub, run, model):
    write(model, "README.md", "---\nlicense: other\n---\n")
    write(model, "LICENSE", "My own terms")
    write(model, "results.json", '{"data": ["a file of my own"]}')
    run(f"push({model!r}, 'me/licensed')")
    assert hub.files["me/licensed"]["LICENSE"] == b"My own terms"


def test_a_card_saved_by_the_first_release_is_mended(hub, run, model):
    card = render_card(read_record(BUNDLED / "dcn-small" / "results.json"))
    write(model, "README.md", card.replace("license_link: LICENSE\n", "").replace("type: pku-test", "type: sighan:pku"))
    run(f"push({model!r}, 'me/mended')")
    assert b"type: sighan-pku" in hub.files["me/mended"]["README.md"]
    assert "LICENSE" in hub.files["me/mended"]
