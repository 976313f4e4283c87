"""What can be wrong with a corpus, in words."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from fsr.core.errors import FsrError

_NAMED = 20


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


def by_remedy(messages: Iterable[str]) -> list[Problem]:
    """Errors, with only the first few of each kind, so that a common kind hides no rare one."""
    kinds: dict[str, list[str]] = {}
    for message in messages:
        kinds.setdefault(message.rpartition(". ")[2], []).append(message)
    problems: list[Problem] = []
    for kind in kinds.values():
        rest = len(kind) - _NAMED
        *first, last = kind[:_NAMED]
        more = f" The same goes for {rest:,} more." if rest > 0 else ""
        problems += map(Problem, (*first, last + more))
    return problems
