"""`import hf_cws.jieba as jieba`: jieba's calls on this package's models. docs/jieba.md lists what differs."""

import logging

from .. import __version__ as __version__
from . import analyse as analyse
from . import posseg as posseg
from .tokenizer import Tokenizer as Tokenizer
from .tokenizer import dt as dt

add_word = dt.add_word
cut = dt.cut
cut_for_search = dt.cut_for_search
del_word = dt.del_word
initialize = dt.initialize
lcut = dt.lcut
lcut_for_search = dt.lcut_for_search
load_userdict = dt.load_userdict
set_dictionary = dt.set_dictionary
set_segmenter = dt.set_segmenter
suggest_freq = dt.suggest_freq
tokenize = dt.tokenize

DEFAULT_DICT = None
default_logger = logging.getLogger(__name__)


def setLogLevel(log_level: int | str) -> None:
    """Set the level of `default_logger`, to which nothing is written."""
    default_logger.setLevel(log_level)


def enable_parallel(processnum: int | None = None) -> None:
    """Does nothing. `Segmenter.cut_batch` is what uses every core."""


def disable_parallel() -> None:
    """Does nothing."""


def enable_paddle() -> None:
    """Does nothing: the model is already a neural one."""
