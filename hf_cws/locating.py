"""Find a checkpoint by its bundled name, its folder or its Hub id."""

import os
import re
from pathlib import Path

BUNDLED = Path(__file__).parent / "checkpoints"
DEFAULT_SEGMENTER, DEFAULT_TAGGER = "dcn-small", "tagger-small"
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


def locate(model: str | os.PathLike[str], revision: str | None = None, token: str | bool | None = None) -> Path:
    """A local folder that holds the model. A bundled name wins over a folder; write ./name for the folder."""
    folder = BUNDLED / model if model in bundled_names() else Path(model).expanduser()
    if not folder.is_dir() and isinstance(model, str) and _HUB_ID.fullmatch(model):
        return _download(model, revision, token)
    if not folder.is_dir():
        raise FileNotFoundError(
            f"No model {os.fspath(model)!r}; give a folder, a Hub id or one of {', '.join(bundled_names())}."
        )
    if revision is not None:
        raise ValueError(f"A revision applies to a Hub id, and {os.fspath(model)!r} is local; leave it out.")
    return folder


def _download(repository: str, revision: str | None, token: str | bool | None) -> Path:
    from huggingface_hub import snapshot_download

    try:
        patterns = ["*.json", "*.safetensors"]
        return Path(snapshot_download(repository, revision=revision, token=token, allow_patterns=patterns))
    except Exception as error:  # The Hub client's and the HTTP client's errors share no base class.
        cause = str(error).strip().splitlines()[0]
        raise OSError(
            f"{repository} is not a local folder and could not be fetched from the Hub ({cause}); "
            "check the id, the revision, your token and the connection."
        ) from error
