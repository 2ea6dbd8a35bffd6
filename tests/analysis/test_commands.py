import json

import pytest
from test_keywords import ARTICLE
from test_new_words import STORY

from hf_cws.analysis.keywords import keywords
from hf_cws.cli import main


def test_keywords_gives_a_line_for_each_line_or_one_for_all(segmenter, tmp_path, capsys):
    (path := tmp_path / "article.txt").write_text(ARTICLE.replace("\n", "\n\n"), encoding="gb18030")
    reading = ["keywords", "-i", str(path), "--encoding", "gb18030", "--top", "3"]
    assert main(reading) == 0
    title, body = ("\t".join(dict(keywords(segmenter, line, 3))) for line in ARTICLE.splitlines())
    assert capsys.readouterr().out == f"{title}\n\n{body}\n"
    assert main([*reading, "--whole", "--format", "jsonl"]) == 0
    found = json.loads(capsys.readouterr().out)["keywords"]
    expected = keywords(segmenter, ARTICLE.replace("\n", "\n\n"), 3)
    assert found == [{"phrase": phrase, "weight": round(weight, 4)} for phrase, weight in expected]


def test_keywords_reads_stop_words_and_names_their_encoding_option(tmp_path, capsys):
    (path := tmp_path / "stop.txt").write_text("火山\r\n", encoding="gb18030")
    arguments = ["keywords", "火山和冰川", "--stop-words", str(path)]
    assert main(arguments) == 1
    assert "--stop-words-encoding" in capsys.readouterr().err
    assert main([*arguments, "--stop-words-encoding", "gb18030"]) == 0
    assert capsys.readouterr().out == "冰川\n"
    assert main([*arguments, "-o", str(path), "--stop-words-encoding", "gb18030"]) == 1
    assert path.read_bytes().decode("gb18030").strip() == "火山"


@pytest.mark.parametrize(
    "content", ["客流预测\npython\n", "客流预测,python,的", '"客流预测",\npython,', "的 客流预测、python"]
)
def test_a_stop_word_may_be_a_phrase_in_any_case(tmp_path, capsys, content):
    (path := tmp_path / "stop.txt").write_text(content, encoding="utf-8")
    assert main(["keywords", "客流预测，Python，冰川", "--stop-words", str(path)]) == 0
    assert capsys.readouterr().out == "冰川\n"


def test_an_output_holds_what_its_name_says(tmp_path):
    assert main(["keywords", "冰川", "-o", str(path := tmp_path / "out.jsonl")]) == 0
    assert json.loads(path.read_bytes())["keywords"][0]["phrase"] == "冰川"
    assert main(["find-words", *STORY, "-o", str(path := tmp_path / "out.csv")]) == 0
    assert "岚墨渊,9" in path.read_text(encoding="utf-8").splitlines()
    for command, name in (("keywords", "a.csv"), ("keywords", "a.parquet"), ("find-words", "a.jsonl")):
        assert main([command, "冰川", "-o", str(tmp_path / name)]) == 1


def test_found_words_load_as_a_dictionary(tmp_path, capsys):
    corpus, words = tmp_path / "story.txt", tmp_path / "words.txt"
    corpus.write_text("\n".join(STORY), encoding="utf-8")
    assert main(["find-words", "-i", str(corpus), "-o", str(words)]) == 0
    assert words.read_text(encoding="utf-8") == "岚墨渊 9\n霜翎鸢 8\n"
    assert main(["segment", "--user-words", str(words), "这时霜翎鸢笑了"]) == 0
    assert "霜翎鸢" in capsys.readouterr().out.split()
