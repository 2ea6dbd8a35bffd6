"""Read a checkpoint folder without torch, as plain float layers with batch norm folded in."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, deserialize

from ..locating import locate
from ..models.checkpoint_format import BATCH_NORM_EPSILON, DCN_TYPE, JOINT_TYPE, check_format_version, damaged
from ..models.text_vocabulary import VOCABULARY_FILE, Vocabulary

_FLOAT_TYPES = {"F16": np.float16, "F32": np.float32, "F64": np.float64, "BF16": np.uint16}


@dataclass
class Affine:
    weight: np.ndarray  # (outputs, taps, inputs)
    bias: np.ndarray


def _as_float32(tensor: dict[str, Any]) -> np.ndarray:
    values = np.frombuffer(tensor["data"], _FLOAT_TYPES[tensor["dtype"]]).reshape(tensor["shape"])
    if tensor["dtype"] == "BF16":  # NumPy has no such type, but it is the upper half of a float32.
        return (values.astype(np.uint32) << 16).view(np.float32)
    return values.astype(np.float32, copy=False)


def read_files(folder: Path) -> dict[str, bytes]:
    """All that the engine needs of a checkpoint."""
    names = ("config.json", "model.safetensors", VOCABULARY_FILE)
    for name in names:
        if not (folder / name).is_file():
            raise FileNotFoundError(f"{folder} has no {name}; give a folder with a saved model and tokenizer.")
    return {name: (folder / name).read_bytes() for name in names}


@dataclass(frozen=True)
class ModelFiles:
    """A model as it is pickled: with its files unless it is bundled, so that it opens without its folder or a token."""

    name: str
    contents: dict[str, bytes] | None = None

    def open(self) -> "Checkpoint":
        return Checkpoint(self.name, self.contents or read_files(locate(self.name)))


class Checkpoint:
    def __init__(self, name: str, files: dict[str, bytes]) -> None:
        self.name = name
        try:
            self.config: dict[str, Any] = json.loads(files["config.json"])
        except ValueError as error:
            raise damaged(name, f"config.json: {error}") from None
        if not isinstance(self.config, dict) or self.config.get("model_type") not in (DCN_TYPE, JOINT_TYPE):
            raise ValueError(f"{name} is not an hf_cws model; give one of type {DCN_TYPE} or {JOINT_TYPE}.")
        check_format_version(self.config.get("format_version"))
        try:
            tensors = deserialize(files["model.safetensors"])
        except SafetensorError as error:
            raise damaged(name, f"model.safetensors: {error}") from None
        self.tensors = {key: _as_float32(tensor) for key, tensor in tensors if tensor["dtype"] in _FLOAT_TYPES}
        self.vocabulary = Vocabulary.from_bytes(files[VOCABULARY_FILE], name)

    @classmethod
    def from_folder(cls, folder: Path) -> "Checkpoint":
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
