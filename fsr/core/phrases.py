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
