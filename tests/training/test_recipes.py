import pytest

from hf_cws.cli import main
from hf_cws.records import read_labelling_record, write_labelling_record
from hf_cws.training.recipe import bundled_recipes, load_recipe, parse_overrides


def test_overrides_mean_what_a_trainer_user_expects():
    assert parse_overrides(["a=no", "b=1e-3", "c=false", "d=null"]) == {"a": "no", "b": 0.001, "c": False, "d": None}


@pytest.mark.parametrize("name", bundled_recipes())
def test_bundled_recipes_never_train_or_choose_on_a_test_set(name):
    recipe = load_recipe(name, {"train": ["x"]} if name == "fine-tune" else {})
    assert not any(source.split == "test" or source.parts == ["test"] for source in recipe.train + recipe.dev)
    if name.endswith("small") or name == "teacher":
        assert not any(
            "zhuxian" in source.path or "test" in source.parts for source in recipe.train if source.standard == "pku"
        )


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
    assert load_recipe("fine-tune", {"train": [str(tmp_path / "corpus")]}).standards == ["default"]
