"""Layers that both models are built from.

They work on a batch's characters laid end to end, as a (characters, width) matrix. No time is spent on
padding, batch norm never counts it, and a convolution is one matrix product.
"""

from collections.abc import Iterable

import torch
from torch import nn
from torch.nn.functional import pad

from .checkpoint_format import BATCH_NORM_EPSILON
from .configuration import SegmentationConfig
from .text_vocabulary import LEXICON_CLASS_BITS, LEXICON_FREQUENCIES, LEXICON_LENGTHS, LEXICON_TAGS

_ROW_MULTIPLE = 64
# Each lexicon slot's word length, as an index of LEXICON_LENGTHS, and the place in the word.
_SLOTS = [(kind, place) for kind, length in enumerate(LEXICON_LENGTHS) for place in range(length)]
_SLOT_KINDS, _SLOT_PLACES = torch.tensor(_SLOTS, device="cpu").T.contiguous()
_CLASS_SHIFTS = torch.arange(len(LEXICON_LENGTHS), device="cpu") * LEXICON_CLASS_BITS
_LAST_CHARACTERS = range(min(LEXICON_LENGTHS) - 1, max(LEXICON_LENGTHS))


class Packing:
    """Where each character of a padded batch went. `mask` is (batch, tokens), true on characters.

    It also collects the inner results that the caller `wants`: "hidden_states", "attentions".
    """

    def __init__(self, mask: torch.Tensor, wants: Iterable[str] = ()) -> None:
        self.mask = mask
        self.collected: dict[str, list[torch.Tensor]] = {name: [] for name in wants}
        self.rows, columns = mask.nonzero(as_tuple=True)
        self.places = columns.add(self.rows, alpha=mask.shape[1])
        self._reach = 0  # Of the widest window so far, which serves the narrower ones.
        self._tap_rows: dict[range, torch.Tensor] = {}

    def pack(self, values: torch.Tensor) -> torch.Tensor:
        """From (batch, tokens) to (characters,)."""
        return values.flatten().index_select(0, self.places)

    def unpack(self, values: torch.Tensor) -> torch.Tensor:
        """From (characters, width) to (batch, tokens, width), with zeros on other tokens."""
        padded = values.new_zeros(self.mask.numel(), values.shape[1])
        return padded.index_copy(0, self.places, values).unflatten(0, self.mask.shape)

    def collect_hidden(self, values: torch.Tensor) -> torch.Tensor:
        if "hidden_states" in self.collected:
            self.collected["hidden_states"].append(self.unpack(values))
        return values

    def collect_attention(self, weights: torch.Tensor, offsets: range) -> None:
        """Spread (characters, offsets) into the usual (batch, one head, tokens, tokens)."""
        if "attentions" in self.collected:
            tokens = self.mask.shape[1]
            columns = self.places[:, None] % tokens + self.places.new_tensor(offsets)
            spread = weights.new_zeros(len(weights), tokens).scatter_add(1, columns.clamp(0, tokens - 1), weights)
            self.collected["attentions"].append(self.unpack(spread).unsqueeze(1))

    def window(self, offsets: range) -> torch.Tensor:
        """For each character and offset, the number (from 1) of the character there, or 0 beyond its text."""
        if (reach := max(-offsets.start, offsets[-1], _LAST_CHARACTERS[-1])) > self._reach:
            starts = torch.arange(len(self.rows), device=self.rows.device)
            numbers, starts = starts + 1, starts.add(self.rows, alpha=reach)  # Zeros part the texts.
            spaced = starts.new_zeros(len(starts) + (len(self.mask) + 2) * reach + 1)
            spaced.index_copy_(0, starts + reach, numbers)
            self._reach, self._window = reach, spaced.unfold(0, 2 * reach + 1, 1).index_select(0, starts)
        return self._window.narrow(1, self._reach + offsets.start, len(offsets))

    def taps(self, values: torch.Tensor, offsets: range) -> torch.Tensor:
        """The rows of `values` in each character's window, side by side, with zeros beyond its text."""
        if offsets not in self._tap_rows:
            self._tap_rows[offsets] = self.window(offsets).flatten()
        rows = torch.constant_pad_nd(values, (0, 0, 1, 0)).index_select(0, self._tap_rows[offsets])
        return rows.view(-1, len(offsets) * values.shape[1])


class Linear(nn.Linear):
    """In half precision a CPU compiles a kernel for each number of rows, so this keeps to a few such numbers."""

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        if not (values.is_cpu and torch.is_autocast_enabled("cpu")):
            return super().forward(values)
        return super().forward(pad(values, (0, 0, 0, -len(values) % _ROW_MULTIPLE)))[: len(values)]


class Convolution(Linear):
    """The weight is (output, taps * input), with the leftmost tap first."""

    def __init__(self, input_size: int, output_size: int, offsets: range) -> None:
        super().__init__(len(offsets) * input_size, output_size)
        self.offsets = offsets

    def forward(self, values: torch.Tensor, packing: Packing) -> torch.Tensor:  # type: ignore[override]
        return super().forward(packing.taps(values, self.offsets))


class Block(nn.Module):
    """Convolution, batch norm if configured, ReLU."""

    def __init__(self, input_size: int, config: SegmentationConfig) -> None:
        super().__init__()
        reach = config.kernel_size // 2
        self.convolution = Convolution(input_size, config.hidden_size, range(-reach, reach + 1))
        self.norm = nn.BatchNorm1d(config.hidden_size, BATCH_NORM_EPSILON) if config.batch_norm else None

    def forward(self, values: torch.Tensor, packing: Packing) -> torch.Tensor:
        values, norm = self.convolution(values, packing), self.norm
        if norm is not None and not (self.training and len(values) < 2):  # One row has no variance.
            values = norm(values)
        return packing.collect_hidden(values.relu())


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
        words = lexicon_ids.unsqueeze(1) >> _CLASS_SHIFTS.to(lexicon_ids) & (1 << LEXICON_CLASS_BITS) - 1
        if self.training:
            words = drop_rows(words.view(-1), self.dropout, self.training).view_as(words)
        if hidden is not None:
            covers = [torch.stack([hidden.roll(-place) for place in range(n)]).any(dim=0) for n in LEXICON_LENGTHS]
            words = words * ~torch.stack(covers, dim=1)
        classes = (words * packing.window(_LAST_CHARACTERS).bool()).index_select(1, _SLOT_KINDS.to(words))
        starts, slots = classes.nonzero(as_tuple=True)
        table = (self.tags.unsqueeze(2) + self.frequencies.unsqueeze(1)).flatten(0, 2)
        vectors = table.index_select(0, classes[starts, slots].add(slots, alpha=LEXICON_TAGS * LEXICON_FREQUENCIES) - 1)
        places = starts + _SLOT_PLACES.to(slots).index_select(0, slots)
        return table.new_zeros(len(lexicon_ids), table.shape[1]).index_add_(0, places, vectors)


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
            bigram_ids = bigram_ids * packing.window(range(1, 2)).bool().view(-1)
            if hidden is not None:
                bigram_ids = bigram_ids * ~(hidden | hidden.roll(-1))
            parts.append(self.bigram_convolution(self.bigrams(bigram_ids) * bigram_ids.bool().unsqueeze(1), packing))
        if self.config.lexicon_size:
            parts.append(self.lexicon(inputs["lexicon_ids"], hidden, packing))
        return packing.collect_hidden(torch.cat(parts, dim=1))
