"""Read a checkpoint folder without torch, as plain float layers with batch norm folded in."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, deserialize

from ..locating import locate
from ..models.checkpoint_format import (
    BATCH_NORM_EPSILON,
    DCN_TYPE,
    JOINT_TYPE,
    check_format_version,
    check_weights,
    damaged,
    has_user_words,
    read_settings,
)
from ..models.text_dictionary_file import stored_user_words
from ..models.text_user_words import USER_WORDS_FILE, UserWords
from ..models.text_vocabulary import VOCABULARY_FILE, Vocabulary

_TYPES = {"F16": np.float16, "F32": np.float32, "F64": np.float64, "BF16": np.uint16, "I32": np.int32, "I64": np.int64}
_TOKENS_FILE = "tokenizer.json"


@dataclass
class Affine:
    weight: np.ndarray  # (outputs, taps, inputs)
    bias: np.ndarray


def _as_array(tensor: dict[str, Any]) -> np.ndarray:
    """Floats become float32."""
    values = np.frombuffer(tensor["data"], _TYPES[tensor["dtype"]]).reshape(tensor["shape"])
    if tensor["dtype"] == "BF16":  # NumPy has no such type, but it is the upper half of a float32.
        return (values.astype(np.uint32) << 16).view(np.float32)
    return values.astype(np.float32, copy=False) if values.dtype.kind == "f" else values


def read_files(folder: Path) -> dict[str, bytes]:
    """All that the engine needs of a checkpoint."""
    names = ("config.json", "model.safetensors", VOCABULARY_FILE)
    for name in names:
        if not (folder / name).is_file():
            raise FileNotFoundError(f"{folder} has no {name}; give a folder with a saved model and tokenizer.")
    return {name: (folder / name).read_bytes() for name in (*names, _TOKENS_FILE) if (folder / name).is_file()}


def read_user_words(folder: Path) -> UserWords:
    """The dictionary that belongs to a checkpoint, which is usually none."""
    file = folder / "tokenizer_config.json"
    belongs = not file.is_file() or has_user_words(read_settings(file.read_bytes(), file.name, folder))
    return stored_user_words(folder / USER_WORDS_FILE if belongs else None)


@dataclass(frozen=True)
class ModelFiles:
    """A model as it is pickled: with its files unless it is bundled, so that it opens without its folder or a token."""

    name: str
    contents: dict[str, bytes] | None = None

    def open(self) -> Checkpoint:
        return Checkpoint(self.name, self.contents or read_files(locate(self.name)))


class Checkpoint:
    def __init__(self, name: str, files: dict[str, bytes]) -> None:
        self.name = name
        self.config = read_settings(files["config.json"], "config.json", name)
        if self.config.get("model_type") not in (DCN_TYPE, JOINT_TYPE):
            raise ValueError(f"{name} is not an hf_cws model; give one of type {DCN_TYPE} or {JOINT_TYPE}.")
        check_format_version(self.config.get("format_version"))
        try:
            tensors = deserialize(files["model.safetensors"])
        except SafetensorError as error:
            raise damaged(name, f"model.safetensors: {error}") from None
        self.tensors = {key: _as_array(tensor) for key, tensor in tensors if tensor["dtype"] in _TYPES}
        self.vocabulary = Vocabulary.from_bytes(files[VOCABULARY_FILE], name)
        try:
            check_weights(self.config, self.tensors, name)
            self.vocabulary.check_belongs(self.config, files.get(_TOKENS_FILE), name)
        except TypeError as error:
            raise damaged(name, f"config.json: wrong {error}") from None

    @classmethod
    def from_folder(cls, folder: Path) -> Checkpoint:
        return cls(str(folder), read_files(folder))

    def tensor(self, name: str, *shape: int) -> np.ndarray:
        """Kernels trust every size, so each is checked here."""
        values = self.tensors.get(name)
        if values is None or values.shape != shape:
            raise damaged(self.name, f"{name} is missing or not of shape {shape}")
        if not np.isfinite(values).all():
            raise damaged(self.name, f"{name} holds values that are not finite")
        return values

    def affine(self, name: str, outputs: int, inputs: int, taps: int = 1) -> Affine:
        weight = self.tensor(f"{name}.weight", outputs, taps * inputs).reshape(outputs, taps, inputs)
        return Affine(weight, self.tensor(f"{name}.bias", outputs))

    def block(self, index: int, inputs: int) -> Affine:
        width = self.config["hidden_size"]
        layer = self.affine(f"blocks.{index}.convolution", width, inputs, self.config["kernel_size"])
        if not self.config["batch_norm"]:
            return layer
        gain, shift, mean, variance = (
            self.tensor(f"blocks.{index}.norm.{name}", width)
            for name in ("weight", "bias", "running_mean", "running_var")
        )
        factor = gain / np.sqrt(variance + BATCH_NORM_EPSILON)
        return Affine(layer.weight * factor[:, None, None], (layer.bias - mean) * factor + shift)
