import json
import os

import numpy as np
import pytest
import torch
from helpers import WORDS, plain_texts, run_python, tagged_sentences, write_corpus
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file
from transformers import AutoModelForTokenClassification, AutoTokenizer, BertConfig, BertModel, BertTokenizer

from hf_cws import Segmenter, load_corpus
from hf_cws.cli import main
from hf_cws.corpora import Sentence
from hf_cws.evaluation import run_segmenter, score_sentences
from hf_cws.records import read_labelling_record, write_labelling_record
from hf_cws.training.data.batches import Batches
from hf_cws.training.data.sentences import HeldOutText, shorten
from hf_cws.training.data.sources import with_whole_names
from hf_cws.training.distillation.labelling import Labeller
from hf_cws.training.distillation.teacher import Teacher
from hf_cws.training.optimizer import LazyAdamW
from hf_cws.training.recipe import bundled_recipes, load_recipe, parse_overrides
from hf_cws.training.trainer import SegmentationTrainer

SMALL = ["model.unigram_size=16", "model.bigram_size=8", "model.bigram_output_size=8", "model.hidden_size=32"]
SMALL += ["model.num_hidden_layers=2", "trainer.num_train_epochs=4", "trainer.learning_rate=0.01"]
SMALL += ["trainer.per_device_train_batch_size=16", "trainer.disable_tqdm=true"]


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path / "corpus.txt", 400, tagged=True)


@pytest.fixture
def raw(tmp_path):
    (path := tmp_path / "raw.txt").write_text("\n".join(plain_texts(300, seed=5)), encoding="utf-8")
    return path


def train(recipe, output, *args):
    assert main(["train", str(recipe), "--output", str(output), *map(str, args)]) == 0
    return json.loads((output / "results.json").read_bytes())


def unseen_f1(folder, metric="f1", **options):
    """Guessing single characters would score 0.3."""
    gold = [Sentence.from_words(*zip(*row, strict=True)) for row in tagged_sentences(50, seed=9)]
    predicted = run_segmenter(Segmenter.from_pretrained(folder, **options), [row.text for row in gold])
    return score_sentences(predicted, gold)[metric]


def test_dcn_learns_and_writes_its_card(tmp_path, corpus, raw):
    test = write_corpus(tmp_path / "test.txt", 30, seed=3)
    record = train("dcn-paper", tmp_path / "run", "--train", corpus, "--test", test, "--unlabelled", raw, *SMALL)
    assert unseen_f1(tmp_path / "run") > 0.9
    assert [point["epoch"] for point in record["curve"]] == [1, 2, 3, 4]
    assert record["scores"][0]["f1"] > 90
    assert (tmp_path / "run" / "learning_curve.png").read_bytes().startswith(b"\x89PNG")
    for file in ("README.md", "results.json", "config.json", "tokenizer_config.json"):
        assert str(tmp_path) not in (tmp_path / "run" / file).read_text(encoding="utf-8")


def test_mt_dcn_learns_two_standards(tmp_path, corpus):
    characters = tmp_path / "characters.txt"
    characters.write_text("\n".join(map(" ".join, plain_texts(100, seed=2))), encoding="utf-8")
    options = ["--train", f"words={corpus}", "--train", f"characters={characters}", "data.batches_per_corpus=20"]
    record = train("mt-dcn-paper", tmp_path / "run", *options, *SMALL, "vectors.bigrams=null")
    assert len(record["curve"][0]) == 4  # The epoch, a dev score for each standard, and their mean.
    assert Segmenter.from_pretrained(tmp_path / "run").cut("我们研究生命。") == ["我们", "研究", "生命", "。"]
    assert Segmenter.from_pretrained(tmp_path / "run", standard="characters").cut("我们研究") == list("我们研究")


@pytest.mark.parametrize("options", [[], ["model.crf=false", "trainer.bf16=true"]])
def test_joint_tagger_learns_with_every_part(tmp_path, corpus, raw, options):
    train("joint-paper", tmp_path / "run", "--train", corpus, "--unlabelled", raw, *SMALL, "model.topics=4", *options)
    assert unseen_f1(tmp_path / "run", "joint_f1") > 0.9
    weights = load_file(tmp_path / "run" / "model.safetensors")
    torch.testing.assert_close(weights["embedding.topics"].sum(dim=1), torch.ones(len(weights["embedding.topics"])))
    assert weights["log_frequencies"].std() > 0


def test_joint_model_learns_without_tags(tmp_path):
    train("joint-paper", tmp_path / "run", "--train", write_corpus(tmp_path / "plain.txt", 400), *SMALL)
    assert Segmenter.from_pretrained(tmp_path / "run").pos_tags == []
    assert unseen_f1(tmp_path / "run") > 0.9


@pytest.mark.parametrize("kind", ["bilstm", "birnn"])
def test_baselines_learn(tmp_path, corpus, kind):
    record = train(
        "joint-paper",
        tmp_path / "run",
        "--train",
        corpus,
        "--test",
        write_corpus(tmp_path / "test.txt", 20, 7, True),
        *SMALL,
        f"model.type={kind}",
    )
    assert record["scores"][0]["joint_f1"] > 90


def test_vectors_from_a_word2vec_file(tmp_path, corpus):
    (vectors := tmp_path / "vectors.txt").write_text(
        "2 8\n我們 1 2 3 4 5 6 7 8\n很长的词 0 0 0 0 0 0 0 1\n", encoding="utf-8"
    )
    train(
        "dcn-paper",
        tmp_path / "run",
        "--train",
        corpus,
        *SMALL,
        f"vectors.bigrams={vectors}",
        "vectors.equal_lengths=false",
        "trainer.learning_rate=0.0",
    )
    row = AutoTokenizer.from_pretrained(tmp_path / "run")("我们")["bigram_ids"][1]
    vector = load_file(tmp_path / "run" / "model.safetensors")["embedding.bigrams.weight"][row]
    torch.testing.assert_close(vector / vector[0], torch.arange(1.0, 9.0))


def test_a_rare_bigram_starts_with_as_long_a_vector_as_a_frequent_one(tmp_path, corpus):
    (vectors := tmp_path / "vectors.txt").write_text("3 4\n我们 90 0 0 0\n喜欢 0 1 0 0\n问题 0 0 0.01 0\n", "utf-8")
    settings = ["model.bigram_size=4", "trainer.learning_rate=0.0", "trainer.num_train_epochs=1"]
    train("dcn-paper", tmp_path / "run", "--train", corpus, *SMALL, *settings, f"vectors.bigrams={vectors}")
    rows = AutoTokenizer.from_pretrained(tmp_path / "run")("我们喜欢问题", add_special_tokens=False)["bigram_ids"][::2]
    found = load_file(tmp_path / "run" / "model.safetensors")["embedding.bigrams.weight"][rows]
    torch.testing.assert_close(found.norm(dim=1), found[0].norm().expand(3))
    assert found.argmax(dim=1).tolist() == [0, 1, 2]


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


def test_two_processes_under_torchrun(tmp_path, corpus):
    launch = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0"]
    launch += ["--local-addr=127.0.0.1"]
    data = ["--train", f"one={corpus}", "--train", f"two={corpus}", "data.batches_per_corpus=21"]
    command = ["-m", "hf_cws", "train", "mt-dcn-paper", "--output", tmp_path / "run", *data, *SMALL]
    run_python(*launch, *command, env=os.environ | {"GLOO_SOCKET_IFNAME": "lo", "CUDA_VISIBLE_DEVICES": ""})
    assert unseen_f1(tmp_path / "run", standard="two") > 0.9
    curve = json.loads((tmp_path / "run" / "results.json").read_bytes())["curve"]
    assert [point["epoch"] for point in curve] == [1, 2, 3, 4]


def test_fine_tuning_adds_characters_and_a_standard(tmp_path, segmenter):
    (corpus := tmp_path / "mine.txt").write_text(
        "".join(f"{' '.join(w for w, _ in row[:-1])} 𠀤的起源 。\n" for row in tagged_sentences(200)), encoding="utf-8"
    )
    record = train("fine-tune", tmp_path / "run", "--train", f"mine={corpus}")
    tuned = Segmenter.from_pretrained(tmp_path / "run")
    assert (tuned.standard, tuned.standards) == ("mine", [*segmenter.standards, "mine"])
    assert tuned.cut("我们今天看电影𠀤的起源。") == ["我们", "今天", "看", "电影", "𠀤的起源", "。"]
    assert AutoTokenizer.from_pretrained(tmp_path / "run")("𠀤")["unigram_ids"][1] > 1
    assert any(entry["research_only"] for entry in record["data"])


def test_fine_tuning_a_tagger_on_a_new_tag_set(tmp_path, corpus):
    corpus.write_text(corpus.read_text(encoding="utf-8").upper(), encoding="utf-8")
    train("fine-tune", tmp_path / "run", "--train", corpus, "--init-from", "tagger-small", "trainer.num_train_epochs=2")
    assert Segmenter.from_pretrained(tmp_path / "run").tag("我们喜欢苹果") == [
        ("我们", "R"),
        ("喜欢", "V"),
        ("苹果", "N"),
    ]


@pytest.fixture
def encoder(tmp_path):
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted({*"。.", *"".join(map("".join, WORDS.values()))})]
    BertTokenizer({token: index for index, token in enumerate(tokens)}).save_pretrained(tmp_path / "encoder")
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    BertModel(BertConfig(vocab_size=len(tokens), **sizes)).save_pretrained(tmp_path / "encoder")
    weights = load_file(path := tmp_path / "encoder" / "model.safetensors")
    save_file({name.replace("Norm.weight", "Norm.gamma"): tensor for name, tensor in weights.items()}, path)
    return tmp_path / "encoder"


@pytest.mark.parametrize("stop", "。.")
def test_a_teacher_reads_a_full_stop_as_its_corpus_wrote_it(tmp_path, encoder, stop):
    teacher = Teacher.from_encoder({"encoder": str(encoder)}, ["default"], [], 40)
    teacher.encode_sentences({"default": [Sentence.from_words(["我们", stop])]})
    teacher.model.save_pretrained(tmp_path / "teacher")
    teacher.tokenizer.save_pretrained(tmp_path / "teacher")
    loaded = Teacher.from_pretrained(str(tmp_path / "teacher"))
    assert loaded.tokenizer.convert_ids_to_tokens(loaded._token_id("。")) == stop


def test_characters_start_from_an_encoders_embeddings(tmp_path, corpus, encoder):
    stock = AutoTokenizer.from_pretrained(encoder).convert_tokens_to_ids(["问", "题"])
    weights = load_file(encoder / "model.safetensors")
    weights["embeddings.word_embeddings.weight"][stock[0]] = weights["embeddings.word_embeddings.weight"][stock[1]]
    save_file(weights, encoder / "model.safetensors")
    settings = [f"vectors.characters=encoder:{encoder}", "trainer.learning_rate=0.0", "trainer.num_train_epochs=1"]
    record = train("dcn-paper", tmp_path / "run", "--train", corpus, *SMALL, *settings)
    rows = AutoTokenizer.from_pretrained(tmp_path / "run")("问题我", add_special_tokens=False)["unigram_ids"]
    first, same, other = load_file(tmp_path / "run" / "model.safetensors")["embedding.unigrams.weight"][rows]
    assert len(set(rows)) == 3
    assert torch.allclose(first, same, atol=1e-5)
    assert not torch.allclose(first, other, atol=1e-2)
    assert "character vectors" in {entry["use"] for entry in record["data"]}
    assert str(tmp_path) not in json.dumps(record)


def test_distillation_from_teacher_to_student(tmp_path, corpus, raw, encoder, monkeypatch):
    settings = [f"model.encoder={encoder}", "model.frozen_layers=0", "data.novelty=0", *SMALL[-4:]]
    settings += ["trainer.num_train_epochs=12"]
    train("teacher", tmp_path / "teacher", "--train", corpus, *settings)

    trained = load_file(tmp_path / "teacher" / "model.safetensors")
    train("teacher", tmp_path / "teacher", "--train", corpus, *settings, "--resume")
    torch.testing.assert_close(load_file(tmp_path / "teacher" / "model.safetensors"), trained)

    spellings = Teacher.from_pretrained(str(tmp_path / "teacher")).score(["我们喜欢问题", "我們喜歡問題"], "default")
    np.testing.assert_allclose(spellings[0].starts, spellings[1].starts, rtol=1e-4)

    labelled = tmp_path / "labelled.conllu.xz"
    command = ["label", str(raw), "--teacher", str(tmp_path / "teacher"), "--student-weight", "0", "-o", str(labelled)]
    assert main([*command, "--characters", "2500"]) == 0
    gold = dict(zip(plain_texts(300, seed=5), tagged_sentences(300, seed=5), strict=True))
    rows = load_corpus(labelled)
    assert 2500 <= sum(map(len, rows["text"])) < 2520
    assert sum(list(zip(row["words"], row["pos"], strict=True)) == gold[row["text"]] for row in rows) > 0.8 * len(rows)
    monkeypatch.delattr(Labeller, "label")  # A rerun has nothing left to label, even on a copy of the input.
    os.utime(raw, (0, 0))
    assert main([*command, "--characters", "2500"]) == 0

    record = train(
        "dcn-paper",
        tmp_path / "student",
        "--train",
        labelled,
        "--dev",
        write_corpus(tmp_path / "dev.txt", 9, 8),
        *SMALL,
        "trainer.num_train_epochs=8",
    )
    assert unseen_f1(tmp_path / "student") > 0.9
    assert {"model-labelled text", "through the teacher"} <= {entry["use"] for entry in record["data"]}
    assert AutoModelForTokenClassification.from_pretrained(tmp_path / "teacher").config.model_type == "bert"


@given(sizes=st.lists(st.integers(6, 40), min_size=1, max_size=3), processes=st.integers(1, 3), seed=st.integers(0, 9))
def test_corpora_take_turns_with_the_same_number_of_batches(sizes, processes, seed):
    corpus_ids = np.repeat(np.arange(len(sizes)), sizes)
    sampler = Batches(corpus_ids, 16, seed, batches_per_corpus=6, processes=processes)
    batches = list(sampler)
    assert len(batches) == len(sampler)
    assert sorted(row for batch in batches for row in batch) == list(range(sum(sizes)))
    for rank in range(processes):
        turns = [set(corpus_ids[batch]) for batch in batches[rank::processes]]
        assert turns == [{corpus} for corpus in range(len(sizes))] * (6 // processes)


def test_lazy_adam_equals_adam_on_the_rows_in_use():
    tables = [torch.nn.Embedding.from_pretrained(torch.ones(4, 3), freeze=False, sparse=s) for s in (True, False)]
    for table, kind in zip(tables, (LazyAdamW, torch.optim.Adam), strict=True):
        optimizer = kind(table.parameters(), lr=0.1)
        for _ in range(3):
            optimizer.zero_grad()
            (table(torch.tensor([0, 2, 2])) * torch.arange(9).view(3, 3) - 2).square().sum().backward()
            optimizer.step()
    torch.testing.assert_close(tables[0].weight, tables[1].weight)


@given(words=st.lists(st.text("甲乙a", min_size=1, max_size=4) | st.just("，"), min_size=1), limit=st.integers(1, 12))
def test_shortening_keeps_every_word(words, limit):
    pieces = shorten(Sentence(" ".join(words), words, words), limit)
    assert [word for piece in pieces for word in piece.checked().pos] == words
    assert all(len("".join(piece.words)) <= limit or len(piece.words) == 1 for piece in pieces)


def test_overrides_mean_what_a_trainer_user_expects():
    assert parse_overrides(["a=no", "b=1e-3", "c=false", "d=null"]) == {"a": "no", "b": 0.001, "c": False, "d": None}


def test_held_out_sentences_are_dropped_from_training():
    held_out = HeldOutText(["别的话。今天是1号。"])
    rows = [
        Sentence.from_words(["今天", "是", "１号", "。", "明天", "再来"]),
        Sentence.from_words(["今天", "是", "２号"]),
    ]
    assert [row.text for row in held_out.remove_from(rows)] == ["明天再来", "今天是２号"]
    assert [row.text for row in held_out.remove_from(rows, shared_run=3)] == []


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


@pytest.mark.parametrize(
    ("text", "tagged", "expected"),
    [
        ("张小凡说", "张/nr 小凡/nr 说/v", "张小凡 说"),
        ("欧阳修李白", "欧阳/nr 修/nr 李/nr 白/nr", "欧阳修 李白"),
        ("马克思李白", "马克思/nr 李/nr 白/nr", "马克思 李白"),
        ("王 芳", "王/nr 芳/nr", "王 芳"),
    ],
)
def test_joining_names(text, tagged, expected):
    words, tags = map(list, zip(*(token.split("/") for token in tagged.split()), strict=True))
    assert with_whole_names(Sentence(text, words, tags)).checked().words == expected.split()
