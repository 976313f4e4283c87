"""Choose a front end's columns by their names, as the `features` setting does."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase

from fsr.core.errors import FsrError
from fsr.core.phrases import some_of
from fsr.frontends.base import FrontEnd
from fsr.frontends.depth.descriptors.names import (
    ALL_FEATURES,
    GROUPS,
    PAPER_FEATURES,
    PAPER_GROUPS,
    select,
)

_DESCRIPTORS = ("VFH", "ESF2", "GRSD-C", "E", "O", "C", "L", "S", "A", "P")


def choose_columns(front_end: FrontEnd, features: Sequence[str] | None, width: int) -> list[int]:
    """The numbers of the `chosen_names`. Of ready features without names, all `width`."""
    if (chosen := chosen_names(front_end, features)) is None:
        return list(range(width))
    numbers = {name: number for number, name in enumerate(front_end.names or ())}
    return [numbers[name] for name in chosen]


def chosen_names(front_end: FrontEnd, features: Sequence[str] | None) -> list[str] | None:
    """Without `features`, the paper's choice of its own columns and all the others.

    The hand's position is only taken by name.
    """
    names = front_end.names or ()
    if features is None or (_are_the_paper_s(features) and set(names).isdisjoint(ALL_FEATURES)):
        chosen = set(front_end.shape_names) - (set(ALL_FEATURES) - set(PAPER_FEATURES))
        chosen = chosen or set(front_end.shape_names)
    else:
        chosen = {name for entry in features for name in named_by(entry, front_end)}
    # The paper's come in its own order, so that a table does not depend on that of the files.
    return [name for name in dict.fromkeys([*ALL_FEATURES, *names]) if name in chosen] or None


def named_by(entry: str, front_end: FrontEnd) -> list[str]:
    """The columns of one name, of a group, or of a pattern with `*`."""
    names = front_end.names or ()
    if entry in names:
        return [entry]
    if found := [n for n in names if is_within(n, entry) and entry not in GROUPS]:
        return found
    if not names:
        raise FsrError(
            f"{entry!r} was asked for, and the corpus holds ready features without names. "
            "List their names under `features` in corpus.toml."
        )
    if entry not in GROUPS:
        groups = groups_of(names)
        near = get_close_matches(entry, [*groups, *names], n=1)
        advice = f"Did you mean {near[0]}?" if near else f"The groups are {some_of(groups)}."
        raise FsrError(f"The {front_end.noun} have no column or group {entry!r}. {advice}")
    if missing := [name for name in select(entry) if name not in names]:
        raise FsrError(
            f"The {front_end.noun} lack {some_of(missing, 3)}, of the paper's {entry}. Choose "
            "other `features`, or use depth frames or what `fsr features` makes of them."
        )
    return list(select(entry))


def is_within(name: str, entry: str) -> bool:
    """
    >>> [is_within("hog.12", entry) for entry in ("hog", "hog.1", "hog.1*", "ho")]
    [True, False, True, False]
    """
    return name.startswith(f"{entry}.") or _stem(name) == entry or fnmatchcase(name, entry)


def groups_of(names: Sequence[str]) -> list[str]:
    """The paper's descriptors among these columns, and then `own_groups`."""
    return [*(g for g in _DESCRIPTORS if set(select(g)) <= set(names)), *own_groups(names)]


def own_groups(names: Sequence[str]) -> list[str]:
    """
    >>> own_groups(["top.E", "hog.0", "hog.1", "angle_1", "angle_2", "size"])
    ['hog', 'angle', 'size']
    """
    return list(dict.fromkeys(_stem(name) for name in names if name not in ALL_FEATURES))


def _stem(name: str) -> str:
    return re.sub(r"\..*|[_ -]?\d+$", "", name) or name


def _are_the_paper_s(features: Sequence[str]) -> bool:
    return set(features) in ({*PAPER_GROUPS}, {"paper"})
