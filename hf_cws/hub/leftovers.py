"""Tell which of a repository's files an earlier push of ours put there, whichever way it was made."""

import json
import re
from collections.abc import Callable, Collection

from .. import __all__ as _OUR_CLASSES
from ..models.checkpoint_format import DCN_TYPE, JOINT_TYPE
from ..models.text_user_words import USER_WORDS_FILE
from ..models.text_vocabulary import VOCABULARY_FILE
from .cards import CURVE_FILE
from .terms import CARD_FILE, LICENCE_FILE, WARNING

_AUTO_CLASS = re.compile(r'"(\w+)\.(\w+)"')
_SIBLING_IMPORT = re.compile(r"^\s*from \.(\w+) import", re.MULTILINE)


def _model_code(files: Collection[str], read: Callable[[str], str]) -> set[str]:
    """The modules that the configs name for our classes, and all that those import. Their names change by version."""
    entries = _AUTO_CLASS.findall(read("config.json") + read("tokenizer_config.json"))
    waiting, found = [module for module, name in entries if name in _OUR_CLASSES], set()
    while waiting:
        if (file := f"{waiting.pop()}.py") in files and file not in found:
            found.add(file)
            waiting += _SIBLING_IMPORT.findall(read(file))
    return found


def _is_our_config(text: str) -> bool:
    try:
        return json.loads(text)["model_type"] in (DCN_TYPE, JOINT_TYPE)
    except ValueError, KeyError, TypeError:
        return False


def published_by_us(files: Collection[str], read: Callable[[str], str]) -> set[str]:
    """Those of `files` that are ours and that not every push replaces. `read` gives "" for a missing file."""
    ours = _model_code(files, read)
    if ours or _is_our_config(read("config.json")):
        ours |= {USER_WORDS_FILE, VOCABULARY_FILE}
    if f"![Dev scores during training]({CURVE_FILE})" in read(CARD_FILE):
        ours.add(CURVE_FILE)
    if read(LICENCE_FILE).startswith(WARNING):
        ours.add(LICENCE_FILE)
    return ours.intersection(files)
