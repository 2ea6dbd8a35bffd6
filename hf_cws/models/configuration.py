"""Configurations of both models. The defaults are the papers'; docs/dcn.md and docs/tagger.md explain each."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

from transformers import PreTrainedConfig

from .checkpoint_format import (
    DCN_TYPE,
    FORMAT_VERSION,
    JOINT_TYPE,
    UNTAGGED,
    check_format_version,
    head_index,
    known_tags,
)

_LABEL_SETTINGS = ("pos_tags", "id2label", "label2id", "num_labels")
_LABEL_ADVICE = 'give pos_tags, or an id2label with "B-x" and "I-x" for each tag x and at most "O" beside them'


def _labels_of(tags: Sequence[str]) -> list[str]:
    return ["O", *(f"{prefix}-{tag}" for tag in tags or [UNTAGGED] for prefix in "BI")]


def _given_labels(settings: Mapping[str, Any]) -> dict[Any, str]:
    return settings.get("id2label") or {index: label for label, index in (settings.get("label2id") or {}).items()}


def _read_labels(id2label: Mapping[Any, str]) -> tuple[list[str], list[str]]:
    """A user's labels in the order of their ids, and their tags. Bare "B" and "I" mean segmentation only."""
    by_id = {int(index): str(label) for index, label in id2label.items()}
    labels = [by_id.get(index, "") for index in range(len(by_id))]
    if sorted(set(labels) - {"O"}) == ["B", "I"]:
        labels = [label if label == "O" else f"{label}-{UNTAGGED}" for label in labels]
    labels += [] if "O" in labels else ["O"]
    tags = list(dict.fromkeys(label[2:] for label in labels if label.startswith(("B-", "I-"))))
    if sorted(labels) != sorted(_labels_of(tags)):
        odd = sorted(set(labels) - set(_labels_of(tags)))
        lacking = sorted(set(_labels_of(tags)) - set(labels))
        cause = f"has {odd[0]!r}" if odd else f"lacks {lacking[0]!r}" if lacking else "repeats a label"
        raise ValueError(f"These labels cannot be learnt, as id2label {cause}; {_LABEL_ADVICE}.")
    return labels, [] if tags == [UNTAGGED] else tags


class SegmentationConfig(PreTrainedConfig):
    """The settings that both models share. Labels are "O", then "B-x" and "I-x" for each tag x.

    Give the tags as `pos_tags`, or the labels, in any order, as `id2label` or `label2id`.
    """

    _auto_class = "AutoConfig"

    vocab_size: int = 5000
    bigram_vocab_size: int = 1
    vocabulary_digest: int = 0
    lexicon_size: int = 0
    topics: int = 0
    kernel_size: int = 3
    dropout: float = 0.2
    bigram_dropout: float = 0.0
    lexicon_dropout: float = 0.0
    standards: Sequence[str] = ("default",)
    standard: str | None = None
    pos_tags: Sequence[str] = ()
    letter_tag: str | None = None
    symbol_tag: str | None = None
    format_version: int = FORMAT_VERSION

    def __post_init__(self, **kwargs: Any) -> None:
        self.check()
        self.format_version = FORMAT_VERSION
        self.standards, self.pos_tags = list(self.standards), list(self.pos_tags)
        labels = _labels_of(self.pos_tags)
        counts = {len(labels)}
        if given := _given_labels(vars(self)):
            labels, tags = _read_labels(given)
            self.pos_tags, counts = self.pos_tags or tags, {len(labels), len(given)}
        if (count := kwargs.pop("num_labels", None)) not in {None, *counts}:
            raise ValueError(f"num_labels={count} does not fit the model's {len(labels)} labels; {_LABEL_ADVICE}.")
        self.id2label = dict(enumerate(labels))
        self.label2id = {label: index for index, label in enumerate(labels)}
        self.check()  # The tags may be new.
        self.label_order()
        super().__post_init__(**kwargs)

    @classmethod
    def from_dict(cls, config_dict: dict[str, Any], **kwargs: Any) -> Any:
        """As the stock method, which would overwrite one of the label settings and leave the others."""
        asked = {name: value for name in _LABEL_SETTINGS if (value := kwargs.pop(name, None)) is not None}
        stored, tags = dict(config_dict), config_dict.get("pos_tags", ())
        is_stale = "pos_tags" in stored and set((stored.get("id2label") or {}).values()) != set(_labels_of(tags))
        if is_stale or asked.keys() - {"num_labels"}:
            stored.update(id2label=None, label2id=None)
        given = _given_labels(asked)
        if given and set(_read_labels(given)[1]) != set(tags):  # The same tags keep their order, and so their weights.
            stored["pos_tags"] = []
        return super().from_dict(stored | asked, **kwargs)

    def label_order(self) -> list[int]:
        """For each id of `id2label`, the label's number in the models' own order."""
        numbers = {label: index for index, label in enumerate(_labels_of(self.pos_tags))}
        labels = self.id2label  # Each read of a configuration runs several Python functions.
        order = [numbers.get(labels.get(index, ""), -1) for index in range(len(labels))]
        if sorted(order) != list(range(len(numbers))):
            raise ValueError(f"id2label does not fit the tags {list(self.tags)}; when loading, {_LABEL_ADVICE}.")
        return order

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        """This model's own settings, without those of every Hugging Face configuration."""
        stock = {field.name for field in fields(PreTrainedConfig)}
        return {field.name: field.default for field in fields(cls) if field.name not in stock}

    @property
    def tags(self) -> Sequence[str]:
        return self.pos_tags or [UNTAGGED]

    def check(self) -> None:
        check_format_version(self.format_version)
        for name, default in self.defaults().items():
            value = getattr(self, name)
            if isinstance(default, tuple) and not isinstance(value, list | tuple):
                raise ValueError(f"{name} must be a list of strings, not {value!r}.")
            kind = int | float if isinstance(default, float) else int
            if isinstance(default, int | float) and not (isinstance(value, kind) and value >= 0):
                raise ValueError(f"{name} must be like {default!r} and not negative; got {value!r}.")
        if not (self.standards and self.num_hidden_layers and self.hidden_size and self.unigram_size):
            raise ValueError("standards, num_hidden_layers, hidden_size and unigram_size cannot be empty or 0.")
        if self.kernel_size % 2 == 0:
            raise ValueError(f"kernel_size must be odd, so that a window has a centre; got {self.kernel_size}.")
        if len(set(self.pos_tags)) < len(self.pos_tags):
            raise ValueError("pos_tags names a tag twice.")
        if "O" in self.pos_tags:
            raise ValueError('No tag may be named "O", which the pipeline drops; rename it.')
        head_index(self.standards, self.standard)


class DCNConfig(SegmentationConfig):
    """The settings of a DCN, by keyword. The defaults are those of its paper, which has no POS head."""

    model_type = DCN_TYPE

    unigram_size: int = 300
    bigram_size: int = 300
    bigram_output_size: int = 300
    hidden_size: int = 600
    num_hidden_layers: int = 8
    batch_norm: bool = True
    position_dropout: float = 0.2
    exit_margin: float = 0.0
    crossing_weight: float = 0.0
    word_tags: Sequence[str] = ()
    word_vocab_size: int = 1
    word_size: int = 32
    word_hidden_size: int = 64
    word_dropout: float = 0.3
    word_exit_margin: float = 4.0

    def __post_init__(self, **kwargs: Any) -> None:
        super().__post_init__(**kwargs)
        self.word_tags = list(self.pos_tags or self.word_tags)

    @classmethod
    def from_dict(cls, config_dict: dict[str, Any], **kwargs: Any) -> Any:
        """`with_tags` says whether the labels have the tags of the POS head, or are B-WORD and I-WORD."""
        stored, with_tags = dict(config_dict), kwargs.pop("with_tags", None)
        if with_tags and not known_tags(stored):
            raise ValueError("This model has no POS head; to add one and train it, give pos_tags.")
        if with_tags is not None:
            kwargs["pos_tags"] = known_tags(stored) if with_tags else []
        elif kwargs.get("id2label") or kwargs.get("label2id"):  # If the tags are the head's, it is kept.
            stored["pos_tags"] = known_tags(stored)
        return super().from_dict(stored, **kwargs)


class JointTaggerConfig(SegmentationConfig):
    """The settings of a joint tagger, by keyword. By default every part of its paper is on."""

    model_type = JOINT_TYPE

    unigram_size: int = 64
    topics: int = 32
    bigram_size: int = 64
    bigram_output_size: int = 64
    hidden_size: int = 256
    num_hidden_layers: int = 5
    batch_norm: bool = False
    attention_window: int = 4
    attention_size: int = 32
    crf: bool = True
    language_model_weight: float = 0.1
    language_model_rate: float = 0.05
    frequency_weight: float = 0.1
