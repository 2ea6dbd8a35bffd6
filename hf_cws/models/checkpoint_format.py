"""What both readers of a checkpoint, torch and the engine, must agree on."""

import json
import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

FORMAT_VERSION = 2  # It only added settings and weights, so format 1 is read as it is.
DCN_TYPE, JOINT_TYPE = "hf_cws_dcn", "hf_cws_joint"
UNTAGGED = "WORD"  # The one "tag" of a model without POS.
BATCH_NORM_EPSILON = 1e-5
LONGEST_TAGGED_WORD = 6  # To a word tagger, longer words have this length.
# Weights that exist only if a setting is on. The early exit and the auxiliary tasks may be switched off later.
_OPTIONAL_WEIGHTS = {
    ".norm.": "batch_norm",
    "embedding.topics": "topics",
    "embedding.bigram": "bigram_size",
    "embedding.lexicon.": "lexicon_size",
    "attention.": "attention_window",
    "tagger.": "word_tags",
}


def damaged(name: object, cause: object) -> ValueError:
    return ValueError(f"{name} is damaged ({cause}); copy or download the checkpoint again.")


def read_settings(content: bytes, file: str, checkpoint: object) -> dict[str, Any]:
    """One of a checkpoint's JSON files."""
    try:
        settings = json.loads(content)
    except ValueError as error:
        raise damaged(checkpoint, f"{file}: {error}") from None
    if not isinstance(settings, dict):
        raise damaged(checkpoint, f"{file} holds no settings")
    return settings


def check_weights(config: Mapping[str, Any], names: Iterable[str], checkpoint: object) -> None:
    """Refuse weights that the configuration does not account for. A reader would skip them, and compute nonsense."""
    standards = len(config.get("standards", ()))
    counts = {"blocks": ("num_hidden_layers", config.get("num_hidden_layers")), "heads": ("standards", standards)}
    for name in sorted(names):
        part, _, rest = name.partition(".")
        settings = [setting for text, setting in _OPTIONAL_WEIGHTS.items() if text in name and not config.get(setting)]
        if part in counts and rest.partition(".")[0] not in map(str, range(counts[part][1] or 0)):
            settings.append(counts[part][0])
        if part == "corrections" and standards < 2:
            settings.append("standards")
        if settings:
            raise damaged(checkpoint, f"{settings[0]} in config.json does not account for the weight {name}")


def known_tags(config: Mapping[str, Any]) -> list[str]:
    """The tags that a model can give. A DCN's are among its labels only on request."""
    return list(config.get("word_tags") or config.get("pos_tags") or ())


def has_user_words(tokenizer_config: Mapping[str, Any]) -> bool:
    """Whether a user_words.json belongs to the checkpoint. An upload deletes nothing, so an old one may linger."""
    return tokenizer_config.get("has_user_words") is not False


def check_format_version(version: object) -> None:
    if version not in range(1, FORMAT_VERSION + 1):
        raise ValueError(
            f"The checkpoint has format version {version!r} and we read up to {FORMAT_VERSION}; upgrade hf_cws."
        )


def head_index(standards: Sequence[str], standard: str | None) -> int:
    if standard is not None and standard not in standards:
        raise ValueError(f"This model has no standard {standard!r}; choose from: {', '.join(standards)}.")
    return 0 if standard is None else list(standards).index(standard)


def follow_umask(folder: Path) -> None:
    """safetensors makes files that only their owner can read; give them the mode that config.json got."""
    for weights in folder.glob("model*.safetensors"):
        with suppress(OSError):  # Some file systems have no modes, and only the main process saves a configuration.
            shutil.copymode(folder / "config.json", weights)
