"""The four corpora of the SIGHAN 2005 bakeoff, from the folder or zip as published."""

import zipfile
from pathlib import Path

from datasets import DatasetDict, DownloadConfig, DownloadManager

from ..models.text_files import File, as_path
from .formats import read_file, read_word_list
from .schema import to_dataset

SIGHAN_URL = "http://sighan.cs.uchicago.edu/bakeoff2005/data/icwb2-data.zip"
SIGHAN_CORPORA = ("pku", "msr", "as", "cityu")


def _find_root(name: str | None, path: File | None, url: str) -> Path | zipfile.Path:
    if name not in SIGHAN_CORPORA:
        raise ValueError(f"Unknown SIGHAN corpus {name!r}; name one of {', '.join(SIGHAN_CORPORA)}.")
    if path is None:
        try:
            path = DownloadManager(download_config=DownloadConfig(use_etag=False)).download(url)
        except Exception as error:  # The HTTP client's errors share no base class.
            raise OSError(f"Could not fetch {url} ({error}); download it and give its path.") from None
    root = as_path(path)
    if isinstance(root, Path) and zipfile.is_zipfile(root):
        root = zipfile.Path(root)
    if root.is_dir():
        for folder in (root, *root.iterdir()):
            if (folder / "gold").exists() or (folder / "training").exists():
                return folder
    raise FileNotFoundError(f"{path} is not the icwb2-data folder or zip: it has no gold/ or training/.")


def load_sighan(name: str | None, path: File | None = None, *, url: str = SIGHAN_URL) -> DatasetDict:
    """Load the train and test splits that are present. Without `path`, fetch and cache the zip."""
    root = _find_root(name, path, url)
    files = {
        "train": root / "training" / f"{name}_training.utf8",
        # A few lines of testing/ differ from the gold file, so the input comes from here too.
        "test": root / "gold" / ("as_testing_gold.utf8" if name == "as" else f"{name}_test_gold.utf8"),
    }
    return DatasetDict({split: to_dataset(read_file(file, "words")) for split, file in files.items() if file.exists()})


def load_sighan_words(name: str | None, path: File | None = None, *, url: str = SIGHAN_URL) -> set[str]:
    """The official training word list, which defines the out-of-vocabulary words."""
    return read_word_list(_find_root(name, path, url) / "gold" / f"{name}_training_words.utf8")
