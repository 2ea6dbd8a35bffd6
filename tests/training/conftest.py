import pytest
from helpers import WORDS, plain_texts, write_corpus
from safetensors.torch import load_file, save_file
from transformers import BertConfig, BertModel, BertTokenizer


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path / "corpus.txt", 400, tagged=True)


@pytest.fixture
def raw(tmp_path):
    (path := tmp_path / "raw.txt").write_text("\n".join(plain_texts(300, seed=5)), encoding="utf-8")
    return path


@pytest.fixture
def encoder(tmp_path):
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted({*"。.", *"".join(map("".join, WORDS.values()))})]
    BertTokenizer({token: index for index, token in enumerate(tokens)}).save_pretrained(tmp_path / "encoder")
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    BertModel(BertConfig(vocab_size=len(tokens), **sizes)).save_pretrained(tmp_path / "encoder")
    weights = load_file(path := tmp_path / "encoder" / "model.safetensors")
    save_file({name.replace("Norm.weight", "Norm.gamma"): tensor for name, tensor in weights.items()}, path)
    return tmp_path / "encoder"
