"""Read all the text that a recipe names."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from ...corpora import Sentence
from ...corpora.catalogue import Loaded, Source
from ..digests import digest
from ..recipe import Recipe
from .sentences import HeldOutText, training_sentences

Gold = Sequence[tuple[Source, list[Sentence]]]
# A twentieth of fewer is too little to tell epochs apart, and is better spent on training.
_FEWEST_SENTENCES_TO_SPARE = 400


@dataclass
class RunText:
    by_standard: dict[str, list[Sentence]]
    raw: list[str]
    dev: Gold
    test: Gold

    def digests(self) -> dict[str, str]:
        def of_gold(gold: Gold) -> str:
            return digest(chain.from_iterable((source.standard, *rows) for source, rows in gold))

        return {
            "training sentences": digest(chain(self.by_standard, *self.by_standard.values())),
            "unlabelled text": digest(self.raw),
            "dev sentences": of_gold(self.dev),
            "test sentences": of_gold(self.test),
        }


def with_spared_dev(recipe: Recipe, loaded: Loaded) -> Recipe:
    """Make a dev set of every twentieth sentence of each standard's first corpus, if it has `spare_dev`."""
    train, dev = list(recipe.train), list(recipe.dev)
    for standard in recipe.standards:
        index, source = next((index, source) for index, source in enumerate(train) if source.standard == standard)
        if source.spare_dev and not source.parts and len(source.dataset(loaded)) >= _FEWEST_SENTENCES_TO_SPARE:
            name = f"{standard if len(recipe.standards) > 1 else source.id}-dev"
            dev.append(source.model_copy(update={"scheme": "interleaved", "parts": ["dev"], "id": name, "title": name}))
            train[index] = source.model_copy(update={"scheme": "interleaved", "parts": ["train", "test"]})
    return recipe.model_copy(update={"train": train, "dev": dev})


def read_text(recipe: Recipe, seed: int, loaded: Loaded) -> RunText:
    dev, test, others = (
        [(source, source.sentences(loaded)) for source in sources]
        for sources in (recipe.dev, recipe.test, recipe.held_out)
    )
    held_out = HeldOutText(row.text for _, rows in dev + test + others for row in rows)
    by_standard = training_sentences(recipe, held_out, seed, loaded)
    raw = held_out.remove_from_raw(line for source in recipe.unlabelled for line in source.raw_lines())
    return RunText(by_standard, raw, dev, test)
