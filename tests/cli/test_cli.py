import gzip
import json
import os
import subprocess
import sys

import pytest
from helpers import PROSE

from hf_cws.cli import main
from hf_cws.models import text_files

COMMAND = [sys.executable, "-m", "hf_cws"]


def test_arguments(run):
    assert run("segment", "研究生命", "--threads", "1", "", "今天\n天气") == "研究 生命\n\n今天 天气\n"
    assert run("tag", "我们喜欢苹果") == "我们/r 喜欢/v 苹果/n\n"
    assert run("tag", "--tagset", "upos", "我们喜欢苹果") == "我们/PRON 喜欢/VERB 苹果/NOUN\n"
    assert run("segment", "--drop-stop-words", "生命的起源。", "了") == "生命 起源\n\n"
    assert run("segment", "--search", "计算机") == "计算 计算机 算机\n"
    tokens = [{"text": "苹果", "start": 1, "end": 3, "pos": "n"}]
    assert json.loads(run("tag", "--format", "jsonl", " 苹果")) == {"text": " 苹果", "tokens": tokens}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "big5", "utf-16"])
def test_files_as_people_save_them(run, encoding, saved):
    file = saved("in.txt", "研究生命\r\n\r\n今天\u3000好\t了\r\n最後".encode(encoding))
    assert (
        run("segment", "-i", file, file, "--encoding", encoding.removesuffix("-sig"))
        == "研究 生命\n\n今天 好 了\n最後\n" * 2
    )


def test_blocks_keep_their_order_across_threads(run, monkeypatch, segmenter, saved):
    monkeypatch.setattr(text_files, "_CHUNK_BYTES", 300)
    output = run("segment", "-i", saved("in.txt", "\n".join(PROSE * 20)), "--threads", "3")
    assert output.splitlines() == [" ".join(words) for words in segmenter.cut_batch(PROSE * 20)]


def test_an_argument_in_a_named_encoding(run):
    assert run("segment", os.fsdecode("研究生命".encode("gb18030")), "--encoding", "gb18030") == "研究 生命\n"


def test_a_model_without_tags_cannot_tag(run, segmenter, monkeypatch):
    monkeypatch.setattr("hf_cws.cli.segment.load_segmenter", lambda _: segmenter)
    monkeypatch.setattr(segmenter._model, "pos_tags", [])
    assert "has no POS tags" in run("tag", status=1)


def test_the_dictionary_has_an_encoding_of_its_own(run, saved):
    command = ["tag", "-i", saved("in.txt", "生命的起源".encode("gb18030")), "--encoding", "gb18030", "--user-words"]
    assert run(*command, saved("new.txt", "生命的起源 3 书名\n")) == "生命的起源/书名\n"
    old = saved("old.txt", "生命的起源 3 nz\n".encode("gb18030"))
    assert run(*command, old, "--user-words-encoding", "gb18030") == "生命的起源/nz\n"
    assert "--user-words-encoding" in run(*command, old, status=1)


@pytest.mark.parametrize("encoding", ["gb18030", "gbk", "big5", "latin-1", "utf-16-le"])
def test_utf8_is_not_read_as_another_encoding(run, saved, monkeypatch, encoding):
    monkeypatch.setattr(text_files, "_CHUNK_BYTES", 8)
    assert "is UTF-8" in run("segment", "-i", saved("in.txt", "a heading\n研究生命"), "--encoding", encoding, status=1)


def test_a_missing_library_is_named(run, saved, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    for name in ("csv_tables", "tables"):
        monkeypatch.delitem(sys.modules, f"hf_cws.streaming.{name}", raising=False)
    assert "pip install pyarrow" in run("segment", "-i", saved("in.csv", "a\n好"), "--column", "a", status=1)
    assert run("tag", "--format", "conllu", "好").startswith("# sent_id")


def test_output_is_whole_or_absent_and_input_is_safe(run, tmp_path, saved):
    bad = saved("bad.txt", "好\n".encode() * 1_000_000 + "坏".encode("gb18030"))
    output = saved("out.txt", "old")
    message = run("segment", "-i", bad, "-o", output, status=1)
    assert "bad.txt" in message
    assert "--encoding" in message
    os.link(output, tmp_path / "link.txt")
    assert "overwrite an input" in run("segment", "-i", output, "-o", tmp_path / "link.txt", status=1)
    assert (output.read_text(), len(list(tmp_path.iterdir()))) == ("old", 3)


def test_a_line_past_the_limit_is_refused(run, saved):
    file = saved("huge.gz", gzip.compress(b"a" * 10_000_000, 1) * 11)
    assert "over 100,000,000 characters" in run("segment", "-i", file, status=1)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["segment", "-i", "absent.txt"], "absent.txt: No such file"),
        (["segment", __file__], "use --input"),
        (["segment", "-i", __file__, "--encoding", "klingon"], "Unknown encoding"),
        (["segment", "好", "-o", "absent/out.txt"], "does not exist"),
        (["segment", "-i", __file__, "--encoding", "hex"], "Unknown encoding"),
        (["segment", "好", "--search", "--format", "conllu"], "every word once"),
        (["tag", "好", "--drop-stop-words", "--format", "conllu"], "every word once"),
        (["segment", "好", "--column", "text"], "reads a table"),
        (["segment", "\udcd1\udcd0\udcbe\udcbf"], "An argument is not utf-8 text"),
        (["evaluate", "absent.txt"], "No corpus at"),
    ],
)
def test_errors(run, args, message):
    assert message in run(*args, status=1)


def test_unknown_option(capsys):
    with pytest.raises(SystemExit):
        main(["segment", "--fast"])
    assert capsys.readouterr().err == "hf-cws segment: unrecognized arguments: --fast; see `hf-cws segment --help`.\n"


def test_a_pipe_is_answered_line_by_line_and_may_close():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "segment"], bufsize=0, **pipes) as process:
        process.stdin.write("研究生命\n".encode())
        assert process.stdout.readline().decode() == "研究 生命\n"
        process.stdout.close()
        process.stdin.write("研究生命\n".encode())
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_closed_pipe_is_a_failure_for_a_command_that_is_no_stream(run, monkeypatch):
    def write_to_a_closed_pipe(args):
        raise BrokenPipeError

    monkeypatch.setattr("hf_cws.cli.train.run", write_to_a_closed_pipe)
    assert "unfinished" in run("train", "fine-tune", "-o", "unused", status=1)


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_progress_bar_on_a_terminal(tmp_path, saved):
    import termios

    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    file = saved("in.txt", "研究生命\n")
    subprocess.run([*COMMAND, "segment", "-i", file, "-o", tmp_path / "out.txt"], stderr=terminal, check=True)
    assert b"100%" in os.read(screen, 4096)


def test_evaluate_a_model_and_predictions(run, saved):
    gold = saved("gold.txt", "我们/r 喜欢/v 苹果/n\n研究/v 生命/n\n")
    assert json.loads(run("evaluate", gold, "--json"))["joint_f1"] == 1
    treebank = saved("treebank.txt", "我们/PN 喜欢/VV 苹果/NN")
    assert json.loads(run("evaluate", treebank, "--json")) == {"precision": 1, "recall": 1, "f1": 1, "crossing_rate": 0}
    predictions = saved("out.txt", "我们/r 喜欢/n 苹果/n\n研究生/n 命/n\n")
    known = saved("known.txt", "我们\n研究\n生命\n")
    lines = run("evaluate", gold, "--predictions", predictions, "--vocabulary", known, "--by-tag").splitlines()
    rows = [line.split() for line in lines]
    assert all(row in rows for row in (["f1", "60.00"], ["oov_recall", "100.00"], ["joint_f1", "40.00"]))
    assert ["n", "25.00", "50.00", "33.33", "2"] in rows
    assert "1 predicted sentences but 2" in run("evaluate", gold, "--predictions", saved("out.txt", "好 人"), status=1)
