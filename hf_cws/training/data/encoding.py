"""Between sentences and a student model's tensors, in both directions."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np
import torch

from ...corpora import Sentence
from ...models.modeling import OUTSIDE
from ...models.text_characters import SPACE, character_kinds, code_points
from ...models.text_vocabulary import PADDING, Vocabulary
from ...models.text_vocabulary_building import symbols_of
from .batches import IGNORED_LABEL, Examples

_PREDICTION_BATCH = 64


def _look_up(vocabulary: Vocabulary, texts: Sequence[str]) -> Examples:
    symbols = symbols_of(vocabulary, texts)
    columns = {name: values[symbols != PADDING] for name, values in vocabulary.look_up(symbols).items()}
    columns["constraints"] = np.zeros(len(symbols) - len(texts), np.uint8)
    return Examples(columns, {}, np.array([len(text) for text in texts]))


def _word_labels(sentences: Sequence[Sentence], pos_tags: Sequence[str]) -> np.ndarray:
    """The B-x or I-x label of each character that is not whitespace."""
    words = list(chain.from_iterable(sentence.words for sentence in sentences))
    lengths = np.fromiter(map(len, words), np.int64, len(words))
    tags = np.zeros(len(words), np.int64)
    if pos_tags:
        tag_ids = {tag: index for index, tag in enumerate(pos_tags)}
        is_tagged = np.repeat([bool(row.pos) for row in sentences], [len(row.words) for row in sentences])
        tags[is_tagged] = [tag_ids[tag] for sentence in sentences for tag in sentence.pos]
    word_ids = np.repeat(np.arange(len(words)), lengths)[character_kinds()[code_points("".join(words))] != SPACE]
    return 2 * tags[word_ids] + np.where(np.diff(word_ids, prepend=-1), 1, 2)


def encode_sentences(
    by_standard: dict[str, list[Sentence]], unlabelled: list[str], vocabulary: Vocabulary, config: Any
) -> Examples:
    sentences = list(chain.from_iterable(by_standard.values()))
    texts = [sentence.text for sentence in sentences]
    examples = _look_up(vocabulary, texts + unlabelled)
    in_word = character_kinds()[code_points("".join(texts))] != SPACE
    labels = np.full(examples.lengths.sum(), IGNORED_LABEL, np.int16)
    labels[: len(in_word)] = OUTSIDE
    labels[: len(in_word)][in_word] = _word_labels(sentences, config.pos_tags)
    examples.columns["labels"] = labels
    heads = [config.standards.index(standard) for standard in by_standard]
    examples.row_columns["standard_ids"] = np.repeat([*heads, 0], [*map(len, by_standard.values()), len(unlabelled)])
    examples.row_columns["is_tagged"] = np.array([bool(row.pos) for row in sentences] + [False] * len(unlabelled))
    return examples


@torch.no_grad()
def label_logits(
    model: Any, tokenizer: Any, texts: Sequence[str], standard: str | None
) -> Iterator[tuple[list[int], torch.Tensor]]:
    """Run the torch model, text rules included. Yields the rows of each batch, and their logits."""
    examples = _look_up(tokenizer.vocabulary, texts)
    examples.columns["constraints"] = np.concatenate([tokenizer.constraints(text) for text in texts])
    by_length = np.argsort(examples.lengths).tolist()
    for start in range(0, len(texts), _PREDICTION_BATCH):
        rows = by_length[start : start + _PREDICTION_BATCH]
        batch = {name: values.to(model.device) for name, values in examples.collate(rows).items()}
        yield rows, model(**batch, standard=standard).logits.cpu()


def predict(model: Any, tokenizer: Any, texts: Sequence[str], standard: str | None) -> list[Sentence]:
    pos_tags, sentences = model.config.pos_tags, {}
    for rows, logits in label_logits(model, tokenizer, texts, standard):
        for row, labels in zip(rows, logits.argmax(-1).numpy(), strict=True):
            text = texts[row]
            edges = [*np.flatnonzero(labels[: len(text)] % 2).tolist(), len(text)]
            tags = [pos_tags[labels[edge] // 2] for edge in edges[:-1]] if pos_tags else []
            sentences[row] = Sentence(text, [text[left:right].strip() for left, right in pairwise(edges)], tags)
    return [sentences[row] for row in range(len(texts))]
