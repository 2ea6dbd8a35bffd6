from functools import cache
from itertools import product

import pytest
from datasets import Dataset
from helpers import run_python, write_corpus

from hf_cws import Segmenter
from hf_cws.cli import main
from hf_cws.records import read_labelling_record, write_labelling_record
from hf_cws.training.papers.experiments import tables
from hf_cws.training.recipe import bundled_recipes, load_recipe, parse_overrides


def test_overrides_mean_what_a_trainer_user_expects():
    assert parse_overrides(["a=no", "b=1e-3", "c=false", "d=null"]) == {"a": "no", "b": 0.001, "c": False, "d": None}


@cache
def numbered_rows(path, name, split, **_):
    """A stand-in for a corpus, in which each row says where it is from."""
    return Dataset.from_dict({"row": [f"{path} {name} {split} {number}" for number in range(60_000)]})


@pytest.fixture
def rows_of(monkeypatch, found={}):  # noqa: B006 (shared between tests, for speed)
    monkeypatch.setattr("hf_cws.corpora.catalogue.load_corpus", numbered_rows)

    def rows(source):
        key = source.model_dump_json(include={"path", "name", "split", "rows", "scheme", "parts"})
        if key not in found:
            found[key] = set(source.dataset().with_format("arrow")[:]["row"].to_pylist())
        return found[key]

    return rows


def leaks(recipe, rows_of):
    pairs = [*product(recipe.train, recipe.dev + recipe.test), *product(recipe.dev, recipe.test)]
    return [(used.id, unseen.id) for used, unseen in pairs if not rows_of(used).isdisjoint(rows_of(unseen))]


@pytest.mark.parametrize("name", sorted(set(bundled_recipes()) - {"fine-tune"}))
def test_bundled_recipes_never_train_or_choose_on_a_test_set(name, rows_of):
    recipe = load_recipe(name)
    assert leaks(recipe, rows_of) == []
    assert not any(source.split == "test" or source.parts == ["test"] for source in recipe.train + recipe.dev)
    if name.endswith("small") or name.startswith("teacher"):
        assert not any(
            "zhuxian" in source.path or "test" in source.parts for source in recipe.train if "pku" in source.standard
        )


def test_every_experiment_tests_on_rows_that_it_never_saw(rows_of):
    for row in (row for rows in tables().values() for row in rows.values()):
        recipe = load_recipe(row["recipe"], *row["overrides"])
        assert recipe.test
        assert leaks(recipe, rows_of) == []


@pytest.mark.parametrize(
    ("trained", "tested"),
    [("pd-train-and-test", "pd-test"), ({"id": "lcmc-train", "rows": [[0, 8891]]}, "lcmc-test")],
)
def test_the_leak_check_sees_shared_rows_under_other_ids(rows_of, trained, tested):
    assert len(leaks(load_recipe("dcn-paper", {"train": [trained], "dev": [], "test": [tested]}), rows_of)) == 1


def test_evaluating_imports_nothing_from_training(tmp_path):
    gold = str(write_corpus(tmp_path / "gold.txt", 3))
    script = f"""import sys; from hf_cws.cli import main
assert main(["evaluate", {gold!r}, "--predictions", {gold!r}]) == 0
print(any(name.startswith("hf_cws.training") for name in sys.modules))"""
    assert run_python("-c", script).split()[-1] == "False"


@pytest.mark.parametrize("name", ["teacher-gsd", "tagger-gsd-gold", "tagger-gsd"])
def test_the_open_tagger_learns_from_open_data_alone(name):
    recipe = load_recipe(name)
    assert not any(source.research_only or source.tag_with for source in recipe.train + recipe.dev + recipe.unlabelled)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("model.hiden_size=3", "did you mean 'hidden_size'"),
        ("trainer.epochs=3", "Unknown trainer option 'epochs'"),
        ("trainer.learning_rate=fast", "learning_rate"),
        ("data.max_length=long", "data.max_length should be a valid integer"),
        ("model.lexicon_size=8", "vocabulary.lexicon"),
        ("vectors.mixout=50", "less than or equal to 1"),
        ("seed", "key=value"),
        ("data=3", "option data should be"),
        ("notes=[1]", "notes.0 should be a valid string"),
        ("vectors.window=3", "Unknown vectors option 'window'"),
        ("test=[{path: a.txt, rows: [0, 5]}]", "data set option rows.0 should be a valid list"),
    ],
)
def test_bad_settings_get_one_line(tmp_path, corpus, capsys, override, message):
    assert main(["train", "dcn-paper", "--train", str(corpus), "--output", str(tmp_path / "run"), override]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


@pytest.mark.parametrize(("labelled_as", "expected"), [("chat", "chat"), ("other", "news")])
def test_model_labelled_text_joins_its_teachers_standard(tmp_path, labelled_as, expected):
    write_labelling_record(path := tmp_path / "labelled.conllu", labelled_as, [{"use": "labelled", "title": "Chat"}])
    sources = [{"path": "a.txt", "standard": "news"}, {"path": "b.txt", "standard": "chat"}, str(path)]
    assert load_recipe("fine-tune", {"train": sources}).train[-1].standard == expected


@pytest.mark.parametrize(
    "content",
    [b"", b"[1]", b'{"a": 1}\n{"a": 2}', b'{"data": 3}', b'{"standard": "pku", "data": ["x"]}', "[“文”]".encode("gbk")],
)
def test_a_users_own_json_beside_a_corpus_is_no_labelling_record(tmp_path, content):
    (tmp_path / "corpus.json").write_bytes(content)
    assert read_labelling_record(tmp_path / "corpus") == {}
    assert load_recipe("fine-tune", {"train": [str(tmp_path / "corpus")]}).standards == [
        Segmenter.from_pretrained().standard
    ]
