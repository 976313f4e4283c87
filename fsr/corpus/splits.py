"""The parts of a data set, and holding one out where the data has none."""

from collections.abc import Sequence
from typing import Literal, TypeVar

Split = Literal["train", "dev", "test"]
Item = TypeVar("Item")

SPLIT_NAMES: dict[str, Split] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing"), "test"),
}


def last_share(items: Sequence[Item], share: float) -> Sequence[Item]:
    """The takes or signers to hold out: at least one, if that leaves one to train on.

    They are the last, since neighbouring takes are alike and a random choice would flatter.

    >>> last_share("abcdefgh", 0.25), last_share("ab", 0.1), last_share("a", 0.5)
    ('gh', 'b', '')
    """
    return items[max(1, len(items) - max(1, round(share * len(items)))) :]
