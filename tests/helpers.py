"""Small made-up corpora and models."""

import random
import subprocess
import sys
from pathlib import Path

from hypothesis import strategies as st

import hf_cws

ROOT = Path(__file__).parent.parent
WORDS = {
    "r": ["我们", "他", "大家", "她们"],
    "d": ["已经", "正在", "也", "常常"],
    "v": ["研究", "喜欢", "看", "讨论", "学习"],
    "a": ["新", "重要", "古老", "有意思"],
    "u": ["的"],
    "n": ["生命", "起源", "书", "计算机", "自然科学", "问题", "历史"],
    "w": ["。", "！"],
}
LEXICON = {word: (10 * len(word) ** 3, tag) for tag, words in WORDS.items() for word in words}
PROSE = [
    "昨天下午，市图书馆举办了一场关于人工智能的讲座，三百多名读者到场。",
    "如果明天不下雨，我们就去西湖边散步，顺便看看荷花。",
    "这款手机的电池容量是4500毫安时，售价为2,999元，比去年便宜了12.5%。",
    "他慢慢推开那扇木门，屋里一片漆黑，只听见墙上的钟滴答作响。",
    "安装 Python 3.12 之后，请运行 setup.py 并查看 https://example.com/docs?a=1 上的说明。",
    "颱風過後，臺北的捷運已經恢復正常行駛。",
    "研究人员发现，这种蛋白质在细胞分裂过程中起着关键作用👍。",
    "王小明和李华在北京大学读书，毕业以后都当了中学老师。",
]

_AWKWARD = [
    *"我们在研究生命的起源臺灣，。“”（）…—-.,:/@%+#_' \t\n\u3000aZé1９ｗ\0\u200d\ufe0f\u0301\u20e3\u0600👨🏽🇸🇬𠀤가한क्ष"
]
_FRAGMENTS = ["http://", "www.", "a@b.cn", "3.14", "1,000", "C++", "今天", "\r\n"]
awkward_text = st.lists(
    st.sampled_from(_AWKWARD + _FRAGMENTS) | st.characters(exclude_categories=["Cs"]), max_size=30
).map("".join)


def tagged_sentences(count, seed=0):
    """Each is a list of (word, tag)."""
    generator = random.Random(seed)
    patterns = ["rvnw", "rdvaunw", "nunvanw", "rdvnunw"]
    return [[(generator.choice(WORDS[tag]), tag) for tag in generator.choice(patterns)] for _ in range(count)]


def plain_texts(count, seed=0):
    return ["".join(word for word, _ in sentence) for sentence in tagged_sentences(count, seed)]


def write_corpus(path, count=200, seed=0, tagged=False):
    lines = [" ".join(f"{w}/{t}" if tagged else w for w, t in row) for row in tagged_sentences(count, seed)]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def tiny_tokenizer():
    return hf_cws.CharBigramTokenizer.from_corpus(plain_texts(100), lexicon=LEXICON)


def random_model(kind, tokenizer, **settings):
    """A small model in which no parameter or statistic keeps a harmless default such as 0 or 1."""
    import torch  # Here, so that the tests that need no torch run without it.

    sizes = {"unigram_size": 10, "bigram_size": 6, "bigram_output_size": 7, "hidden_size": 24, "num_hidden_layers": 2}
    settings = sizes | tokenizer.vocabulary.sizes | settings
    torch.manual_seed(0)
    if kind == "dcn":
        model = hf_cws.DCNForTokenClassification(hf_cws.DCNConfig(**settings))
    else:
        config = hf_cws.JointTaggerConfig(**{"pos_tags": ["n", "v", "w"], "topics": 3} | settings)
        model = hf_cws.JointTaggerForTokenClassification(config)
    for name, tensor in model.state_dict().items():
        if not tensor.is_floating_point():
            continue
        if name.endswith(("running_var", "norm.weight")):
            tensor.uniform_(0.5, 1.5)
        elif name.startswith(("embedding.", "crf.", "corrections")) and "convolution" not in name:
            tensor.normal_()
        elif tensor.dim() == 1:
            tensor.normal_(std=0.1)
    return model.eval()


def spans(entities):
    return [(entity["start"], entity["end"], entity["entity_group"]) for entity in entities]


def token_spans(tokens):
    return [(token.start, token.end, token.pos or "WORD") for token in tokens]


def agreement(first, second):
    """The F1 of one list of span lists against another."""
    first, second = ({(row, *span) for row, items in enumerate(rows) for span in items} for rows in (first, second))
    return 2 * len(first & second) / (len(first) + len(second))


def run_python(*args, **options):
    result = subprocess.run([sys.executable, *map(str, args)], capture_output=True, encoding="utf-8", **options)
    assert result.returncode == 0, result.stderr[-3000:]
    return result.stdout
