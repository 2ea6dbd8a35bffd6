"""Encoded training data, and the order in which it is served."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch

IGNORED_LABEL = -100
_BATCHES_SORTED_TOGETHER = 50


@dataclass
class Examples(torch.utils.data.Dataset):
    """Sentences laid end to end, so that a batch is one indexing step for each column.

    `columns` have a value for each token, and `row_columns` one for each sentence.
    """

    columns: dict[str, np.ndarray]
    row_columns: dict[str, np.ndarray]
    lengths: np.ndarray

    def __post_init__(self) -> None:
        self._starts = np.cumsum(self.lengths) - self.lengths

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, row: int) -> int:
        return row  # `collate` does the work, for a whole batch at once.

    def collate(self, rows: Sequence[int]) -> dict[str, torch.Tensor]:
        steps = np.arange(self.lengths[rows].max())
        mask = steps < self.lengths[rows, None]
        tokens = (self._starts[rows, None] + steps) * mask
        batch = {"attention_mask": mask} | {name: values[rows] for name, values in self.row_columns.items()}
        for name, values in self.columns.items():
            batch[name] = np.where(mask, values[tokens], IGNORED_LABEL if name.endswith("labels") else 0)
        return {name: torch.from_numpy(values.astype(np.int64)) for name, values in batch.items()}


@dataclass
class Batches(torch.utils.data.Sampler):
    """Shuffled batches of row numbers, a different order in each epoch.

    With `batches_per_corpus`, each corpus is divided into that many batches and the corpora take turns,
    as in MT-DCN. Otherwise batches of `usual_size` are drawn from all corpora together.
    """

    corpus_ids: np.ndarray
    usual_size: int  # Not "batch_size": accelerate would then drop every batch of another size.
    seed: int
    batches_per_corpus: int = 0
    processes: int = 1
    sort_by: np.ndarray | None = None
    epoch: int = 0

    def __post_init__(self) -> None:
        self._corpora = [np.flatnonzero(self.corpus_ids == corpus) for corpus in np.unique(self.corpus_ids)]
        # Whole rounds only: every process must take the same number of steps.
        wanted = self.batches_per_corpus or -(-len(self.corpus_ids) // self.usual_size)
        self._count = -(-wanted // self.processes) * self.processes

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __len__(self) -> int:
        return self._count * (len(self._corpora) if self.batches_per_corpus else 1)

    def _divide(self, rows: np.ndarray, generator: np.random.Generator) -> list[list[int]]:
        rows = np.resize(generator.permutation(rows), max(len(rows), self._count))
        if self.sort_by is not None:
            pool = np.arange(len(rows)) // (self.usual_size * _BATCHES_SORTED_TOGETHER)
            rows = rows[np.lexsort((self.sort_by[rows], pool))]
        batches = np.array_split(rows, self._count)
        return [batches[index].tolist() for index in generator.permutation(self._count)]

    def __iter__(self) -> Iterator[list[int]]:
        generator = np.random.default_rng([self.seed, self.epoch])
        groups = self._corpora if self.batches_per_corpus else [np.arange(len(self.corpus_ids))]
        divided = [self._divide(rows, generator) for rows in groups]
        # Batches are dealt to processes in turn, so a corpus supplies a whole round before the next does.
        for start in range(0, self._count, self.processes):
            for batches in divided:
                yield from batches[start : start + self.processes]
