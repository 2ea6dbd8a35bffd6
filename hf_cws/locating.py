"""Find a checkpoint by its bundled name, its folder or its Hub id."""

import json
import os
import re
from pathlib import Path
from typing import Any

from .models.checkpoint_format import DCN_TYPE, JOINT_TYPE, check_format_version

BUNDLED = Path(__file__).parent / "checkpoints"
DEFAULT_SEGMENTER = DEFAULT_TAGGER = "dcn-small"
_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


def cache_folder() -> Path:
    """Where compiled kernels and pretrained vectors are kept."""
    base = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111 (never raises)
    return Path(os.environ.get("HF_CWS_CACHE") or Path(base, "hf_cws"))


def bundled_names() -> list[str]:
    return sorted(path.parent.name for path in BUNDLED.glob("*/config.json"))


def checkpoint_path(name: str = DEFAULT_SEGMENTER) -> str:
    """The folder of a bundled model, for `from_pretrained` and `pipeline`."""
    if name not in bundled_names():
        raise ValueError(f"No bundled model {name!r}; choose from {', '.join(bundled_names())}.")
    return str(BUNDLED / name)


def is_teacher(config: dict[str, Any]) -> bool:
    """A teacher is a stock model, known by its labels: the first is "STANDARD:B"."""
    return str((config.get("id2label") or {}).get("0")).endswith(":B")


def locate(
    model: str | os.PathLike[str],
    revision: str | None = None,
    token: str | bool | None = None,
    *,
    teacher: bool = False,
) -> Path:
    """A local folder that holds the model. A bundled name wins over a folder; write ./name for the folder.

    The weights of a Hub id are fetched only if its config is that of our models or, with `teacher`, of a teacher.
    """
    folder = BUNDLED / model if model in bundled_names() else Path(model).expanduser()
    if not folder.is_dir() and isinstance(model, str) and _HUB_ID.fullmatch(model):
        return _download(model, revision, token, teacher)
    if not folder.is_dir():
        raise FileNotFoundError(
            f"No model {os.fspath(model)!r}; give a folder, a Hub id or one of {', '.join(bundled_names())}."
        )
    if revision is not None:
        raise ValueError(f"A revision applies to a Hub id, and {os.fspath(model)!r} is local; leave it out.")
    return folder


def _check_config(repository: str, content: bytes, teacher: bool) -> None:
    try:
        config = dict(json.loads(content))
    except ValueError, TypeError:
        config = {}
    if teacher:
        if not is_teacher(config):
            raise ValueError(f"{repository} is not a teacher; make one with `hf-cws train teacher`.")
    elif config.get("model_type") in (DCN_TYPE, JOINT_TYPE):
        check_format_version(config.get("format_version"))
    else:
        raise ValueError(f"{repository} is not an hf_cws model; give one of type {DCN_TYPE} or {JOINT_TYPE}.")


def _download(repository: str, revision: str | None, token: str | bool | None, teacher: bool) -> Path:
    from huggingface_hub import snapshot_download

    def fetch(*patterns: str) -> Path:
        options: dict[str, Any] = {"allow_patterns": list(patterns), "ignore_patterns": "*/*"}
        try:
            return Path(snapshot_download(repository, revision=revision, token=token, **options))
        except Exception as error:  # The Hub client's and the HTTP client's errors share no base class.
            cause = str(error).strip().splitlines()[0]
            raise OSError(
                f"{repository} is not a local folder and could not be fetched from the Hub ({cause}); "
                "check the id, the revision, your token and the connection."
            ) from error

    config = fetch("config.json") / "config.json"
    _check_config(repository, config.read_bytes() if config.exists() else b"", teacher)
    return fetch("*.json", "*.safetensors", "README.md")  # The card may be all that states the model's terms.
