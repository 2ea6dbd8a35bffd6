import json

import pytest
from helpers import PROSE, awkward_text
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_cws import load_corpus
from hf_cws.models import text_files
from hf_cws.sentence_splitting import sentences
from hf_cws.tokens import as_conllu, to_json

_NO_LINE_ENDS = dict.fromkeys([10, 13, 0xFEFF])
lines = st.lists(
    st.lists(awkward_text | st.sampled_from('"\\\x85\u2028。的'), max_size=3).map(
        lambda parts: "".join(parts).translate(_NO_LINE_ENDS)
    ),
    max_size=5,
)


@settings(max_examples=80)
@given(
    lines=lines,
    size=st.integers(20, 200),
    command=st.sampled_from([["segment"], ["segment", "--search"], ["tag"]]),
    drops=st.booleans(),
)
def test_each_line_gets_the_tokens_of_the_python_call(
    run, saved, loaded, segmenter, tagger, monkeypatch, lines, size, command, drops
):
    monkeypatch.setattr(text_files, "_CHUNK_BYTES", size)
    with_tags, mode = command == ["tag"], "search" if "--search" in command else "default"
    rows = (tagger if with_tags else segmenter).tokenize_batch(lines, mode, drop_stop_words=drops)
    command = [
        *command,
        "-i",
        saved("in.txt", "".join(f"{line}\r\n" for line in lines)),
        *["--drop-stop-words"] * drops,
    ]
    plain = (" ".join(f"{token.text}/{token.pos}" if with_tags else token.text for token in row) for row in rows)
    assert run(*command) == "".join(f"{line}\n" for line in plain)
    objects = [[dict(zip(token._fields[: 3 + with_tags], token, strict=False)) for token in row] for row in rows]
    records = [to_json({"text": line, "tokens": row}) for line, row in zip(lines, objects, strict=True)]
    assert run(*command, "--format", "jsonl").splitlines() == records


@settings(max_examples=60)
@given(lines=lines, size=st.integers(20, 200))
def test_conllu_holds_each_token_once(run, saved, loaded, tagger, monkeypatch, lines, size):
    monkeypatch.setattr(text_files, "_CHUNK_BYTES", size)
    output = run("tag", "-i", saved("in.txt", "\n".join(lines)), "--format", "conllu")
    expected = "".join(as_conllu(line, tagger.tokenize(line), with_tags=True) for line in lines)
    found, wanted = ([row.split("\t")[1:] for row in text.split("\n") if "\t" in row] for text in (output, expected))
    assert found == wanted
    ids = [row for row in output.split("\n") if row.startswith("# sent_id")]
    assert len(set(ids)) == len(ids) == output.count("\n\n")


def test_conllu_has_a_block_for_each_sentence(run):
    assert run("tag", "--format", "conllu", "--tagset", "upos", "", "他来了。 我们走！").splitlines() == [
        "# sent_id = 2-1",
        "# text = 他来了。",
        "1\t他\t_\tPRON\tr\t_\t_\t_\t_\tSpaceAfter=No",
        "2\t来\t_\tVERB\tv\t_\t_\t_\t_\tSpaceAfter=No",
        f"3\t了\t_\tPART\t{run('tag', '他来了。 我们走！').split()[2][-1]}\t_\t_\t_\t_\tSpaceAfter=No",
        "4\t。\t_\tPUNCT\tw\t_\t_\t_\t_\t_",
        "",
        "# sent_id = 2-2",
        "# text = 我们走！",
        "1\t我们\t_\tPRON\tr\t_\t_\t_\t_\tSpaceAfter=No",
        "2\t走\t_\tVERB\tv\t_\t_\t_\t_\tSpaceAfter=No",
        "3\t！\t_\tPUNCT\tw\t_\t_\t_\t_\tSpaceAfter=No",
        "",
    ]


def test_no_sentence_ends_inside_a_user_word(run, saved):
    output = run(
        "segment", "--format", "conllu", "他在看你好！世界这本书", "--user-words", saved("words", "你好！世界")
    )
    assert (output.count("# text"), "\t你好！世界\t_\t_\t_\t" in output) == (1, True)


def test_conllu_reads_back(run, saved, loaded, tmp_path, tagger):
    text, output = "".join(PROSE), tmp_path / "out.conllu.gz"
    run("tag", "-i", saved("in.txt", text), "--format", "conllu", "-o", output)
    rows = load_corpus(output)
    assert list(rows["text"]) == [sentence.text for sentence in sentences(text)] == PROSE
    assert [pair for row in rows for pair in zip(row["words"], row["pos"], strict=True)] == tagger.tag(text)


def test_a_labelled_piece_stays_one_block(segmenter):
    assert as_conllu("好。走吧！", segmenter.tokenize("好。走吧！"), with_tags=False).count("\n\n") == 1


def test_a_field_of_json_lines(run, saved):
    file = saved("in.jsonl", '{"n": 1.10, "body": "研究\\n\\ud800"}\n\n{"body": null}\n')
    first, blank, null = run("segment", "-i", file, "--field", "body").splitlines()
    assert first.startswith('{"n": 1.10,')
    assert [token["text"] for token in json.loads(first)["tokens"]] == ["研究", "\ud800"]
    assert (blank, json.loads(null)) == ("", {"body": None, "tokens": None})
    assert run("segment", "-i", file, "--column", "body", "--format", "plain") == "研究 \\ud800\n\n\n"
    record = json.loads(run("segment", '{"tokens": ""}', "--field", "tokens", "--new-column", "words"))
    assert record == {"tokens": "", "words": []}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{}", "no field 'n'"),
        ('{"n": 1}', "the field 'n' is not"),
        ("n", "not JSON"),
        ('{"n": "", "tokens": 1}', "the record"),
    ],
)
def test_a_bad_record_is_named(run, saved, loaded, line, message):
    file = saved("in.jsonl", f'{{"n": "a"}}\n\n{line}')
    assert f"in.jsonl, line 3: {message}" in run("segment", "-i", file, "--field", "n", status=1)
