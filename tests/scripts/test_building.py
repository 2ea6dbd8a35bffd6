"""From a row of the experiments, through its run, to a bundled model."""

import runpy
import sys

import pytest
from helpers import PROSE, ROOT, write_corpus

from hf_cws import Segmenter
from hf_cws.records import read_record, read_run


def test_a_row_is_run_once_and_its_model_can_be_bundled(tmp_path, monkeypatch, capsys):
    corpus, test = write_corpus(tmp_path / "corpus.txt", 30), write_corpus(tmp_path / "test.txt", 5, seed=4)
    settings = [f"train=[{{path: '{corpus}', terms: no sale, research_only: true}}]", f"test={test}", "dev=[]"]
    settings += ["unlabelled=[]", "trainer.num_train_epochs=1"]
    folders = [f"--{name}={tmp_path / name}" for name in ("data-dir", "runs", "results")]
    monkeypatch.setattr(sys, "argv", ["reproduce.py", "deep-3", *folders, *(f"--set={text}" for text in settings)])
    for _ in range(2):
        runpy.run_path(str(ROOT / "scripts" / "reproduce.py"), run_name="__main__")
    assert capsys.readouterr().out.count("deep-3: already done") == 1
    run, record = tmp_path / "runs" / "deep-3", read_record(tmp_path / "results" / "deep-3.json")
    assert record == read_run(run)
    assert record["recipe"]["model"]["num_hidden_layers"] == 1

    bundle = runpy.run_path(str(ROOT / "scripts" / "bundle.py"))["bundle"]
    bundle(run, tmp_path / "bundled")
    folder = tmp_path / "bundled" / "deep-3"
    assert Segmenter.from_pretrained(folder).cut_batch(PROSE) == Segmenter.from_pretrained(run).cut_batch(PROSE)
    config = read_record(folder / "config.json")
    assert [row["terms"] for row in config["training_data"]] == ["no sale"]
    assert "auto_map" not in config
    assert not list(folder.glob("*.py"))
    with pytest.raises(SystemExit, match="no finished run"):
        bundle(tmp_path, tmp_path / "bundled")
