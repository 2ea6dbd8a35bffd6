"""What both readers of a checkpoint, torch and the engine, must agree on."""

from collections.abc import Sequence

FORMAT_VERSION = 1
DCN_TYPE, JOINT_TYPE = "hf_cws_dcn", "hf_cws_joint"
UNTAGGED = "WORD"  # The one "tag" of a model without POS.
BATCH_NORM_EPSILON = 1e-5


def damaged(name: object, cause: object) -> ValueError:
    return ValueError(f"{name} is damaged ({cause}); copy or download the checkpoint again.")


def check_format_version(version: object) -> None:
    if version != FORMAT_VERSION:
        raise ValueError(
            f"The checkpoint has format version {version!r} and this hf_cws reads {FORMAT_VERSION}; upgrade hf_cws."
        )


def head_index(standards: Sequence[str], standard: str | None) -> int:
    if standard is not None and standard not in standards:
        raise ValueError(f"This model has no standard {standard!r}; choose from: {', '.join(standards)}.")
    return 0 if standard is None else list(standards).index(standard)
