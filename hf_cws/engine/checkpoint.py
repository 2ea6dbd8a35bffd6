"""Read a checkpoint folder without torch, as plain float layers with batch norm folded in."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, deserialize

from ..models.checkpoint_format import BATCH_NORM_EPSILON, DCN_TYPE, JOINT_TYPE, check_format_version
from ..models.vocabulary import VOCABULARY_FILE, Vocabulary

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


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            self.config: dict[str, Any] = json.loads(self._file("config.json").read_bytes())
        except ValueError as error:
            raise self.damaged(f"config.json: {error}") from None
        if not isinstance(self.config, dict) or self.config.get("model_type") not in (DCN_TYPE, JOINT_TYPE):
            raise ValueError(f"{folder} is not an hf_cws model; give one of type {DCN_TYPE} or {JOINT_TYPE}.")
        check_format_version(self.config.get("format_version"))
        try:
            tensors = deserialize(self._file("model.safetensors").read_bytes())
        except SafetensorError as error:
            raise self.damaged(f"model.safetensors: {error}") from None
        self.tensors = {
            name: _as_float32(tensor) for name, tensor in tensors if tensor["dtype"] in _FLOAT_TYPES
        }
        self.vocabulary = Vocabulary.load(self._file(VOCABULARY_FILE))

    def _file(self, name: str) -> Path:
        if not (self.folder / name).is_file():
            raise FileNotFoundError(
                f"{self.folder} has no {name}; give a folder with a saved model and tokenizer."
            )
        return self.folder / name

    def damaged(self, cause: object) -> ValueError:
        return ValueError(f"{self.folder} is damaged ({cause}); copy or download the checkpoint again.")

    def tensor(self, name: str, *shape: int) -> np.ndarray:
        """Kernels trust every size, so each is checked here."""
        values = self.tensors.get(name)
        if values is None or values.shape != shape:
            raise self.damaged(f"{name} is missing or not of shape {shape}")
        if not np.isfinite(values).all():
            raise self.damaged(f"{name} holds values that are not finite")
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
