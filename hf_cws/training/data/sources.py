"""What a recipe may do to a corpus, beyond reading it."""

from ...corpora import Sentence
from ...corpora.catalogue import Loaded, Source
from ...segmenter import Segmenter
from .relabelling import regrouped, segmented
from .swapping import NAME_TAG

_LONGEST_NAME_PART = 2


def with_whole_names(sentence: Sentence) -> Sentence:
    """Join each surname to its given name, which the PKU standard tags as two words."""
    words: list[str] = []
    tags: list[str] = []
    follows_surname = False
    for word, tag in zip(sentence.words, sentence.pos, strict=True):
        is_part = tag == NAME_TAG and len(word) <= _LONGEST_NAME_PART
        if is_part and follows_surname and words[-1] + word in sentence.text:
            words[-1] += word
            follows_surname = False
        else:
            words.append(word)
            tags.append(tag)
            follows_surname = is_part
    return Sentence(sentence.text, words, tags)


class RecipeSource(Source):
    """docs/training.md describes each field."""

    segment_with: str | None = None
    tag_with: str | None = None
    everyday_with: Source | None = None
    join_names: bool = False
    swaps: int = 0
    repeat: int = 1
    spare_dev: bool = False

    def sentences(self, loaded: Loaded | None = None) -> list[Sentence]:
        if self.segment_with:
            sentences = segmented(self, self.segment_with)
        else:
            sentences = Source.sentences(self.model_copy(update={"keep_tags": True}), loaded)
        if self.tag_with:
            tagger = Segmenter.from_pretrained(self.tag_with)
            sentences = [row._replace(pos=[tag for _, tag in tagger.tag_words(row.words)]) for row in sentences]
        if self.everyday_with:
            sentences = regrouped(sentences, self.everyday_with, self.title)
        if self.join_names:
            if not all(row.pos for row in sentences):
                raise ValueError(f"join_names needs PKU tags, which {self.title} lacks; add tag_with: tagger-small.")
            sentences = list(map(with_whole_names, sentences))
        return self.as_asked(sentences)

    def as_asked(self, sentences: list[Sentence]) -> list[Sentence]:
        """Without their tags, if those are not to be learnt."""
        return sentences if self.keep_tags or self.tag_with else [sentence._replace(pos=[]) for sentence in sentences]
