import gzip
import json
import os
import subprocess
import sys

import pytest
from helpers import PROSE, awkward_text
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_cws import load_corpus
from hf_cws.cli import main
from hf_cws.models import text_files

COMMAND = [sys.executable, "-m", "hf_cws"]


@pytest.fixture
def run(capfd):
    def run(*args, status=0):
        assert main(list(map(str, args))) == status
        captured = capfd.readouterr()
        if status:
            assert len(captured.err.splitlines()) == 1
        return captured.err if status else captured.out

    return run


def saved(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def test_arguments(run):
    assert run("segment", "研究生命", "--threads", "1", "", "今天\n天气") == "研究 生命\n\n今天 天气\n"
    assert run("tag", "我们喜欢苹果") == "我们/r 喜欢/v 苹果/n\n"
    assert run("segment", "--search", "计算机") == "计算 计算机 算机\n"
    tokens = [{"text": "苹果", "start": 1, "end": 3, "pos": "n"}]
    assert json.loads(run("tag", "--format", "jsonl", " 苹果")) == {"text": " 苹果", "tokens": tokens}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "big5", "utf-16"])
def test_files_as_people_save_them(run, tmp_path, encoding):
    file = saved(tmp_path / "in.txt", "研究生命\r\n\r\n今天\u3000好\t了\r\n最後".encode(encoding))
    assert (
        run("segment", "-i", file, file, "--encoding", encoding.removesuffix("-sig"))
        == "研究 生命\n\n今天 好 了\n最後\n" * 2
    )


@settings(max_examples=60)
@given(
    lines=st.lists(awkward_text.map(lambda text: text.translate(dict.fromkeys([10, 13, 0xFEFF])))),
    size=st.integers(1, 50),
)
def test_one_output_line_for_each_input_line_however_it_is_read(segmenter, tmp_path, monkeypatch, lines, size):
    monkeypatch.setattr(text_files, "_CHUNK_BYTES", size)
    file = saved(tmp_path / "in.txt", "".join(f"{line}\r\n" for line in lines))
    output = b"".join(piece for block in text_files.read_blocks(file) for piece in segmenter._cut_lines(block))
    assert output.decode() == "".join(" ".join(segmenter.cut(line)) + "\n" for line in lines)


def test_blocks_keep_their_order_across_threads(run, tmp_path, monkeypatch, segmenter):
    monkeypatch.setattr(text_files, "_CHUNK_BYTES", 300)
    output = run("segment", "-i", saved(tmp_path / "in.txt", "\n".join(PROSE * 20)), "--threads", "3")
    assert output.splitlines() == [" ".join(words) for words in segmenter.cut_batch(PROSE * 20)]


def test_a_field_of_json_lines(run, tmp_path):
    file = saved(tmp_path / "in.jsonl", '{"n": 1.10, "body": "研究\\n\\ud800"}\n\n{"body": null}\n')
    first, blank, null = run("segment", "-i", file, "--field", "body").splitlines()
    assert first.startswith('{"n": 1.10,')
    assert [token["text"] for token in json.loads(first)["tokens"]] == ["研究", "\ud800"]
    assert (blank, json.loads(null)) == ("", {"body": None, "tokens": None})
    assert "in.jsonl, line 3: no field 'n'" in run(
        "segment", "-i", saved(file, '{"n": "a"}\n\n{}'), "--field", "n", status=1
    )


def test_conllu_output_reads_back(run, tmp_path, tagger):
    run(
        "tag",
        "-i",
        saved(tmp_path / "in.txt", "\n".join(PROSE)),
        "--format",
        "conllu",
        "-o",
        tmp_path / "out.conllu.gz",
    )
    rows = load_corpus(tmp_path / "out.conllu.gz")
    assert list(rows["text"]) == PROSE
    assert [list(zip(row["words"], row["pos"], strict=True)) for row in rows] == tagger.tag_batch(PROSE)


def test_user_words(run, tmp_path):
    words = saved(tmp_path / "words.txt", "究生 3 nz\n".encode("gb18030"))
    assert "究生/nz" in run("tag", "研究生命", "--user-words", words, "--user-words-encoding", "gb18030").split()


def test_output_is_whole_or_absent_and_input_is_safe(run, tmp_path):
    bad = saved(tmp_path / "bad.txt", "好\n".encode() * 1_000_000 + "坏".encode("gb18030"))
    output = saved(tmp_path / "out.txt", "old")
    message = run("segment", "-i", bad, "-o", output, status=1)
    assert "bad.txt" in message
    assert "--encoding" in message
    os.link(output, tmp_path / "link.txt")
    assert "overwrite an input" in run("segment", "-i", output, "-o", tmp_path / "link.txt", status=1)
    assert (output.read_text(), len(list(tmp_path.iterdir()))) == ("old", 3)


def test_a_line_past_the_limit_is_refused(run, tmp_path):
    file = saved(tmp_path / "huge.gz", gzip.compress(b"a" * 10_000_000, 1) * 11)
    assert "over 100,000,000 characters" in run("segment", "-i", file, status=1)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["segment", "-i", "absent.txt"], "absent.txt: No such file"),
        (["segment", __file__], "use --input"),
        (["segment", "-i", __file__, "--encoding", "klingon"], "Unknown encoding"),
        (["segment", "好", "-o", "absent/out.txt"], "does not exist"),
        (["tag", "好", "-m", "dcn-small"], "such as tagger-small"),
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
def test_progress_bar_on_a_terminal(tmp_path):
    import termios

    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    file = saved(tmp_path / "in.txt", "研究生命\n")
    subprocess.run([*COMMAND, "segment", "-i", file, "-o", tmp_path / "out.txt"], stderr=terminal, check=True)
    assert b"100%" in os.read(screen, 4096)


def test_evaluate_a_model_and_predictions(run, tmp_path):
    gold = saved(tmp_path / "gold.txt", "我们/r 喜欢/v 苹果/n\n研究/v 生命/n\n")
    assert json.loads(run("evaluate", gold, "--json")) == {"precision": 1, "recall": 1, "f1": 1}
    predictions = saved(tmp_path / "out.txt", "我们/r 喜欢/n 苹果/n\n研究生/n 命/n\n")
    known = saved(tmp_path / "known.txt", "我们\n研究\n生命\n")
    lines = run("evaluate", gold, "--predictions", predictions, "--vocabulary", known, "--by-tag").splitlines()
    rows = [line.split() for line in lines]
    assert all(row in rows for row in (["f1", "60.00"], ["oov_recall", "100.00"], ["joint_f1", "40.00"]))
    assert ["n", "25.00", "50.00", "33.33", "2"] in rows
    assert "1 predicted sentences but 2" in run("evaluate", gold, "--predictions", saved(predictions, "好"), status=1)
