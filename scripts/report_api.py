"""The reference in docs/api.md, from the signatures and docstrings of what is public."""

import inspect
from collections.abc import Iterator
from functools import partial
from pkgutil import resolve_name
from typing import Any

from report_results import Blocks

# What is public, by block. A class is listed with all its own members that have no leading underscore,
# unless some are named after it: the others are then hooks for transformers or the engine.
PUBLIC = {
    "api-segmenting": [
        "hf_cws.Segmenter",
        "hf_cws.Token",
        "hf_cws.sentences",
        "hf_cws.models.text_user_words.UserWords add add_split update remove",
    ],
    "api-transformers": [
        "hf_cws.checkpoint_path",
        "hf_cws.CharBigramTokenizer from_corpus user_words",
        "hf_cws.DCNConfig defaults",
        "hf_cws.JointTaggerConfig defaults",
        "hf_cws.DCNForTokenClassification from_pretrained forward",
        "hf_cws.JointTaggerForTokenClassification from_pretrained forward",
    ],
    "api-corpora": ["hf_cws.load_corpus", "hf_cws.corpora.select_parts", "hf_cws.load_metric"],
    "api-jieba": [
        "hf_cws.jieba.Tokenizer",
        "hf_cws.jieba.posseg.POSTokenizer",
        "hf_cws.jieba.posseg.pair",
        "hf_cws.jieba.analyse.TFIDF",
        "hf_cws.jieba.analyse.TextRank",
    ],
}
_CONSTRUCTED = ("UserWords", "Token", "Tokenizer", "POSTokenizer", "pair", "TFIDF", "TextRank")


def _own_members(owner: type) -> list[str]:
    members = {
        name: member
        for base in owner.__mro__
        if base.__module__.startswith("hf_cws")
        for name, member in vars(base).items()
    }
    return [
        name
        for name, member in members.items()
        if name[0] != "_" and (inspect.isfunction(member) or isinstance(member, classmethod | property))
    ]


def entries(line: str) -> Iterator[tuple[str, Any]]:
    """The name and the object of one line of `PUBLIC`, then those of its members."""
    path, *names = line.split()
    yield path, (owner := resolve_name(path))
    if inspect.isclass(owner):
        yield from ((name, getattr(owner, name)) for name in names or _own_members(owner))


def _call(name: str, item: Any) -> str:
    """As it is written in a call. Annotations are left to editors: spelt out, they would bury the names."""
    if isinstance(item, property) or (inspect.isclass(item) and item.__name__ not in _CONSTRUCTED):
        return name
    parameters = inspect.signature(item).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    return f"{name}{inspect.Signature(bare)}".replace("'", '"')


def _paragraphs(item: Any) -> list[str]:
    return [" ".join(paragraph.split()) for paragraph in (item.__doc__ or "").strip().split("\n\n")]


def reference(block: str) -> str:
    parts: list[str] = []
    described: dict[str, str] = {}  # The first owner of each docstring.
    for line in PUBLIC[block]:
        (path, owner), *members = entries(line)
        name = path.rpartition(".")[2]
        parts += [f"### {name}", f"`{_call(path, owner)}`", *_paragraphs(owner)]
        rows = []
        for member, item in members:
            first_owner = described.setdefault(item.__doc__, name) if item.__doc__ else name
            text = " ".join(_paragraphs(item)) if first_owner == name else f"As in `{first_owner}`."
            rows.append(f"- `{_call(member, item)}`<br>\n  {text}")
        parts += ["\n".join(rows)] if rows else []
    return "\n\n".join(parts)


BLOCKS: Blocks = {block: partial(reference, block) for block in PUBLIC}
