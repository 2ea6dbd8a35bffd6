"""Say what to install when a call needs a library that this install lacks."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

# By import name. The full distribution has these, and hf-cws-lite does not.
FULL_INSTALL = frozenset(
    "accelerate datasets evaluate matplotlib pydantic scipy tokenizers torch transformers".split()  # noqa: SIM905
)
_ADVICE = {
    **dict.fromkeys(FULL_INSTALL, "install the full hf-cws: in a clone, `pip uninstall hf-cws-lite && pip install .`"),
    "gensim": "in a conda environment of Python 3.14, run `conda install -c conda-forge gensim`",
    "gradio": "run `pip install gradio`, or install the `demo` extra",
    **{name: f"run `pip install {name}`" for name in ("jieba", "pandas", "playwright", "pyarrow", "pyspark", "spacy")},
}


def is_optional(module: str | None) -> bool:
    """Whether a sound install may lack this module."""
    return module in _ADVICE


@contextmanager
def needing_full_install() -> Iterator[None]:
    """Turn a missing optional library into a ModuleNotFoundError of one line that says what to install.

    It is also a decorator. A module that is missing from inside a library is a broken install, and passes as it is.
    """
    try:
        yield
    except ModuleNotFoundError as error:
        library = (error.name or "").partition(".")[0]
        if not is_optional(library) or (library != error.name and _is_loaded(library)):
            raise
        message = f"This needs {library}, which is not installed; {_ADVICE[library]}."
        raise ModuleNotFoundError(message, name=library) from None


def _is_loaded(library: str) -> bool:
    return sys.modules.get(library) is not None
