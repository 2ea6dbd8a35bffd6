import pytest
import torch
from helpers import PROSE, agreement, random_model, tagged_sentences, tiny_tokenizer, token_spans, write_corpus
from training_helpers import train
from transformers import AutoTokenizer

from hf_cws import Segmenter
from hf_cws.corpora import Sentence
from hf_cws.hub.terms import WARNING, store_credits
from hf_cws.training.recipe import load_recipe
from hf_cws.training.students import continued_student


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


TEN_SENTENCES = """他 在 南京市长 江大桥 的 家里 做客 。
我们 在 研究生 命 的 起源 。
请 把 发票抬头 写成 公司全称 。
这 台 机器 用 的 是 固态 硬 盘 。
她 下周一 去 上海虹桥站 接 人 。
𠀤山村 的 人 都 姓 王 。
医生 建议 做 一次 腹部彩超 。
合同 自 双方签字之日 起 生效 。
今天 的 天 气 很好 。
小 朋友们 正在 操场上 踢足球 。""".splitlines()


def test_fine_tuning_learns_ten_sentences_and_keeps_the_rest(tmp_path, segmenter):
    (corpus := tmp_path / "mine.txt").write_text("\n".join(TEN_SENTENCES), encoding="utf-8")
    gold = [line.split() for line in TEN_SENTENCES]
    texts = list(map("".join, gold))
    assert sum(map(list.__eq__, segmenter.cut_batch(texts), gold, strict=True)) < 3
    train("fine-tune", tmp_path / "run", "--train", corpus)
    tuned = Segmenter.from_pretrained(tmp_path / "run")
    assert tuned.cut_batch(texts) == gold
    before, after = ([token_spans(model.tokenize(text)) for text in PROSE] for model in (segmenter, tuned))
    assert agreement(before, after) > 0.85


def test_a_tagger_keeps_its_standards_and_a_new_one_starts_as_the_default(tmp_path):
    tokenizer = tiny_tokenizer()
    old = random_model("joint", tokenizer, standards=["a", "b", "c"], standard="b").eval()
    old.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    recipe = load_recipe("fine-tune", {"init_from": str(tmp_path), "train": [{"path": "x", "standard": "mine"}]})
    new, _ = continued_student(recipe, {"mine": [Sentence.from_words(["我们"], ["n"])]})
    assert (new.config.standards, new.config.standard) == (["a", "b", "c", "mine"], "mine")
    inputs = tokenizer("我们研究生命的起源", return_tensors="pt")
    for was, now in (("a", "a"), ("c", "c"), ("b", "b"), ("b", "mine")):
        torch.testing.assert_close(new.eval()(**inputs, standard=now).logits, old(**inputs, standard=was).logits)
    retagged, _ = continued_student(recipe, {"mine": [Sentence.from_words(["我们"], ["PRON"])]})
    assert (retagged.config.standards, retagged.config.pos_tags) == (["mine"], ["PRON"])


@pytest.mark.parametrize("is_recorded", [False, True])
def test_a_parent_is_open_only_if_it_says_so(tmp_path, is_recorded):
    tokenizer = tiny_tokenizer()
    random_model("dcn", tokenizer).save_pretrained(parent := tmp_path / "parent")
    tokenizer.save_pretrained(parent)
    if is_recorded:
        store_credits(parent, [])
    corpus = write_corpus(tmp_path / "mine.txt", 9)
    train("fine-tune", tmp_path / "run", "--train", corpus, "--init-from", parent, "trainer.num_train_epochs=1")
    assert (WARNING in (tmp_path / "run" / "README.md").read_text(encoding="utf-8")) != is_recorded
