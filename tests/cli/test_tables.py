import csv
import datetime
import decimal
import io

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from hf_cws.models import text_files
from hf_cws.streaming import csv_records, csv_tables, parquet_tables

pytestmark = pytest.mark.usefixtures("loaded")


@pytest.fixture
def added(run, saved, tmp_path):
    def added(name, content, *options):
        run("segment", "-i", saved(name, content), "--column", "text", "-o", tmp_path / "out", *options)
        return (tmp_path / "out").read_bytes().decode()

    return added


@pytest.mark.parametrize(
    ("name", "marked"),
    [
        ("a.csv", 'id,text,n<,tokens>\n007,研究生命,1.10<,研究 生命>\n008,"今天\n天气",NA<,今天 天气>\n,,""<,>\n'),
        ("a.csv", '\ufeff"text","id"<,tokens>\r\n"好,""人""","1"<,"好 , "" 人 """>\r\n\r\n'),
        ("a.csv", "评论表;\n;\nid; text<;tokens>\n1,5;研究生命<;研究 生命>\n"),
        ("a.csv", "text<,tokens>\r研究生命<,研究 生命>\r<,>\r好<,好>\r"),
        ("a.csv", '"a\nb",text<,tokens>\n5" 屏,好<,好>\n'),
        ("a.csv", "id,text<,tokens>\n"),
        ("a.csv", "id,text<,tokens>\n \n"),
        ("a.csv", "ID,TEXT<,tokens>\n  \n1,研究生命<,研究 生命>\n\t\n2,好<,好>\n"),
        ("a.tsv", 'id\ttext<\ttokens>\n1\t"好"他说<\t""" 好 "" 他 说">\n2\t"好, 走<\t""" 好 , 走">\n3\t好<\t好>\n'),
        ("a.tsv", "text<\ttokens>\n好,走<\t好 , 走>\n"),
        ("a.tsv", 'id\ttext<\ttokens>\n1\t"好<\t""" 好">\n2\t走<\t走>\n3\t好"<\t"好 """>\n'),
        ("a.tsv", 'text\tb<\ttokens>\r\n"好\t走"<\t""" 好">\r\n"好\t走"\t1<\t好 走>\r\n'),
        ("a.csv", "a\u2028b,text<,tokens>\n1,好<,好>\n"),
        ("a.txt", "id|text<|tokens>\n1|研究生命<|研究 生命>\n"),
    ],
)
def test_the_rest_of_a_table_keeps_every_byte(added, name, marked):
    given = "".join(part.rpartition(">")[2] for part in marked.split("<"))
    assert added(name, given) == marked.replace("<", "").replace(">", "")


def test_a_legacy_table_with_no_last_newline(added):
    assert added("a.csv", "text\n研究生命".encode("gbk"), "--encoding", "gbk") == "text,tokens\n研究生命,研究 生命\n"


@settings(max_examples=100)
@example(rows=[[""] * 3, [""] * 3, ["0\r\r", "", ""]], separator=",", quoting=csv.QUOTE_MINIMAL, size=1)
@given(
    rows=st.lists(st.lists(st.text('研究生命0,;\t" \r\n', max_size=6), min_size=3, max_size=3), max_size=6),
    separator=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    size=st.integers(1, 40),
)
def test_any_table_reads_back_however_it_is_read(added, segmenter, monkeypatch, rows, separator, quoting, size):
    monkeypatch.setattr(text_files, "_CHUNK_BYTES", size)
    monkeypatch.setattr(csv_tables, "_MOST_HEADER_CHARACTERS", 20)
    csv.writer(file := io.StringIO(), delimiter=separator, quoting=quoting).writerows([["a", "text", "b"], *rows])
    # A TSV is read as unquoted where its lines are whole rows.
    assume(separator != "\t" or not any("\t" in cell and {*"\r\n"} & {*cell} for row in rows for cell in row))
    found = csv.reader(io.StringIO(added("a.csv", file.getvalue()), newline=""), delimiter=separator)
    assert list(found) == [["a", "text", "b", "tokens"], *([*row, " ".join(segmenter.cut(row[1]))] for row in rows)]


@pytest.mark.parametrize(("name", "option"), [("a.csv", "--column"), ("a.tsv", "--column"), ("a.jsonl", "--field")])
def test_records_are_not_cut_as_lines(run, saved, name, option):
    assert f"needs {option}" in run("segment", "-i", saved(name, "text\n好\n"), status=1)


def test_an_outputs_name_chooses_its_format(run, tmp_path):
    for name in ("jsonl", "conllu"):
        run("segment", "研究生命", "-o", path := tmp_path / f"out.{name}")
        assert path.read_bytes().decode() == run("segment", "研究生命", "--format", name)
    assert "would not be csv" in run("segment", "好，走", "-o", tmp_path / "out.csv", status=1)


def test_several_files_share_a_header(run, saved):
    first, second = saved("a.csv", "text\n苹果\n"), saved("b.csv", "text\n我们")
    command = ["tag", "--column", "text", "-i", first]
    assert run(*command, second, "--new-column", "词") == "text,词\n苹果,苹果/n\n我们,我们/r\n"
    assert run(*command, second, "--format", "plain") == "苹果/n\n我们/r\n"
    assert "other columns" in run(*command, saved("c.csv", "id,text\n"), status=1)


@pytest.mark.parametrize(
    ("content", "output", "message"),
    [
        ("id,body\n1,好", "out.csv", "no columns named 'text'; its columns are id, body"),
        ("", "out.csv", "no columns named 'text'"),
        ("text,text\n", "out.csv", "has 2 columns named"),
        ("text,tokens\n", "out.csv", "--new-column"),
        ('id,text\n1,"a\nb"\n\n2,好,走\n', "out.csv", "a.csv, row 4: the header has 2 cells, and this has 3"),
        ('text\n"' + "好\n" * 200_000, "out.csv", "never closed"),
        ("text\n好", "out.parquet", "from Parquet alone"),
        ("text\n好", "out.tsv", "as csv, not tsv"),
        ("text\n好", "out.xlsx", "Cannot write .xlsx"),
    ],
    ids=lambda value: value[:20],
)
def test_tables_that_are_refused(run, saved, tmp_path, monkeypatch, content, output, message):
    monkeypatch.setattr(csv_records, "MAX_TEXT_LENGTH", 1000)
    assert message in run(
        "segment", "-i", saved("a.csv", content), "--column", "text", "-o", tmp_path / output, status=1
    )
    assert not (tmp_path / output).exists()


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.dictionary(pa.int32(), pa.string())])
@pytest.mark.parametrize("count", [0, 5])
def test_parquet_keeps_its_columns_and_nulls(run, tmp_path, monkeypatch, segmenter, tagger, kind, count):
    monkeypatch.setattr(parquet_tables, "_MOST_ROWS", 2)
    texts = ["研究生命", None, "", "我们\n喜欢苹果", None][:count]
    columns = {
        "text": pa.array(texts, pa.string()).cast(kind),
        "id": pa.array(["007", None, "1", "2", "3"][:count], pa.string()),
        "price": pa.array([decimal.Decimal("1.10")] * count, pa.decimal128(5, 2)),
        "day": pa.array([datetime.date(2020, 1, 2)] * count, pa.date32()),
    }
    pq.write_table(table := pa.table(columns, metadata={"origin": "shop"}), source := tmp_path / "in.parquet", 3)
    for command, work in (("segment", segmenter.cut_arrow), ("tag", tagger.tag_arrow)):
        run(command, "-i", source, source, "--column", "text", "-o", tmp_path / "out.parquet")
        found = pq.read_table(tmp_path / "out.parquet")
        assert found.drop_columns("tokens").to_pylist() == table.to_pylist() * 2
        assert (found.schema.types[:-1], found.schema.metadata) == (table.schema.types, table.schema.metadata)
        assert found["tokens"].to_pylist() == work(columns["text"]).to_pylist() * 2


def test_parquet_that_is_refused(run, saved, tmp_path):
    pq.write_table(pa.table({"id": [1], "text": ["研究生命"]}), source := tmp_path / "in.parquet")
    output = ["-o", tmp_path / "out.parquet"]
    assert run("segment", "-i", source, "--column", "text", "--format", "plain") == "研究 生命\n"
    assert "needs --column; its columns are id, text" in run("segment", "-i", source, status=1)
    assert "-o FILE.parquet" in run("segment", "-i", source, "--column", "text", status=1)
    assert "holds int64, not text" in run("segment", "-i", source, "--column", "id", *output, status=1)
    cut_short = saved("cut.parquet", source.read_bytes()[:-9])
    assert "cut.parquet is damaged" in run("segment", "-i", source, cut_short, "--column", "text", *output, status=1)
    assert not output[1].exists()
