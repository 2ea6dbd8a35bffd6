"""Configurations of both models. The defaults are the papers'; docs/dcn.md and docs/tagger.md explain each."""

from collections.abc import Sequence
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
)


class SegmentationConfig(PreTrainedConfig):
    """The settings that both models share. Labels are "O", then "B-x" and "I-x" for each tag x."""

    _auto_class = "AutoConfig"

    vocab_size: int = 5000
    bigram_vocab_size: int = 1
    lexicon_size: int = 0
    topics: int = 0
    kernel_size: int = 3
    dropout: float = 0.2
    bigram_dropout: float = 0.0
    lexicon_dropout: float = 0.0
    standards: Sequence[str] = ("default",)
    standard: str | None = None
    pos_tags: Sequence[str] = ()
    format_version: int = FORMAT_VERSION

    def __post_init__(self, **kwargs: Any) -> None:
        self.check()
        self.standards, self.pos_tags = list(self.standards), list(self.pos_tags)
        labels = ["O", *(f"{prefix}-{tag}" for tag in self.tags for prefix in "BI")]
        self.id2label = dict(enumerate(labels))
        self.label2id = {label: index for index, label in enumerate(labels)}
        super().__post_init__(**kwargs)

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
        if "O" in self.pos_tags:
            raise ValueError('No tag may be named "O", which the pipeline drops; rename it.')
        head_index(self.standards, self.standard)


class DCNConfig(SegmentationConfig):
    model_type = DCN_TYPE

    unigram_size: int = 300
    bigram_size: int = 300
    bigram_output_size: int = 300
    hidden_size: int = 600
    num_hidden_layers: int = 8
    batch_norm: bool = True
    position_dropout: float = 0.2
    exit_margin: float = 0.0

    def check(self) -> None:
        super().check()
        if self.pos_tags:
            raise ValueError("DCN has no POS tags; use JointTaggerConfig.")


class JointTaggerConfig(SegmentationConfig):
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
