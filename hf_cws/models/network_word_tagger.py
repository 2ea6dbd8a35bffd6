"""DCN's POS head. It reads words, after the cut, and shares no weight with the segmenter."""

import torch
from torch import nn
from torch.nn.functional import cross_entropy

from .checkpoint_format import LONGEST_TAGGED_WORD
from .configuration import DCNConfig
from .network_layers import Convolution, Linear, Packing
from .text_vocabulary import LEXICON_CLASS_BITS, LEXICON_FREQUENCIES, LEXICON_LENGTHS, LEXICON_TAGS, SYMBOL_BITS

_EXIT_LOSS_WEIGHT = 0.5
_COMMON_WORDS = 1000  # The word of this rank is hidden at half the full rate.


def word_keys(unigram_ids: torch.Tensor, starts: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
    """The packed embedding rows of each word's characters: of a long word, the first two and the last two."""
    keys = torch.zeros_like(starts)
    for place in range(4):
        offsets = (lengths - 4).clamp(min=0) * (place >= 2) + place
        rows = unigram_ids.index_select(0, starts + torch.minimum(offsets, lengths - 1))
        keys = torch.where(lengths > place, keys << SYMBOL_BITS | rows, keys)
    return keys


class WordTagger(nn.Module):
    """A word is the sum of vectors for itself, its two ends, its length and its lexicon class. Row 0 is unknown."""

    def __init__(self, config: DCNConfig) -> None:
        super().__init__()
        self.config, size, width = config, config.word_size, config.word_hidden_size
        self.keys = nn.Buffer(torch.zeros(config.word_vocab_size, dtype=torch.int64))  # Sorted, and the row of each.
        self.rows = nn.Buffer(torch.zeros(config.word_vocab_size, dtype=torch.int32))
        self.words = nn.Embedding(config.word_vocab_size, size)
        self.firsts, self.lasts = nn.Embedding(config.vocab_size, size), nn.Embedding(config.vocab_size, size)
        self.lengths = nn.Embedding(LONGEST_TAGGED_WORD, size)
        self.classes = nn.Embedding(1 + LEXICON_TAGS * LEXICON_FREQUENCIES, size)
        self.convolutions = nn.ModuleList(Convolution(inputs, width, range(-1, 2)) for inputs in (size, width))
        self.output, self.exit = Linear(width, len(config.word_tags)), Linear(size, len(config.word_tags))

    def know(self, keys: torch.Tensor) -> None:
        """Give these words, the commonest first, the rows from 1 on."""
        ordered = torch.cat([keys.new_zeros(1), keys]).sort()
        self.keys.copy_(ordered.values)
        self.rows.copy_(ordered.indices)

    def _word_rows(self, keys: torch.Tensor) -> torch.Tensor:
        slots = torch.searchsorted(self.keys, keys).clamp(max=len(self.keys) - 1)
        rows = self.rows.index_select(0, slots).long() * (self.keys.index_select(0, slots) == keys)
        if self.training:  # Rare words are hidden, since unknown ones resemble them.
            chances = self.config.word_dropout * rows / (rows + _COMMON_WORDS)
            rows = rows * (torch.rand(len(rows), device=rows.device) >= chances)
        return rows

    def _scores(
        self, inputs: dict[str, torch.Tensor], packing: Packing, is_start: torch.Tensor, in_word: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Each word's tag scores in its context, and from the word alone: all 0 if it is unknown."""
        (starts,), characters = is_start.nonzero(as_tuple=True), inputs["unigram_ids"]
        lengths = (in_word.long().cumsum(0) - 1).index_select(0, starts)
        lengths = torch.cat([lengths[1:], in_word.sum().view(1)]) - lengths
        shifts = (lengths - min(LEXICON_LENGTHS)).clamp(0, len(LEXICON_LENGTHS)) * LEXICON_CLASS_BITS
        classes = inputs["lexicon_ids"].index_select(0, starts) >> shifts & (1 << LEXICON_CLASS_BITS) - 1
        words = self.words(rows := self._word_rows(word_keys(characters, starts, lengths)))
        values = (
            words
            + self.firsts(characters.index_select(0, starts))
            + self.lasts(characters.index_select(0, starts + lengths - 1))
            + self.lengths(lengths.clamp(max=LONGEST_TAGGED_WORD) - 1)
            + self.classes(classes * (lengths > 1))
        )
        places = packing.places.index_select(0, starts)
        sentences = Packing(packing.mask.new_zeros(packing.mask.numel()).index_fill(0, places, 1).view_as(packing.mask))
        for convolution in self.convolutions:
            values = convolution(values, sentences).relu()
        return self.output(values).float(), self.exit(words).float() * rows.bool().unsqueeze(1)

    def forward(
        self, inputs: dict[str, torch.Tensor], packing: Packing, is_start: torch.Tensor, in_word: torch.Tensor
    ) -> torch.Tensor:
        """Each word's log-probability of each tag. Where the word alone leaves no doubt, that verdict stands."""
        scores, alone = self._scores(inputs, packing, is_start, in_word)
        best = alone.topk(min(2, alone.shape[1]), dim=1).values
        return torch.where(best[:, :1] - best[:, -1:] > self.config.word_exit_margin, alone, scores).log_softmax(dim=1)

    def loss(self, inputs: dict[str, torch.Tensor], packing: Packing, labels: torch.Tensor) -> torch.Tensor:
        """The mean cross entropy of the words that `labels` mark."""
        is_start = (labels > 0) & (labels % 2 == 1)
        if not is_start.any():
            return sum(weight.sum() * 0 for weight in self.output.parameters())  # type: ignore[return-value]
        scores, alone = self._scores(inputs, packing, is_start, labels > 0)
        tags = labels[is_start] // 2
        return cross_entropy(scores, tags) + _EXIT_LOSS_WEIGHT * cross_entropy(alone, tags)
