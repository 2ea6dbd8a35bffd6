"""Layers that both models are built from.

They work on a batch's characters laid end to end, as a (characters, width) matrix. No time is spent on
padding, batch norm never counts it, and a convolution is one matrix product.
"""

import torch
from torch import nn

from .checkpoint_format import BATCH_NORM_EPSILON
from .configuration import SegmentationConfig
from .vocabulary import LEXICON_CLASS_BITS, LEXICON_FREQUENCIES, LEXICON_LENGTHS, LEXICON_TAGS

# Each lexicon slot's word length, that length's index, and the place in the word.
_SLOTS = [(length, kind, place) for kind, length in enumerate(LEXICON_LENGTHS) for place in range(length)]


class Packing:
    """Where each character of a padded batch went. `mask` is (batch, tokens), true on characters."""

    def __init__(self, mask: torch.Tensor) -> None:
        self.mask = mask
        self.rows = mask.nonzero()[:, 0]
        counts = mask.cumsum(dim=1)
        # How many characters of the same text come before each, and after it, as columns.
        self.before, self.after = (counts - 1)[mask][:, None], (counts[:, -1:] - counts)[mask][:, None]

    def same_text(self, offset: int) -> torch.Tensor:
        """Whether the character `offset` places on is in the same text, as a column."""
        return self.after >= offset if offset >= 0 else self.before >= -offset

    def shift(self, values: torch.Tensor, offset: int) -> torch.Tensor:
        """The row of the character `offset` places on, or zeros beyond its text."""
        return values.roll(-offset, 0) * self.same_text(offset) if offset else values


class Convolution(nn.Linear):
    """The weight is (output, taps * input), with the leftmost tap first."""

    def __init__(self, input_size: int, output_size: int, offsets: range) -> None:
        super().__init__(len(offsets) * input_size, output_size)
        self.offsets = offsets

    def forward(self, values: torch.Tensor, packing: Packing) -> torch.Tensor:  # type: ignore[override]
        return super().forward(torch.cat([packing.shift(values, offset) for offset in self.offsets], dim=1))


class Block(nn.Module):
    """Convolution, batch norm if configured, ReLU."""

    def __init__(self, input_size: int, config: SegmentationConfig) -> None:
        super().__init__()
        reach = config.kernel_size // 2
        self.convolution = Convolution(input_size, config.hidden_size, range(-reach, reach + 1))
        self.norm = nn.BatchNorm1d(config.hidden_size, BATCH_NORM_EPSILON) if config.batch_norm else None

    def forward(self, values: torch.Tensor, packing: Packing) -> torch.Tensor:
        values = self.convolution(values, packing)
        if self.norm is not None and (len(values) > 1 or not self.training):  # One row has no variance.
            values = self.norm(values)
        return values.relu()


def make_blocks(input_size: int, config: SegmentationConfig) -> nn.ModuleList:
    sizes = [input_size] + [config.hidden_size] * (config.num_hidden_layers - 1)
    return nn.ModuleList(Block(size, config) for size in sizes)


def drop_rows(values: torch.Tensor, rate: float, training: bool) -> torch.Tensor:
    """Zero whole rows at random. Nothing is rescaled: a zero stands for an unknown input."""
    if not training or not rate:
        return values
    keep = torch.rand(len(values), device=values.device) >= rate
    return values * keep.view(-1, *[1] * (values.dim() - 1))


class LexiconEmbedding(nn.Module):
    """Adds, for each lexicon word over a character, vectors for the word's tag and frequency band.

    There is one of each for every place in a word of every length: nine slots, shortest word first.
    """

    def __init__(self, size: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.tags = nn.Parameter(torch.empty(len(_SLOTS), LEXICON_TAGS, size))
        self.frequencies = nn.Parameter(torch.empty(len(_SLOTS), LEXICON_FREQUENCIES, size))

    def forward(self, lexicon_ids: torch.Tensor, hidden: torch.Tensor | None, packing: Packing) -> torch.Tensor:
        table = (self.tags[:, :, None] + self.frequencies[:, None]).flatten(0, 2)
        lengths, kinds, places = lexicon_ids.new_tensor(_SLOTS).T
        shifts = torch.arange(len(LEXICON_LENGTHS), device=lexicon_ids.device) * LEXICON_CLASS_BITS
        words = lexicon_ids[:, None] >> shifts & (1 << LEXICON_CLASS_BITS) - 1
        words = drop_rows(words.view(-1), self.dropout, self.training).view_as(words)
        if hidden is not None:
            covers = [torch.stack([hidden.roll(-place) for place in range(n)]).any(dim=0) for n in LEXICON_LENGTHS]
            words = words * ~torch.stack(covers, dim=1)
        classes = words[:, kinds] * (packing.after >= lengths - 1)
        starts, slots = classes.nonzero().T
        vectors = table.index_select(0, slots * (LEXICON_TAGS * LEXICON_FREQUENCIES) + classes[starts, slots] - 1)
        return table.new_zeros(len(lexicon_ids), table.shape[1]).index_add(0, starts + places[slots], vectors)


class PositionEmbedding(nn.Module):
    """A character's vector, topics, bigram convolution and lexicon features, side by side in that order."""

    def __init__(self, config: SegmentationConfig) -> None:
        super().__init__()
        self.config = config
        self.unigrams = nn.Embedding(config.vocab_size, config.unigram_size)
        self.size = config.unigram_size + config.topics + config.lexicon_size
        if config.topics:
            self.topics = nn.Buffer(torch.zeros(config.vocab_size, config.topics))
        if config.bigram_size:
            self.bigrams = nn.Embedding(config.bigram_vocab_size, config.bigram_size)
            self.bigram_convolution = Convolution(config.bigram_size, config.bigram_output_size, range(-1, 1))
            self.size += config.bigram_output_size
        if config.lexicon_size:
            self.lexicon = LexiconEmbedding(config.lexicon_size, config.lexicon_dropout)

    def forward(
        self, inputs: dict[str, torch.Tensor], packing: Packing, hidden: torch.Tensor | None = None
    ) -> torch.Tensor:
        """Where `hidden` is true, nothing that depends on that character enters any position."""
        unigram_ids = inputs["unigram_ids"] if hidden is None else inputs["unigram_ids"] * ~hidden
        parts = [self.unigrams(unigram_ids)]
        if self.config.topics:
            parts.append(self.topics[unigram_ids])
        if self.config.bigram_size:
            bigram_ids = drop_rows(inputs["bigram_ids"], self.config.bigram_dropout, self.training)
            bigram_ids = bigram_ids * packing.same_text(1)[:, 0]
            if hidden is not None:
                bigram_ids = bigram_ids * ~(hidden | hidden.roll(-1))
            parts.append(self.bigram_convolution(self.bigrams(bigram_ids) * (bigram_ids > 0)[:, None], packing))
        if self.config.lexicon_size:
            parts.append(self.lexicon(inputs["lexicon_ids"], hidden, packing))
        return torch.cat(parts, dim=1)
