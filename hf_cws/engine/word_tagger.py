"""DCN's POS head, as the tables and the WORD_TAGGER record that its kernel runs on."""

import numpy as np

from ..models.checkpoint_format import LONGEST_TAGGED_WORD, damaged
from ..models.text_vocabulary import LEXICON_FREQUENCIES, LEXICON_TAGS
from .checkpoint import Checkpoint
from .layout import CLASS_MASK, SURE_TAG_SHIFT, WORD_TAGGER
from .quantising import Network, Probe, pad, sample_rows, step_for, to_int16


class CompiledWordTagger(Network):
    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        config = checkpoint.config
        size, width, tags = config["word_size"], config["word_hidden_size"], len(config["word_tags"])
        rows = {
            "words": config["word_vocab_size"],
            "firsts": config["vocab_size"],
            "lasts": config["vocab_size"],
            "lengths": LONGEST_TAGGED_WORD,
            "classes": 1 + LEXICON_TAGS * LEXICON_FREQUENCIES,
        }
        tables = {name: checkpoint.tensor(f"tagger.{name}.weight", count, size) for name, count in rows.items()}
        values = np.sum([sample_rows(table, seed) for seed, table in enumerate(tables.values())], axis=0)
        probe = Probe(values, sum(map(step_for, tables.values())))  # No sum of five vectors can overflow.
        self._add_words(checkpoint, tables["words"], tags)
        tables["classes"] = pad(tables["classes"], CLASS_MASK + 1, axis=0)
        self._fields.update({name: self._hold(pad(to_int16(table, probe.step))) for name, table in tables.items()})
        for index, inputs in enumerate((size, width)):
            probe = self._extend(checkpoint.affine(f"tagger.convolutions.{index}", width, inputs, taps=3), probe)
        self._add_scores(checkpoint.affine("tagger.output", tags, width), probe)
        self._fields.update(reach=1, halo=2)
        self.address = self._hold_record(WORD_TAGGER, tags)

    def _add_words(self, checkpoint: Checkpoint, vectors: np.ndarray, tags: int) -> None:
        """Work out once which words leave no doubt by themselves."""
        keys, rows = (checkpoint.tensor(f"tagger.{name}", len(vectors)).astype(np.int64) for name in ("keys", "rows"))
        if rows.min() < 0 or rows.max() >= len(vectors):
            raise damaged(checkpoint.name, "tagger.rows leads outside the table")
        exit_layer = checkpoint.affine("tagger.exit", tags, vectors.shape[1])
        scores = exit_layer.weight[:, 0] @ vectors.T + exit_layer.bias[:, None]
        rivals = (scores >= scores.max(axis=0) - checkpoint.config["word_exit_margin"]).sum(axis=0)
        sure_tags = (scores.argmax(axis=0) + 1) * (rivals == 1)
        known = np.argsort(rows)[np.sort(rows) > 0]  # The commonest first, so that they are found at once.
        values = rows[known] | sure_tags[rows[known]] << SURE_TAG_SHIFT
        self._fields["table"], self._fields["table_bits"] = self._hold_hash_table(keys[known], values)
