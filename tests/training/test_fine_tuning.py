from helpers import tagged_sentences
from training_helpers import train
from transformers import AutoTokenizer

from hf_cws import Segmenter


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
