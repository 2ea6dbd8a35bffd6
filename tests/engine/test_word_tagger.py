"""DCN's POS head, from the Trainer through the Auto classes to the engine."""

import pytest
import torch
from helpers import PROSE, agreement, plain_texts, random_model, spans, tiny_tokenizer, token_spans, write_corpus
from transformers import AutoModelForTokenClassification, pipeline

from hf_cws import Segmenter
from hf_cws.cli import main
from hf_cws.corpora import Sentence
from hf_cws.training.word_tagging import frequent_words

TEXTS = [*PROSE, *plain_texts(40), "".join(plain_texts(90, seed=1)), "", " ", "书"]
TAGS = ["n", "v", "nx", "w", "r"]


def tagging_pipeline(folder):
    return pipeline(
        "token-classification", str(folder), aggregation_strategy="simple", model_kwargs={"with_tags": True}
    )


@pytest.mark.parametrize(
    "settings",
    [
        {"lexicon_size": 5, "word_exit_margin": 0.5, "letter_tag": "nx", "symbol_tag": "w"},
        {"word_size": 40, "word_hidden_size": 9, "word_exit_margin": 1e6},
    ],
)
def test_the_engine_gives_torchs_tags(tmp_path, segmenter, settings):
    tokenizer = tiny_tokenizer()
    rows = [Sentence.from_words(words, words) for words in segmenter.cut_batch(TEXTS * 2)]
    keys = frequent_words({"all": rows}, tokenizer.vocabulary, 60)
    model = random_model("dcn", tokenizer, word_tags=TAGS, word_vocab_size=len(keys) + 1, **settings)
    model.tagger.know(keys)
    for name in ("words", "firsts", "lasts", "lengths", "classes"):
        torch.nn.init.normal_(getattr(model.tagger, name).weight)
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    own, pipe = Segmenter.from_pretrained(tmp_path), tagging_pipeline(tmp_path)
    tokens = own.tokenize_batch(TEXTS, tags=True)
    assert len({token.pos for row in tokens for token in row}) > 3
    assert agreement(map(spans, pipe(TEXTS, batch_size=16)), map(token_spans, tokens)) >= 0.995
    words = ["我们", "研究", "自然科学", "自然科学的历史", "书", "计算机"] * 60  # More than one window of words.
    logits = pipe.model(**pipe.tokenizer(words, is_split_into_words=True, return_tensors="pt")).logits[0]
    scores = logits[logits.argmax(-1) % 2 == 1][:, 1::2]
    ours = torch.tensor([TAGS.index(tag) for _, tag in own.tag_words(words)])
    losses = scores.amax(dim=1) - scores[range(len(words)), ours]
    assert losses.max() < 0.01  # The same tag, or a near tie.


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("head")
    tagged, plain = write_corpus(folder / "a.txt", 300, tagged=True), write_corpus(folder / "b.txt", 100, seed=4)
    sizes = "{unigram_size: 16, bigram_size: 4, hidden_size: 32, num_hidden_layers: 2, word_vocab_size: 99}"
    options = [f"model={sizes}", "vectors.bigrams=null", "trainer.num_train_epochs=3", "trainer.learning_rate=0.01"]
    assert (
        main(["train", "dcn-paper", "--train", str(tagged), "--train", str(plain), "-o", str(folder / "run"), *options])
        == 0
    )
    return folder / "run"


def test_it_learns_from_the_sentences_that_have_tags(trained):
    own = Segmenter.from_pretrained(trained)
    expected = [("我们", "r"), ("研究", "v"), ("生命", "n"), ("。", "w")]
    assert own.tag("我们研究生命。") == expected
    assert own.tokenize("我们") == [("我们", 0, 2, None)]
    assert [(word["word"], word["entity_group"]) for word in tagging_pipeline(trained)("我们研究生命。")] == expected


def test_labels_have_tags_only_on_request(trained):
    plain = AutoModelForTokenClassification.from_pretrained(trained)
    assert list(plain.config.id2label.values()) == ["O", "B-WORD", "I-WORD"]
    same = {label: index for index, label in enumerate(f"{p}-{tag}" for tag in "wvurnda" for p in "IB")}
    for options, is_kept in (
        ({"with_tags": True}, True),
        ({"label2id": same}, True),
        ({"pos_tags": list("ABCDEFG")}, False),
    ):
        model = AutoModelForTokenClassification.from_pretrained(trained, **options)
        assert len(model.config.id2label) == 15
        assert torch.equal(model.tagger.output.weight, plain.tagger.output.weight) == is_kept
        assert torch.equal(model.tagger.words.weight, plain.tagger.words.weight)


@pytest.mark.parametrize("case", [str.upper, lambda text: text])
def test_fine_tuning_keeps_the_head_or_teaches_it_other_tags(trained, tmp_path, case):
    corpus = write_corpus(tmp_path / "corpus.txt", 200, seed=6, tagged=case is str.upper)
    corpus.write_text(case(corpus.read_text("utf-8")) + ("𠀤/N\n" if case is str.upper else "𠀤\n") * 3, "utf-8")
    assert (
        main(["train", "fine-tune", "--train", str(corpus), "--init-from", str(trained), "-o", str(tmp_path / "run")])
        == 0
    )
    assert Segmenter.from_pretrained(tmp_path / "run").tag("他看书") == [
        ("他", case("r")),
        ("看", case("v")),
        ("书", case("n")),
    ]
