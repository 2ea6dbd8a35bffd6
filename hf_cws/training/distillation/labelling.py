"""Label raw text with a teacher, starting where it teaches a student most."""

import shutil
from collections.abc import Sequence
from itertools import accumulate, takewhile
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm
from transformers import AutoModelForTokenClassification, AutoTokenizer

from ...corpora import Sentence
from ...corpora.catalogue import Source
from ...evaluation import head_for
from ...locating import locate
from ...models.text_characters import SPACE, character_kinds, code_points
from ...models.text_files import read_lines
from ...models.text_rules import CUT, FREE
from ...models.text_vocabulary import pack
from ...output_files import write_atomically
from ...records import labelling_record_path, read_labelling_record, write_labelling_record
from ...tokens import Token, as_conllu
from ..data.encoding import label_logits
from ..digests import digest, file_digest
from ..record import inherited_credits, source_credit
from .teacher import Teacher

_SHORTEST_PIECE = 6
_PIECES_SCORED_TOGETHER = 20_000
_PIECES_IN_A_PART = 1000
_LEAST_DOUBT = 0.02
_EXAMPLES_OF_A_DOUBT = 3


class Labeller:
    """The student has usually seen more gold text than the teacher had time for, so it gets a vote too."""

    def __init__(self, teacher: str, student: str, standard: str | None, student_weight: float, bf16: bool) -> None:
        self.folders = locate(teacher, teacher=True), locate(student)
        self.teacher = Teacher.from_pretrained(str(self.folders[0]), dtype=torch.bfloat16 if bf16 else torch.float32)
        self.student = AutoModelForTokenClassification.from_pretrained(self.folders[1])
        self.tokenizer = AutoTokenizer.from_pretrained(self.folders[1])
        self.standard = standard or self.teacher.standards[0]
        self.student_standard = head_for(self.standard, self.student.config.standards)
        self.student_weight = student_weight
        if device := torch.accelerator.current_accelerator(check_available=True):
            self.teacher.model.to(device)

    def student_odds(self, texts: Sequence[str]) -> list[np.ndarray]:
        """The log-odds that a word starts at each character."""
        odds = {}
        for rows, logits in label_logits(self.student, self.tokenizer, texts, self.student_standard):
            batch = (logits[..., 1::2].logsumexp(-1) - logits[..., 2::2].logsumexp(-1)).numpy()
            odds.update({row: values[: len(texts[row])] for row, values in zip(rows, batch, strict=True)})
        return [odds[row] for row in range(len(texts))]

    def rank(self, pieces: Sequence[str]) -> np.ndarray:
        """Order pieces by doubt per character. A recurring doubt counts most, but only a few times."""
        found = []
        for start in tqdm(range(0, len(pieces), _PIECES_SCORED_TOGETHER), "Finding doubts", disable=None):
            group = pieces[start : start + _PIECES_SCORED_TOGETHER]
            odds = np.concatenate(self.student_odds(group))
            doubts = 1 / (1 + np.exp(np.abs(odds).clip(max=20)))
            pairs = pack(self.tokenizer.vocabulary.symbols[code_points(" " + "".join(group))], 2)
            owners = np.repeat(np.arange(start, start + len(group)), [len(piece) for piece in group])
            kept = (doubts > _LEAST_DOUBT) & (character_kinds()[code_points("".join(group))] != SPACE)
            found.append((pairs[kept], doubts[kept], owners[kept]))
        pairs, doubts, owners = map(np.concatenate, zip(*found, strict=True))
        order = np.lexsort((np.random.default_rng(0).permutation(len(pieces))[owners], pairs))
        pairs, doubts, owners = pairs[order], doubts[order], owners[order]
        first, last = pairs.searchsorted(pairs), pairs.searchsorted(pairs, "right")
        # A pair that is doubtful only once is as likely to be noise as a word, and counts for nothing.
        worth = np.sqrt(doubts) * np.log(last - first) * (np.arange(len(pairs)) - first < _EXAMPLES_OF_A_DOUBT)
        totals = np.bincount(owners, worth, len(pieces))
        return np.argsort(-totals / (np.array([len(piece) for piece in pieces]) + _SHORTEST_PIECE), kind="stable")

    def label(self, texts: Sequence[str]) -> list[Sentence]:
        compact = ["".join(text.split()) for text in texts]
        opinions = zip(self.teacher.score(compact, self.standard), self.student_odds(texts), strict=True)
        sentences = []
        for text, characters, (scores, odds) in zip(texts, compact, opinions, strict=True):
            in_word = character_kinds()[code_points(text)] != SPACE
            verdicts = self.tokenizer.constraints(text)[in_word]
            starts = np.where(
                verdicts == FREE, scores.starts + self.student_weight * odds[in_word] > 0, verdicts == CUT
            )
            sentences.append(self.teacher.to_sentence(characters, starts, scores.tags)._replace(text=text))
        return sentences


def _as_conllu(sentence: Sentence) -> str:
    tokens, end = [], 0
    for index, word in enumerate(sentence.words):
        start = sentence.text.index(word, end)
        end = start + len(word)
        tokens.append(Token(word, start, end, sentence.pos[index] if sentence.pos else None))
    return as_conllu(sentence.text, tokens, with_tags=bool(sentence.pos))


def _work_folder(labeller: Labeller, sources: Sequence[Source], output: Path) -> Path:
    """Named after all that the labels depend on, so that stale parts are never reused."""
    inputs = [Path(source.path).expanduser() for source in sources]
    if output.exists() and any(map(output.samefile, inputs)):
        raise ValueError("The output would overwrite an input; write to another file.")
    if (record := labelling_record_path(output)).exists() and not read_labelling_record(output):
        raise FileExistsError(f"The output's credits would overwrite {record}; write to another file.")
    files = [*inputs, *labeller.folders]
    settings = (
        list(map(file_digest, files)),
        [source.encoding for source in sources],
        labeller.standard,
        labeller.student_weight,
        labeller.teacher.model.dtype,
    )
    folder = Path(f"{output}.parts") / digest(settings)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _ranked_pieces(labeller: Labeller, sources: Sequence[Source], path: Path) -> list[str]:
    if not path.exists():
        found = (piece for source in sources for line in source.raw_lines() for piece in labeller.teacher.pieces(line))
        pieces = [" ".join(piece.split()) for piece in dict.fromkeys(found) if len(piece) >= _SHORTEST_PIECE]
        if not pieces:
            raise ValueError(f"The input has no line of {_SHORTEST_PIECE} characters or more to label.")
        with write_atomically(path) as file:
            file.writelines(f"{pieces[index]}\n".encode() for index in labeller.rank(pieces))
    return list(read_lines(path))


def label_files(labeller: Labeller, sources: Sequence[Source], output: Path, characters: int) -> int:
    """Write CoNLL-U, and beside it the credits that a student's card needs. Returns the characters labelled.

    Finished parts are kept, so a rerun resumes, and a larger `characters` adds to them.
    """
    folder = _work_folder(labeller, sources, output)
    ranked = _ranked_pieces(labeller, sources, folder / "ranked.txt")
    count = 1 + sum(1 for _ in takewhile(lambda total: total < characters, accumulate(map(len, ranked))))
    ranked, parts = ranked[:count], []
    for start in tqdm(range(0, len(ranked), _PIECES_IN_A_PART), "Labelling", disable=None):
        pieces = ranked[start : start + _PIECES_IN_A_PART]
        parts.append(part := folder / f"{start}-{start + len(pieces)}.conllu")
        if not part.exists():
            text = "".join(map(_as_conllu, labeller.label(pieces)))
            with write_atomically(part) as file:
                file.write(text.encode())
    with write_atomically(output) as file:
        for part in parts:
            with part.open("rb") as source_file:
                shutil.copyfileobj(source_file, file)
    credits = [source_credit("model-labelled text", source) for source in sources]
    for model_folder, role in zip(labeller.folders, ("the teacher", "the labelling student"), strict=True):
        credits += inherited_credits(model_folder, role)
    write_labelling_record(output, labeller.standard, credits)
    return sum(map(len, ranked))
