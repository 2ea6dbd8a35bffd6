import os
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest
import torch
from filelock import FileLock
from helpers import write_corpus
from safetensors.torch import load_file
from stand_in_hub import StandInHub
from training_helpers import QUICK, SMALL, refusal, train

from hf_cws.cli import main
from hf_cws.training.trainer import SegmentationTrainer


def test_the_best_epoch_is_kept(tmp_path, corpus, monkeypatch):
    scores = iter([50, 90, 60, 70, 50, 90])
    monkeypatch.setattr("hf_cws.training.run._dev_metrics", lambda *_: dict.fromkeys(["dev", "f1"], next(scores)))
    train("dcn-paper", tmp_path / "four", "--train", corpus, *SMALL)
    train("dcn-paper", tmp_path / "two", "--train", corpus, *SMALL, "trainer.num_train_epochs=2")
    torch.testing.assert_close(*(load_file(tmp_path / run / "model.safetensors") for run in ("four", "two")))


def test_a_resumed_run_equals_an_unbroken_one(tmp_path, corpus, monkeypatch, capsys):
    options = ["--train", str(corpus), *SMALL, "trainer.load_best_model_at_end=false"]
    train("dcn-paper", tmp_path / "whole", *options)
    step = SegmentationTrainer.training_step

    def interrupt(trainer, *args):
        if trainer.state.epoch > 2.5:
            raise KeyboardInterrupt
        return step(trainer, *args)

    with monkeypatch.context() as patch:
        patch.setattr(SegmentationTrainer, "training_step", interrupt)
        assert main(["train", "dcn-paper", "--output", str(tmp_path / "broken"), *options]) == 130
    assert main(["train", "dcn-paper", "--output", str(tmp_path / "broken"), *options]) == 1
    assert "--resume" in capsys.readouterr().err
    train("dcn-paper", tmp_path / "broken", *options, "--resume")
    weights = [load_file(tmp_path / run / "model.safetensors") for run in ("whole", "broken")]
    torch.testing.assert_close(*weights, atol=0, rtol=0)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_of_epochs_with_equal_scores_the_last_is_kept(tmp_path, corpus, monkeypatch):
    monkeypatch.setattr("hf_cws.training.run._dev_metrics", lambda *_: {"dev": 100.0, "f1": 100.0})
    train("dcn-paper", tmp_path / "run", "--train", corpus, *QUICK, "trainer.num_train_epochs=2")
    (last,) = (tmp_path / "run").glob("checkpoints/checkpoint-*")
    assert last.name == "checkpoint-48"
    torch.testing.assert_close(load_file(tmp_path / "run" / "model.safetensors"), load_file(last / "model.safetensors"))


@pytest.mark.parametrize("resume", [[], ["--resume"]])
@pytest.mark.parametrize(
    "file",
    ["README.md", "user_words.json", "results.json", ".git/HEAD", "checkpoints/checkpoint-9/trainer_state.json"],
)
def test_a_folder_with_other_files_is_refused_untouched(tmp_path, corpus, capsys, file, resume):
    (path := tmp_path / "mine" / file).parent.mkdir(parents=True)
    path.write_text("{}")
    assert "no part of this run" in refusal(capsys, "dcn-paper", tmp_path / "mine", "--train", corpus, *QUICK, *resume)
    assert contents(tmp_path / "mine") == {path: b"{}"}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A folder with a run and its inputs, among them a parent and a lexicon."""
    folder = tmp_path_factory.mktemp("finished")
    corpus = write_corpus(folder / "corpus.txt", 40)
    (folder / "words.txt").write_text("计算机 5 n\n", encoding="utf-8")
    lexicon = ["model.lexicon_size=4", f"vocabulary.lexicon={folder / 'words.txt'}"]
    train("dcn-paper", folder / "parent", "--train", corpus, *QUICK, *lexicon)
    with chdir(folder):
        train("fine-tune", folder / "run", *CHILD)
    return folder


CHILD = ["--train", "corpus.txt", "--init-from", "parent", "vocabulary.lexicon=words.txt", "trainer.num_train_epochs=1"]


@pytest.fixture(params=["finished", "interrupted"])
def run(request, finished, tmp_path, monkeypatch):
    """A copy in another place, which must resume as the original would."""
    monkeypatch.chdir(shutil.copytree(finished, tmp_path / "copy"))
    if request.param == "interrupted":
        for path in filter(Path.is_file, Path("run").iterdir()):
            path.unlink()
    return Path("run")


@pytest.mark.parametrize(
    ("file", "addition", "override", "cause"),
    [
        ("corpus.txt", "新 的 句子\n", [], "training sentences"),
        ("words.txt", "起源\n", [], "vocabulary settings"),
        ("parent/config.json", " ", [], "weights to start from"),
        ("unused.txt", "", ["trainer.learning_rate=0.1"], "trainer settings"),
        ("unused.txt", "", ["model.dropout=0.3"], "model settings"),
        ("dev.txt", "别的 话\n", ["--dev", "dev.txt"], "dev sentences"),
    ],
)
def test_only_a_run_with_the_same_inputs_is_resumed(run, capsys, file, addition, override, cause):
    before = contents(run)
    with Path(file).open("a", encoding="utf-8") as stream:
        stream.write(addition)
    assert f"other {cause}" in refusal(capsys, "fine-tune", run, *CHILD, *override, "--resume")
    assert contents(run) == before


def test_a_moved_run_resumes_with_other_logging(run, finished):
    train("fine-tune", run, *CHILD, "trainer.disable_tqdm=true", "--resume")
    torch.testing.assert_close(*(load_file(folder / "model.safetensors") for folder in (run, finished / "run")))


@pytest.mark.parametrize("run", ["finished"], indirect=True)
def test_a_finished_model_is_never_trained_over(run, capsys, monkeypatch):
    monkeypatch.delattr(SegmentationTrainer, "train_from")
    shutil.rmtree(next(run.glob("checkpoints/checkpoint-*")))
    (run / "README.md").write_text("My own card")
    before = contents(run)
    assert "--resume" not in refusal(capsys, "fine-tune", run, *CHILD)
    train("fine-tune", run, *CHILD, "--resume")
    assert contents(run) == before
    shutil.rmtree(run / "checkpoints")
    assert "no part of this run" in refusal(capsys, "fine-tune", run, *CHILD, "--resume")


@pytest.mark.parametrize("run", ["interrupted"], indirect=True)
def test_a_run_that_saved_nothing_starts_again_unless_it_is_still_going(run, capsys):
    next(run.glob("checkpoints/checkpoint-*/trainer_state.json")).unlink()
    (run / ".DS_Store").touch()
    with FileLock(run / "checkpoints" / "_lock"):
        assert "Another run" in refusal(capsys, "fine-tune", run, *CHILD)
    assert train("fine-tune", run, *CHILD, "trainer.seed=5")["seed"] == 5


@pytest.mark.skipif(os.name != "posix", reason="Windows has no umask.")
@pytest.mark.parametrize("kind", ["half", "teacher"])
def test_saved_files_follow_the_umask(tmp_path, corpus, encoder, kind):
    teacher = ["teacher", f"model.encoder={encoder}"]
    recipe, *options = teacher if kind == "teacher" else ["dcn-paper", *QUICK, "half_precision=true"]
    previous = os.umask(0o027)
    try:
        train(recipe, tmp_path / "run", "--train", write_corpus(corpus, 30), *options)
    finally:
        os.umask(previous)
    assert {path.stat().st_mode & 0o777 for path in contents(tmp_path / "run") if path.name != "_lock"} == {0o640}


def test_a_teacher_outlives_its_reader_and_is_pushed_to_its_branch(tmp_path, corpus, encoder):
    """One process for both, since starting it is the cost."""
    options = [f"model.encoder={encoder}", "trainer.push_to_hub=true", "trainer.hub_model_id=me/teacher"]
    command = ["train", "teacher", "--train", corpus, "-o", tmp_path / "run", *options, "trainer.hub_revision=trial"]
    reader, writer = os.pipe()
    os.close(reader)
    with StandInHub() as hub:
        hub.create("me/teacher", {"README.md": b"Released"})
        environment = hub.environment(tmp_path / "home")
        result = subprocess.run(
            [sys.executable, "-m", "hf_cws", *command], stdout=writer, stderr=writer, env=environment
        )
        hub.shutdown()
    os.close(writer)
    assert result.returncode == 0
    assert hub.files["me/teacher"] == {"README.md": b"Released"}
    assert (
        hub.branches["me/teacher"]["trial"]["model.safetensors"]
        == (tmp_path / "run" / "model.safetensors").read_bytes()
    )
    assert hub.commits["me/teacher"] > 1  # During training too.
