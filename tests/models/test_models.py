import pytest
import torch
from helpers import random_model, tiny_tokenizer
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import batch_norm, conv1d, cross_entropy, pad
from transformers import AutoModelForTokenClassification, DataCollatorForTokenClassification, Trainer, TrainingArguments

import hf_cws
from hf_cws.models.network_layers import Linear, Packing
from hf_cws.models.tokenization import FEATURES

TEXT = "我们正在研究自然科学的历史。"


@pytest.fixture(scope="module")
def tokenizer():
    return tiny_tokenizer()


def packed(tokenizer, text):
    encoded = tokenizer(text, add_special_tokens=False, return_tensors="pt")
    inputs = {name: encoded[name][0] for name in FEATURES} | {"heads": torch.zeros(len(text), dtype=torch.long)}
    return inputs, Packing(encoded["attention_mask"] > 0)


def test_defaults_are_the_papers():
    dcn, joint = hf_cws.DCNConfig(), hf_cws.JointTaggerConfig()
    assert (dcn.unigram_size, dcn.bigram_size, dcn.bigram_output_size) == (300, 300, 300)
    assert (dcn.num_hidden_layers, dcn.hidden_size, dcn.kernel_size, dcn.position_dropout) == (8, 600, 3, 0.2)
    assert (joint.unigram_size, joint.num_hidden_layers, joint.dropout, joint.crf) == (64, 5, 0.2, True)
    assert dcn.lexicon_size == joint.lexicon_size == 0


def test_dcn_computes_the_papers_equations(tokenizer):
    model = random_model("dcn", tokenizer)
    inputs, packing = packed(tokenizer, TEXT)

    def convolve(values, layer, taps, padding):
        return conv1d(pad(values, padding), layer.weight.unflatten(1, (taps, -1)).transpose(1, 2), layer.bias)

    bigrams = model.embedding.bigrams(inputs["bigram_ids"]) * (inputs["bigram_ids"] > 0)[:, None]
    bigrams = convolve(bigrams.T[None], model.embedding.bigram_convolution, 2, (1, 0))
    values = torch.cat([model.embedding.unigrams(inputs["unigram_ids"]).T[None], bigrams], dim=1)
    for block in model.blocks:
        values, norm = convolve(values, block.convolution, 3, (1, 1)), block.norm
        values = batch_norm(values, norm.running_mean, norm.running_var, norm.weight, norm.bias).relu()
    expected = model.heads[0].output(model.heads[0].hidden(values[0].T).relu())
    torch.testing.assert_close(model.score(inputs, packing, None)[0], expected)


def test_dcn_repairs_illegal_tags_as_the_paper_does(tokenizer):
    scores = torch.eye(4)[["BMES".index(tag) for tag in "BMBBBSEE"]]
    _, continues = random_model("dcn", tokenizer).decode(scores, torch.zeros(8, dtype=torch.long), torch.zeros(8))
    assert continues.tolist() == [0, 1, 0, 0, 0, 0, 1, 1]


def test_dcn_loss_is_cross_entropy_over_bmes(tokenizer):
    model = random_model("dcn", tokenizer)
    inputs, packing = packed(tokenizer, "计算机 书")
    scores, loss = model.score(inputs, packing, torch.tensor([1, 2, 2, 0, 1]))
    torch.testing.assert_close(loss, cross_entropy(scores[[0, 1, 2, 4]], torch.tensor([0, 1, 2, 3])))


@pytest.mark.parametrize("kind", ["dcn", "joint"])
@pytest.mark.parametrize("side", ["left", "right"])
def test_padding_and_neighbours_change_nothing(tokenizer, kind, side):
    model, texts = random_model(kind, tokenizer, lexicon_size=5), ["书", TEXT, "", "他看 书", "自然科学"]
    batch = tokenizer(texts, padding=True, padding_side=side, return_tensors="pt")
    for text, logits, mask in zip(texts, model(**batch).logits, batch["attention_mask"], strict=True):
        alone = model(**tokenizer(text, return_tensors="pt")).logits[0]
        torch.testing.assert_close(logits[mask > 0], alone, atol=1e-3, rtol=1e-4)


def test_each_standard_has_its_own_head(tokenizer, tmp_path):
    model = random_model("dcn", tokenizer, standards=["one", "two"])
    batch = tokenizer([TEXT, TEXT], return_tensors="pt")
    one, two = model(**batch, standard_ids=torch.tensor([0, 1])).logits
    assert not torch.allclose(one, two)
    model.save_pretrained(tmp_path)
    torch.testing.assert_close(AutoModelForTokenClassification.from_pretrained(tmp_path)(**batch).logits[0], one)
    chosen = AutoModelForTokenClassification.from_pretrained(tmp_path, standard="two")
    torch.testing.assert_close(chosen(**batch).logits[0], two)
    model.train()(**batch, standard="two", labels=torch.ones_like(batch["input_ids"])).loss.backward()
    assert [head.output.weight.grad is not None for head in model.heads] == [False, True]
    with pytest.raises(ValueError, match="choose from: one, two"):
        AutoModelForTokenClassification.from_pretrained(tmp_path, standard="three")


@pytest.mark.parametrize("position", [0, 6, 8, len(TEXT) - 1])
def test_language_model_target_cannot_reach_its_input(tokenizer, position):
    model = random_model("joint", tokenizer, lexicon_size=5)
    hidden = torch.arange(len(TEXT)) == position
    texts = [TEXT[:position] + character + TEXT[position + 1 :] for character in (TEXT[position], "书", "问", "😀")]
    first, *others = (model.encode(*packed(tokenizer, text), hidden) for text in texts)
    assert all(torch.equal(first, other) for other in others)
    assert not torch.equal(*(model.encode(*packed(tokenizer, text)) for text in texts[:2]))


def test_unlabelled_text_trains_the_shared_encoder(tokenizer):
    model = random_model("joint", tokenizer, language_model_rate=0.5, frequency_weight=0.0).train()
    batch = tokenizer(TEXT, return_tensors="pt")
    model(**batch, labels=torch.full_like(batch["input_ids"], -100)).loss.backward()
    assert model.blocks[0].convolution.weight.grad.any()
    assert not model.layer8.weight.grad.any()


def test_frequency_loss_is_a_weighted_squared_error(tokenizer):
    model = random_model("joint", tokenizer, language_model_weight=0.0, frequency_weight=0.5, dropout=0.0)
    inputs, packing = packed(tokenizer, TEXT)
    labels = torch.ones(len(TEXT), dtype=torch.long)
    predicted = model.frequency(model.layer7(model.encode(inputs, packing)).relu())[:, 0]
    error = (predicted - model.log_frequencies[inputs["unigram_ids"]]).square().mean()
    plain = model.score(inputs, packing, labels)[1]
    torch.testing.assert_close(model.train().score(inputs, packing, labels)[1], plain + 0.5 * error)


def test_attention_sees_its_window_and_no_further(tokenizer):
    attention = random_model("joint", tokenizer, attention_window=2).attention
    values = torch.randn(9, 24, requires_grad=True)
    attention(values, Packing(torch.ones(1, 9, dtype=torch.bool)))[4].sum().backward()
    assert values.grad.any(dim=1).tolist() == [False] * 2 + [True] * 5 + [False] * 2


@pytest.mark.parametrize("kind", ["dcn", "joint"])
def test_stock_trainer_and_collator(tokenizer, kind, tmp_path):
    model = random_model(kind, tokenizer)
    rows = [dict(tokenizer("我们看书")) | {"labels": [-100, 1, 2, 1, 1, -100]}]
    rows += [dict(tokenizer("书")) | {"labels": [-100, 1, -100]}]
    args = TrainingArguments(tmp_path, max_steps=20, learning_rate=0.01, use_cpu=True, save_strategy="no")
    trainer = Trainer(model, args, DataCollatorForTokenClassification(tokenizer), rows, rows)
    before = trainer.evaluate()["eval_loss"]
    trainer.train()
    assert trainer.evaluate()["eval_loss"] < before / 2


def test_missing_inputs_are_an_error(tokenizer):
    with pytest.raises(ValueError, match="CharBigramTokenizer"):
        random_model("dcn", tokenizer)(tokenizer(TEXT, return_tensors="pt")["input_ids"])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"kernel_size": 2}, "kernel_size must be odd"),
        ({"pos_tags": ["O"]}, 'No tag may be named "O"'),
        ({"standards": "pku"}, "standards must be a list of strings"),
        ({"standard": "pku"}, "no standard 'pku'"),
        ({"hidden_size": -1}, "hidden_size must be like 256 and not negative"),
        ({"dropout": "high"}, "dropout must be like 0.2"),
        ({"num_hidden_layers": 0}, "cannot be empty or 0"),
        ({"format_version": 9}, "format version 9 .* upgrade hf_cws"),
    ],
)
def test_bad_configuration(settings, message):
    with pytest.raises(ValueError, match=message):
        hf_cws.JointTaggerConfig(**settings)


@given(rows=st.integers(0, 130))
def test_padding_rows_in_half_precision_changes_no_value_or_gradient(rows):
    torch.manual_seed(rows)
    layer, values = Linear(8, 4), torch.randn(rows, 8, requires_grad=True)
    outcomes = []
    for forward in (Linear.forward, torch.nn.Linear.forward):
        with torch.autocast("cpu", torch.bfloat16):
            out = forward(layer, values)
        outcomes.append((out, *torch.autograd.grad(out.sum(), (values, layer.weight, layer.bias))))
    torch.testing.assert_close(*outcomes, atol=0.05, rtol=0.02)


@pytest.mark.parametrize("kind", ["dcn", "joint"])
def test_logits_made_without_gradients_can_be_changed_in_place(tokenizer, kind):
    with torch.no_grad():
        logits = random_model(kind, tokenizer)(**tokenizer(TEXT, return_tensors="pt")).logits
    assert not logits.zero_().any()


def test_labels_of_another_shape_are_refused(tokenizer):
    batch = tokenizer([TEXT, TEXT], return_tensors="pt")
    with pytest.raises(ValueError, match="labels must have the shape"):
        random_model("dcn", tokenizer)(**batch, labels=torch.ones(2, 50, dtype=torch.long))
