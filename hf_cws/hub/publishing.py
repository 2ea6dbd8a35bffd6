"""Publish a checkpoint to the Hub."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, RepoCard, get_token
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils import validate_repo_id
from transformers import AutoModelForTokenClassification, AutoTokenizer

from ..engine.checkpoint import Checkpoint
from ..locating import is_teacher, locate
from ..models.tokenization import CharBigramTokenizer
from ..records import read_record
from .cards import CURVE_FILE, bare_record, card_for_hub, render_card
from .leftovers import published_by_us
from .terms import CARD_FILE, LICENCE_FILE, RESEARCH_ONLY, WARNING, licence_text, read_credits, store_credits


class _CardRefused(ValueError):
    """Running the push again would not help."""


def _stage_model(folder: Path, stage: Path) -> None:
    if is_teacher(read_record(folder / "config.json")):
        shutil.copyfile(folder / "config.json", stage / "config.json")
        AutoTokenizer.from_pretrained(folder).save_pretrained(stage)
    else:
        Checkpoint.from_folder(folder)  # Refuses what would not load.
        AutoModelForTokenClassification.from_pretrained(folder).save_pretrained(stage)
        CharBigramTokenizer.from_pretrained(folder).save_pretrained(stage)
    # The original weights may be stored at half the size.
    shutil.copyfile(folder / "model.safetensors", stage / "model.safetensors")


def _stage_card(folder: Path, stage: Path, repository: str) -> None:
    credits = read_credits(folder)
    if credits:  # An empty list would vouch for a model of which nothing is known.
        store_credits(stage, credits)
    if (folder / CARD_FILE).exists():
        text = (folder / CARD_FILE).read_text(encoding="utf-8-sig")
    else:
        text = render_card(bare_record(repository.rpartition("/")[2], read_record(stage / "config.json"), credits))
    card = card_for_hub(text, repository, credits)
    card.save(stage / CARD_FILE)
    if (folder / CURVE_FILE).exists():
        shutil.copyfile(folder / CURVE_FILE, stage / CURVE_FILE)
    if card.data.get("license_link") == LICENCE_FILE:
        if (folder / LICENCE_FILE).exists():
            shutil.copyfile(folder / LICENCE_FILE, stage / LICENCE_FILE)
        elif card.data.get("license_name") == RESEARCH_ONLY:
            (stage / LICENCE_FILE).write_text(licence_text(credits), encoding="utf-8")
        else:
            raise FileNotFoundError(f"The card links to {LICENCE_FILE}, which {folder} lacks; put your licence there.")


@contextmanager
def staged_files(model: str | Path, repository: str) -> Iterator[list[Path]]:
    """The files of a push. They are saved afresh, so nothing else in a training folder can be among them."""
    validate_repo_id(repository)
    folder = locate(model)
    with TemporaryDirectory() as name:
        _stage_model(folder, Path(name))
        _stage_card(folder, Path(name), repository)
        yield sorted(Path(name).iterdir())


def _check_card(path: Path) -> None:
    try:
        RepoCard.load(path).validate()
    except ValueError as error:
        cause = " ".join(str(error).split())
        raise _CardRefused(f"The Hub refused the card ({cause}); correct the top of {CARD_FILE}.") from None


def _commit(api: HfApi, repository: str, revision: str | None, files: dict[str, Path]) -> str:
    """Add `files`, and delete what an earlier push of ours published and this one does not."""
    present = set(api.list_repo_files(repository, revision=revision))
    with TemporaryDirectory() as cache:

        def read(name: str) -> str:
            if name not in present:
                return ""
            path = api.hf_hub_download(repository, name, revision=revision, cache_dir=cache)
            return Path(path).read_text(encoding="utf-8", errors="replace")

        ours = published_by_us(present, read)
    if LICENCE_FILE in present - ours and LICENCE_FILE in files and _is_generated(files[LICENCE_FILE]):
        del files[LICENCE_FILE]  # The owner's own licence stays.
    operations: list[CommitOperationAdd | CommitOperationDelete] = [
        *(CommitOperationAdd(name, path) for name, path in files.items()),
        *(CommitOperationDelete(name) for name in sorted(ours - files.keys())),
    ]
    return api.create_commit(repository, operations, commit_message="Upload with hf_cws", revision=revision).commit_url


def _is_generated(licence: Path) -> bool:
    return licence.read_bytes().startswith(WARNING.encode())


def push(
    model: str | Path, repository: str, *, public: bool = False, token: str | None = None, revision: str | None = None
) -> str:
    """Publish a model or a teacher in one commit, and return its URL.

    `public` applies only if the repository is new. `revision` is a branch, made if need be, or a pull request's ref.
    """
    if not (token or get_token()):
        raise PermissionError("No Hugging Face token; run `hf auth login` or set HF_TOKEN.")
    api = HfApi(token=token)
    with staged_files(model, repository) as staged:
        files = {file.name: file for file in staged}
        try:
            _check_card(files[CARD_FILE])  # First, or a refusal would leave an empty repository.
            full_name = api.create_repo(repository, private=not public, exist_ok=True).repo_id
            if revision and not revision.startswith("refs/pr/"):
                api.create_branch(full_name, branch=revision, exist_ok=True)
            return _commit(api, full_name, revision, files)
        except _CardRefused:
            raise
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
