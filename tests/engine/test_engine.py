"""The compiled engine is held to the torch reference."""

import json
import shutil
from functools import partial
from pathlib import Path

import pytest
import torch
from helpers import PROSE, agreement, plain_texts, random_model, spans, tiny_tokenizer, token_spans
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import load_file, save_file
from transformers import AutoModelForTokenClassification, pipeline

import hf_cws

TEXTS = [*PROSE, *plain_texts(60), "".join(plain_texts(80, seed=1)), "", "书"]
RELEASED = Path(__file__).parents[1] / "checkpoints"


def compiled(model, tokenizer, folder):
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return hf_cws.Segmenter.from_pretrained(folder)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"lexicon_size": 5, "num_hidden_layers": 4, "exit_margin": 0.7},
        {"lexicon_size": 5, "bigram_size": 3, "num_hidden_layers": 3, "exit_margin": 0.7},  # The bundled DCNs' shape.
        {"bigram_size": 0, "num_hidden_layers": 1, "kernel_size": 9},
        {"kernel_size": 1, "hidden_size": 33, "batch_norm": False},
        {"kernel_size": 5, "num_hidden_layers": 3, "standards": ["a", "b"], "standard": "b", "exit_margin": 0.3},
        {"unigram_size": 300, "bigram_size": 300, "hidden_size": 600, "num_hidden_layers": 8},
    ],
)
@torch.no_grad()
def test_any_dcn_differs_only_at_ties(settings, tmp_path):
    tokenizer, text = tiny_tokenizer(), "".join(TEXTS)
    model, inputs = random_model("dcn", tokenizer, **settings), tokenizer(text, return_tensors="pt")
    # Balance the four scores, or a random model would give one answer everywhere.
    head, means = model.heads[-1].output, []
    head.register_forward_hook(lambda _, inputs, scores: means.append(scores.mean(0)))
    model(**inputs)
    head.bias -= means[0]
    starts = torch.zeros(len(text), dtype=torch.bool)
    starts[[token.start for token in compiled(model, tokenizer, tmp_path).tokenize(text)]] = True

    margin, labels = model.config.exit_margin, []
    for nudge in (-0.01, 0.01):
        model.config.exit_margin = margin and margin + nudge
        for tilt in (nudge, -2 * nudge, nudge):
            head.bias[[0, 3]] += tilt
            labels.append(model(**inputs).logits[0, 1:-1].argmax(-1) == 1)
    is_clear = (torch.stack(labels) == labels[0]).all(dim=0)
    assert is_clear.float().mean() > 0.75
    assert 0.2 < starts.float().mean() < 0.9
    assert torch.equal(starts[is_clear], labels[0][is_clear])


@pytest.mark.parametrize(
    "settings",
    [
        {"num_hidden_layers": 5},
        {"lexicon_size": 5, "batch_norm": True, "attention_window": 0, "topics": 0, "hidden_size": 70},
        {"crf": False, "bigram_size": 0, "attention_size": 5, "attention_window": 9},
        {"pos_tags": [], "language_model_weight": 0.0, "frequency_weight": 0.0},
        {"standards": ["a", "b", "c"], "standard": "c"},
        {"pos_tags": [f"t{number}" for number in range(37)], "num_hidden_layers": 1},
    ],
)
def test_any_tagger(settings, tmp_path):
    tokenizer = tiny_tokenizer()
    rows = compiled(random_model("joint", tokenizer, **settings), tokenizer, tmp_path).tokenize_batch(TEXTS)
    pipe = pipeline("token-classification", model=str(tmp_path), aggregation_strategy="simple")
    assert len({len(token.text) for token in rows[-3]}) > 1
    assert (
        agreement(map(spans, pipe(TEXTS, batch_size=16)), map(token_spans, rows)) >= 0.99
    )  # Random weights give many near ties.


@pytest.mark.parametrize(("kind", "layers"), [("joint", 5), ("dcn", 8)])
@torch.no_grad()
def test_rounding_in_a_wide_model_stays_far_below_its_odds(kind, layers, tmp_path):
    tokenizer, text, seen = tiny_tokenizer(), "".join(plain_texts(60)), []
    model = random_model(kind, tokenizer, hidden_size=256, unigram_size=64, bigram_size=64, num_hidden_layers=layers)
    decode = model.decode
    model.decode = lambda scores, *rest: seen.append(model.cut_odds(scores)) or decode(scores, *rest)
    model(**tokenizer(text, return_tensors="pt"))
    odds = torch.from_numpy(compiled(model, tokenizer, tmp_path).cut_odds([text]))
    is_networks = (odds.abs() > 1e-3) & (odds.abs() < 1e3)
    assert is_networks.sum() > 200
    assert (odds - seen[0])[is_networks].std() < 2e-3 * seen[0].std()


@given(
    text=st.lists(
        st.tuples(st.sampled_from([*"哈的一中国人。，0a·龘", "中华", "人民", "北京"]), st.integers(1, 9)), max_size=30
    )
)
@settings(max_examples=10)
def test_unnatural_text_stays_within_the_engines_range(bundled, pipe, text):
    texts = [*PROSE, "".join(unit * count for unit, count in text)]
    ours, theirs = (
        [[span[:2] for span in row] for row in rows]
        for rows in (map(token_spans, bundled.tokenize_batch(texts)), map(spans, pipe(texts, batch_size=9)))
    )
    assert agreement(ours, theirs) >= 0.98


def test_bundled_models_agree_with_the_pipeline(bundled, pipe):
    expected = [token_spans(tokens) for tokens in bundled.tokenize_batch(TEXTS)]
    for batch_size in (1, 7):
        assert agreement([spans(entities) for entities in pipe(TEXTS, batch_size=batch_size)], expected) >= 0.997


def test_a_text_of_100000_characters(bundled, pipe):
    text = ("".join(PROSE + plain_texts(3000)) * 4)[:100_000]
    assert len(text) == 100_000
    assert agreement([spans(pipe(text))], [token_spans(bundled.tokenize(text))]) >= 0.997


@pytest.mark.parametrize("standard", ["msr", "gsd"])
def test_standard_reaches_the_pipeline(standard, segmenter):
    options = {"aggregation_strategy": "simple", "model_kwargs": {"standard": standard}}
    pipe = pipeline("token-classification", model=hf_cws.checkpoint_path(), **options)
    words = hf_cws.Segmenter.from_pretrained(standard=standard).cut_batch(PROSE)
    assert [[entity["word"] for entity in entities] for entities in pipe(PROSE)] == words != segmenter.cut_batch(PROSE)


def test_bfloat16_weights(tmp_path, segmenter):
    shutil.copytree(hf_cws.checkpoint_path(), tmp_path, dirs_exist_ok=True)
    AutoModelForTokenClassification.from_pretrained(tmp_path).to(torch.bfloat16).save_pretrained(tmp_path)
    rounded = hf_cws.Segmenter.from_pretrained(tmp_path)
    assert agreement(*(map(token_spans, each.tokenize_batch(TEXTS)) for each in (rounded, segmenter))) > 0.99


@pytest.mark.parametrize("folder", sorted(RELEASED.glob("*/*/")), ids=lambda path: f"{path.parent.name}-{path.name}")
def test_checkpoints_of_every_released_format_open(folder):
    expected = [tuple(span) for span in json.loads((folder / "expected.json").read_bytes())]
    text = "".join(plain_texts(6))
    own = hf_cws.Segmenter.from_pretrained(folder)
    assert token_spans(own.tokenize(text, tags=bool(own.pos_tags))) == expected
    assert spans(pipeline("token-classification", model=str(folder), aggregation_strategy="simple")(text)) == expected


def truncate(path):
    path.write_bytes(path.read_bytes()[:200])


def edit_config(**changes):
    return lambda path: path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))


def edit_tensors(edit):
    return lambda path: save_file(edit(load_file(path)), path)


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("model.safetensors", truncate, "damaged"),
        ("model.safetensors", Path.unlink, "has no model.safetensors"),
        ("model.safetensors", edit_tensors(lambda t: {k: v for k, v in t.items() if "blocks.1" not in k}), "damaged"),
        ("vocabulary.safetensors", truncate, "damaged"),
        ("vocabulary.safetensors", edit_tensors(lambda t: t | {"unigram_rows": t["unigram_rows"][:9]}), "damaged"),
        ("config.json", truncate, "damaged"),
        ("config.json", edit_config(hidden_size=64), "damaged"),
        ("config.json", edit_config(num_hidden_layers=2), "num_hidden_layers"),
        ("config.json", edit_config(batch_norm=False), "batch_norm"),
        ("config.json", edit_config(standards=["pku"]), "standards"),
        ("vocabulary.safetensors", partial(shutil.copy, RELEASED / "format-1/dcn/vocabulary.safetensors"), "another"),
        ("config.json", edit_config(format_version=3), "upgrade hf_cws"),
        ("config.json", edit_config(model_type="bert"), "not an hf_cws model"),
    ],
)
def test_damaged_checkpoint(tmp_path, file, damage, message):
    shutil.copytree(hf_cws.checkpoint_path(), tmp_path, dirs_exist_ok=True)
    damage(tmp_path / file)
    with pytest.raises((ValueError, OSError), match=message) as error:
        hf_cws.Segmenter.from_pretrained(tmp_path)
    assert "\n" not in str(error.value)
    if message not in ("not an hf_cws model", "upgrade hf_cws"):
        with pytest.raises((ValueError, OSError)):
            pipeline("token-classification", model=str(tmp_path))
