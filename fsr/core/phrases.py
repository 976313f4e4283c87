"""Counts and lists, as messages word them."""

from collections.abc import Sequence


def some_of(names: Sequence[str], most: int = 10) -> str:
    """
    >>> some_of(["AB", "AC", "BA"], most=2)
    'AB, AC and 1 more'
    """
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "frame"), counted(1200, "frame")
    ('1 frame', '1,200 frames')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shown_name(name: str, synthetic: bool) -> str:
    """A corpus's name, which says so if the corpus is synthetic."""
    return f"{name} (synthetic)" if synthetic and "synthetic" not in name else name
