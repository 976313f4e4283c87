"""Put the names of a recording's frames in order, by their numbers, or ask what those mean."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

NUMBER = re.compile(r"\d+(?:[.,]\d+)*")

_DIGITS = re.compile(r"\d+")
_DECIMAL = re.compile(r"(\d+)[.,](\d+)(?![.,]?\d)")
_SECONDS_SINCE_1970 = 10**9
_LONG_GAP = 10
"""In usual steps from frame to frame."""


class UnclearOrderError(ValueError):
    """Says what else the names may mean, and what to do."""


def by_numbers(names: Sequence[str]) -> list[str]:
    """By each number in turn.

    >>> by_numbers(["1.10", "2.1", "1.9"])
    ['1.9', '1.10', '2.1']
    """
    return sorted(names, key=_numbers)


def in_order(names: Sequence[str], order: str | None = None) -> list[str]:
    """In the order of recording. `order` is the key of `corpus.toml`.

    >>> in_order(["12.1", "12.2", "12.133"], "time")
    ['12.1', '12.133', '12.2']
    """
    counted = by_numbers(names)
    if order == "number":
        return counted
    timed = sorted(names, key=lambda name: _numbers(_DECIMAL.sub(_pad_fraction, name)))
    if timed != counted and (order == "time" or _are_seconds(names)):
        return timed
    _require_one_run([_numbers(name) for name in counted])
    return counted


def _numbers(name: str) -> list[int]:
    return [int(digits) for digits in _DIGITS.findall(name)]


def _pad_fraction(decimal: re.Match[str]) -> str:
    return f"{decimal[1]}.{decimal[2]:0<18}"


def _are_seconds(names: Sequence[str]) -> bool:
    """A count never starts with 0, and a fraction of varying length never ends with it."""
    decimals = [found[-1] for name in names if (found := _DECIMAL.findall(name))]
    digits = [fraction for _, fraction in decimals if len(fraction) > 1]
    if int(decimals[0][0]) > _SECONDS_SINCE_1970 or any(one[0] == "0" for one in digits):
        return True
    if any(one[-1] == "0" for one in digits):
        return False
    raise UnclearOrderError(
        "their digits may be a count or a fraction of a second. Under [frames] in corpus.toml, set "
        'order = "time" if 3.11 comes before 3.9, or else order = "number"'
    )


def _require_one_run(numbers: list[list[int]]) -> None:
    """Refuse a count or a clock that starts again, and a count that stands behind other numbers."""
    fields = [field for field in zip(*numbers, strict=False) if len(set(field)) > 1]
    if not fields or len(numbers) < 3:
        return
    slowest, last = sorted(set(fields[0])), fields[-1]
    *steps, gap = sorted(later - value for value, later in pairwise(slowest))
    starts_again = gap > max(sum(steps), slowest[0], _LONG_GAP * median(steps or [1]))
    counts_alone = sorted(last) == list(range(min(last), min(last) + len(last)))
    if starts_again or (counts_alone and list(last) != sorted(last)):
        cause = "their numbers may start again" if starts_again else "only their last number counts"
        raise UnclearOrderError(
            f"{cause}. Number them in the order of recording or, if that is their order, set "
            'order = "number" under [frames] in corpus.toml'
        )
