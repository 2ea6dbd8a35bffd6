"""What people who know transformers do, beginning with its token-classification guide."""

import copy

import pytest
import torch
from datasets import Dataset
from helpers import PROSE, WORDS, random_model, spans, tagged_sentences, tiny_tokenizer
from transformers import (
    AddedToken,
    AutoModelForTokenClassification,
    AutoTokenizer,
    DataCollatorForTokenClassification,
    Trainer,
    TrainingArguments,
    pipeline,
)

import hf_cws

KINDS = ["dcn", "joint"]
SPLIT = ["我们", "研究", "自然科学", "的", "历史"]


@pytest.fixture(scope="module")
def tokenizer():
    return tiny_tokenizer()


@pytest.fixture(scope="module")
def folders(tokenizer, tmp_path_factory):
    folders = {kind: tmp_path_factory.mktemp(kind) for kind in KINDS}
    for kind, folder in folders.items():
        random_model(kind, tokenizer).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
    return folders


def loss_of(model, batch, labels):
    return model(**batch, labels=torch.tensor([[-100, *row, -100] for row in labels])).loss


@pytest.mark.parametrize("kind", KINDS)
def test_the_token_classification_guide(folders, kind, tmp_path):
    tag_of = (lambda tag: tag) if kind == "joint" else (lambda tag: "WORD")
    names = sorted({f"{prefix}-{tag_of(tag)}" for tag in WORDS for prefix in "BI"} | {"O"})
    sentences = tagged_sentences(160)
    data = Dataset.from_list(
        [{"tokens": [w for w, _ in row], "tags": [names.index(f"B-{tag_of(t)}") for _, t in row]} for row in sentences]
    )
    tokenizer = AutoTokenizer.from_pretrained(folders[kind])

    def align(examples):
        batch = tokenizer(examples["tokens"], truncation=True, is_split_into_words=True)
        batch["labels"] = []
        for row, tags in enumerate(examples["tags"]):
            ids = batch.word_ids(row)
            pairs = zip(ids, [None, *ids], strict=False)
            batch["labels"].append([-100 if word in (None, before) else tags[word] for word, before in pairs])
        return batch

    def accuracy(prediction):
        logits, labels = prediction
        return {"accuracy": (logits.argmax(2) == labels)[labels != -100].mean()}

    data = data.map(align, batched=True)
    labels = {"id2label": dict(enumerate(names)), "label2id": {name: index for index, name in enumerate(names)}}
    model = AutoModelForTokenClassification.from_pretrained(folders[kind], num_labels=len(names), **labels)
    args = TrainingArguments(tmp_path, max_steps=120, learning_rate=0.02, use_cpu=True, save_strategy="no")
    collator = DataCollatorForTokenClassification(tokenizer)
    trainer = Trainer(
        model, args, collator, data, data.select(range(32)), processing_class=tokenizer, compute_metrics=accuracy
    )
    trainer.train()
    assert trainer.evaluate()["eval_accuracy"] > 0.95
    trainer.save_model(tmp_path)
    pipe = pipeline("ner", model=str(tmp_path), aggregation_strategy="first")
    assert pipe.model.config.id2label == labels["id2label"]
    assert pipe.tokenizer.pos_tags == model.config.pos_tags
    texts = ["".join(word for word, _ in row) for row in sentences[:20]]
    found = [[(word["word"], word["entity_group"]) for word in row] for row in pipe(texts)]
    assert sum(ours == [(w, tag_of(t)) for w, t in gold] for ours, gold in zip(found, sentences, strict=False)) >= 18
    assert hf_cws.Segmenter.from_pretrained(tmp_path).cut(texts[0]) == [word for word, _ in found[0]]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("is_split", [True, False])
def test_first_token_labels_are_full_labels(tokenizer, kind, is_split):
    model, words = random_model(kind, tokenizer), [*SPLIT, " ", "书"]
    batch = tokenizer(words if is_split else "".join(words), is_split_into_words=is_split, return_tensors="pt")
    first = [label for word in SPLIT for label in [1] + [-100] * (len(word) - 1)] + [-100, 1]
    full = [label for word in SPLIT for label in [1] + [2] * (len(word) - 1)] + [0, 1]
    assert loss_of(model, batch, [first]) == loss_of(model, batch, [full])


@pytest.mark.parametrize("kind", KINDS)
def test_ignored_spans_and_rows_stay_ignored(tokenizer, kind):
    model, labels = random_model(kind, tokenizer), [1, 2, 1, 2, *[-100] * 4, 1, 1, 2]
    plain = loss_of(model, tokenizer("".join(SPLIT), return_tensors="pt"), [labels])
    assert plain.isfinite()
    for middle in (["自然科学"], ["自", "然科", "学"]):
        words = [*SPLIT[:2], *middle, *SPLIT[3:]]
        batch = tokenizer([words, SPLIT], is_split_into_words=True, return_tensors="pt")
        first = [1, -100, 1, -100, *[-100] * 4, 1, 1, -100]
        torch.testing.assert_close(loss_of(model, batch, [first, [-100] * 11]), plain)


@pytest.mark.parametrize("kind", KINDS)
def test_split_words_are_kept_unless_there_are_labels_to_score(tokenizer, kind):
    model, words = random_model(kind, tokenizer), ["我", "们研", "究自然", "科学的历史"]
    batch = tokenizer(words, is_split_into_words=True, return_tensors="pt")
    assert (model(**batch).logits.argmax(2) % 2).nonzero()[:, 1].tolist() == [1, 2, 4, 7]
    scored = model(**batch, labels=torch.ones_like(batch["input_ids"])).logits
    assert torch.equal(scored, model(**tokenizer("".join(words), return_tensors="pt")).logits)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("label", "message"), [(0, '"O" is for whitespace'), (7, "not 7"), (-1, "not -1")])
def test_labels_that_cannot_be_learnt_are_refused(tokenizer, kind, label, message):
    with pytest.raises(ValueError, match=message):
        loss_of(random_model(kind, tokenizer), tokenizer("看书", return_tensors="pt"), [[1, label]])


@pytest.mark.parametrize(
    "settings",
    [
        {"pos_tags": ["x", "y"]},
        {"pos_tags": ["x", "y", "z"]},
        {"id2label": {0: "B-x", 1: "B-y", 2: "I-x", 3: "I-y"}, "num_labels": 4},
        {"label2id": {"O": 2, "B": 0, "I": 1}},
    ],
)
def test_other_tags_get_a_new_head(tokenizer, folders, settings, tmp_path):
    old, new = (AutoModelForTokenClassification.from_pretrained(folders["joint"], **s) for s in ({}, settings))
    assert torch.equal(old.layer7.weight, new.layer7.weight)
    assert not new.crf.across.any()
    assert set(new.config.label2id) == {"O", *(f"{prefix}-{tag}" for tag in new.config.tags for prefix in "BI")}
    batch = tokenizer("看书", return_tensors="pt")
    assert new(**batch).logits.shape[2] == new.config.num_labels
    new.save_pretrained(tmp_path)
    assert torch.equal(AutoModelForTokenClassification.from_pretrained(tmp_path)(**batch).logits, new(**batch).logits)


def test_the_same_labels_in_another_order_keep_the_head(tokenizer, folders):
    old = AutoModelForTokenClassification.from_pretrained(folders["joint"], num_labels=7)
    id2label = {6 - index: label for index, label in old.config.id2label.items()}
    new = AutoModelForTokenClassification.from_pretrained(folders["joint"], id2label=id2label)
    batch = tokenizer("看 书", return_tensors="pt")
    assert torch.equal(new(**batch).logits, old(**batch).logits.flip(2))
    assert loss_of(new, batch, [[3, 6, 5]]) == loss_of(old, batch, [[3, 0, 1]])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"num_labels": 5}, "num_labels=5 does not fit"),
        ({"id2label": dict(enumerate("BMES"))}, "has 'B'"),
        ({"id2label": {0: "O", 1: "B-n"}}, "lacks 'I-n'"),
        ({"id2label": {0: "B-n", 1: "I-n"}, "pos_tags": ["v"]}, "does not fit the tags"),
    ],
)
def test_other_label_sets_are_refused(folders, settings, message):
    with pytest.raises(ValueError, match=message):
        AutoModelForTokenClassification.from_pretrained(folders["joint"], **settings)


def test_labels_renamed_after_loading_are_refused(tokenizer):
    model = random_model("joint", tokenizer)
    model.config.num_labels = 5
    with pytest.raises(ValueError, match="does not fit the tags"):
        model(**tokenizer("书", return_tensors="pt"))


@pytest.mark.parametrize("strategy", ["first", "max", "average"])
def test_every_aggregation_strategy_gives_the_words(pipe, strategy):
    assert [spans(row) for row in pipe(PROSE, aggregation_strategy=strategy)] == [spans(row) for row in pipe(PROSE)]


@pytest.mark.parametrize("kind", KINDS)
def test_added_tokens_come_out_whole_and_misalign_nothing(tokenizer, kind, tmp_path):
    model, grown, text = random_model(kind, tokenizer), copy.deepcopy(tokenizer), "我们研究 鿕 生命<x>的起源"
    assert grown.add_tokens(["们研", AddedToken("鿕", lstrip=True), "们研"]) == 2
    grown.add_special_tokens({"extra_special_tokens": ["<x>"]})
    model.resize_token_embeddings(len(grown))
    model.save_pretrained(tmp_path)
    grown.save_pretrained(tmp_path)
    pipe = pipeline("ner", model=str(tmp_path), aggregation_strategy="simple")
    for candidate in (grown, pipe.tokenizer):
        assert candidate(text, split_special_tokens=False)["bigram_ids"] == tokenizer(text)["bigram_ids"]
    assert [word["word"] for word in pipe(text)][:2] == ["我", "们研"]
    assert hf_cws.Segmenter.from_pretrained(tmp_path).cut(text)[:2] == ["我", "们研"]


@pytest.mark.parametrize("kind", KINDS)
def test_hidden_states_and_attentions(tokenizer, kind):
    model, batch = random_model(kind, tokenizer), tokenizer(["书", "".join(SPLIT)], padding=True, return_tensors="pt")
    plain = model(**batch, output_hidden_states=False, output_attentions=False)
    assert list(plain) == ["logits"]
    with torch.no_grad():
        output = model(**batch, output_hidden_states=True, output_attentions=True)
    torch.testing.assert_close(output.logits, plain.logits)
    assert [states.shape for states in output.hidden_states] == [(2, 13, model.embedding.size), *[(2, 13, 24)] * 2]
    assert torch.equal(output.hidden_states[0][0, 1, :10], model.embedding.unigrams(batch["unigram_ids"][0, 1]))
    assert len(output.attentions) == (kind == "joint")
    for weights in output.attentions:
        torch.testing.assert_close(weights[:, 0].sum(2), batch["unigram_ids"].bool().float())
        assert weights[1, 0, 2].nonzero()[:, 0].tolist() == [1, 2, 3, 4, 5, 6]
    model.config.output_hidden_states = True
    assert len(model(**batch).hidden_states) == 3
