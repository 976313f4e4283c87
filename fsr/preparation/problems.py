"""What can be wrong with a corpus, in words."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from fsr.errors import FsrError

_NAMED = 10


@dataclass(frozen=True, slots=True)
class Problem:
    message: str
    is_error: bool = True
    """An error spoils results or stops a task. Anything else is a warning."""


def stop_on_error(problems: Sequence[Problem]) -> None:
    """Raise the first error, or else log the warnings."""
    errors = [problem.message for problem in problems if problem.is_error]
    if errors:
        more = " There are more problems; `fsr check` lists them." if len(errors) > 1 else ""
        raise FsrError(errors[0] + more)
    for problem in problems:
        logging.getLogger(__name__).warning("warning: %s", problem.message)


def some_of(names: Sequence[str], most: int = _NAMED) -> str:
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


def by_remedy(messages: Iterable[str]) -> list[Problem]:
    """Errors, with only the first few of each kind, so that a common kind hides no rare one."""
    kinds: dict[str, list[str]] = {}
    for message in messages:
        kinds.setdefault(message.rpartition(". ")[2], []).append(message)
    problems: list[Problem] = []
    for kind in kinds.values():
        *first, last = kind[: 2 * _NAMED]
        if rest := len(kind) - len(first) - 1:
            last += f" The same goes for {rest:,} more."
        problems += map(Problem, (*first, last))
    return problems
