"""Chinese word segmentation and POS tagging as Hugging Face models.

Importing this package is cheap: each name below is imported on first use, and the Auto classes are
registered when transformers is imported, whether before or after.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import wrapt

from .requirements import needing_full_install

if TYPE_CHECKING:
    from .corpora import load_corpus as load_corpus
    from .evaluation import load_metric as load_metric
    from .locating import checkpoint_path as checkpoint_path
    from .models.configuration import DCNConfig as DCNConfig
    from .models.configuration import JointTaggerConfig as JointTaggerConfig
    from .models.modeling_dcn import DCNForTokenClassification as DCNForTokenClassification
    from .models.modeling_joint import JointTaggerForTokenClassification as JointTaggerForTokenClassification
    from .models.tokenization import CharBigramTokenizer as CharBigramTokenizer
    from .segmenter import Segmenter as Segmenter
    from .sentence_splitting import sentences as sentences
    from .tokens import Token as Token

__version__ = "0.2.0"

_MODULES = {
    "Segmenter": "segmenter",
    "Token": "tokens",
    "sentences": "sentence_splitting",
    "checkpoint_path": "locating",
    "load_corpus": "corpora",
    "load_metric": "evaluation",
    "CharBigramTokenizer": "models.tokenization",
    "DCNConfig": "models.configuration",
    "DCNForTokenClassification": "models.modeling_dcn",
    "JointTaggerConfig": "models.configuration",
    "JointTaggerForTokenClassification": "models.modeling_joint",
}
__all__ = list(_MODULES)
_TRANSFORMERS_USERS = [
    f"{__name__}.models.{name}"
    for name in (
        "configuration",
        "network_layers",
        "network_word_tagger",
        "modeling",
        "modeling_dcn",
        "modeling_joint",
        "tokenization",
    )
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'hf_cws' has no attribute {name!r}")
    with needing_full_install():
        return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]


def _register(_: object) -> None:
    """This runs inside other people's imports, so it must never raise."""
    try:
        if find_spec("torch"):
            import_module(".registration", __name__)
    except Exception as error:
        # If one of our own modules is what imports transformers, it is half done; its hook tries again.
        if getattr(error, "name", None) not in _TRANSFORMERS_USERS:
            import logging

            logging.getLogger(__name__).warning("transformers' Auto classes cannot load hf_cws models: %r", error)


for _module in ("transformers", *_TRANSFORMERS_USERS):
    wrapt.register_post_import_hook(_register, _module)
