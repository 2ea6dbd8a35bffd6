"""Publish a checkpoint to the Hub."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import CommitOperationAdd, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils import validate_repo_id
from transformers import AutoModelForTokenClassification

from ..engine.checkpoint import Checkpoint
from ..locating import locate
from ..models.tokenization import CharBigramTokenizer
from .cards import CARD_FILE, CURVE_FILE, bare_record, render_card, with_model_id


@contextmanager
def staged_files(model: str | Path, repository: str) -> Iterator[list[Path]]:
    """The files of a push. They are saved afresh, so nothing else in a training folder can be among them."""
    validate_repo_id(repository)
    folder = locate(model)
    config = Checkpoint.from_folder(folder).config
    with TemporaryDirectory() as name:
        stage = Path(name)
        AutoModelForTokenClassification.from_pretrained(folder).save_pretrained(stage)
        CharBigramTokenizer.from_pretrained(folder).save_pretrained(stage)
        for file in ("model.safetensors", CURVE_FILE):  # The original weights may be stored at half the size.
            if (folder / file).exists():
                shutil.copyfile(folder / file, stage / file)
        if (folder / CARD_FILE).exists():
            card = (folder / CARD_FILE).read_text(encoding="utf-8")
        else:
            card = render_card(bare_record(repository.rpartition("/")[2], config))
        (stage / CARD_FILE).write_text(with_model_id(card, repository), encoding="utf-8")
        yield sorted(stage.iterdir())


def push(model: str | Path, repository: str, *, public: bool = False, token: str | None = None) -> str:
    """Publish in one commit, and return its URL. `public` applies only if the repository is new."""
    if not (token or get_token()):
        raise PermissionError("No Hugging Face token; run `hf auth login` or set HF_TOKEN.")
    api = HfApi(token=token)
    with staged_files(model, repository) as files:
        try:
            created = api.create_repo(repository, private=not public, exist_ok=True)
            additions = [CommitOperationAdd(file.name, file) for file in files]
            return api.create_commit(created.repo_id, additions, commit_message="Upload with hf_cws").commit_url
        except Exception as error:  # The Hub client's and the HTTP client's errors share no base class.
            cause = error if isinstance(error, HfHubHTTPError) else error.__cause__ or error
            if isinstance(cause, HfHubHTTPError) and cause.response.status_code in (401, 403):
                raise PermissionError(
                    f"The Hub refused the push to {repository} ({cause.response.status_code}); "
                    "check that your token may write there."
                ) from error
            raise OSError(
                f"The push to {repository} did not finish ({' '.join(str(cause).split())}); "
                "nothing was committed, so run it again."
            ) from error
