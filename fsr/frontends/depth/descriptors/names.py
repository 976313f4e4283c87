"""The names of the paper's features, and the sets that its tables compare."""

from fsr.core.errors import FsrError

CELLS = ("top", "middle", "bottom")
POSITION = ("centroid.x", "centroid.y", "centroid.z")
"""The last columns of an extractor that also says where the hand is."""
_VFH = ("phi_mean", "phi_std", "d_mean", "d_std")
_ESF2 = tuple(
    f"a3_{kind}_{moment}" for kind in ("in", "out", "mixed") for moment in ("mean", "std")
)
_GRSD_C = ("smooth", "sharp")
_EIGEN = ("E", "O", "C", "L", "S", "A", "P")
_OF_A_CELL = _VFH + _ESF2 + _GRSD_C + _EIGEN

ALL_FEATURES = tuple(f"{cell}.{feature}" for cell in CELLS for feature in _OF_A_CELL)

PAPER_GROUPS = ("FS2", "E", "C", "L", "S")
GROUPS = {
    "VFH": _VFH,
    "ESF2": _ESF2,
    "GRSD-C": _GRSD_C,
    "FS1": _EIGEN,
    "FS2": _VFH + _ESF2 + _GRSD_C,
    **{letter: (letter,) for letter in _EIGEN},
}
GROUPS["paper"] = sum((GROUPS[group] for group in PAPER_GROUPS), ())


def select(*groups: str) -> tuple[str, ...]:
    """The features in any of `groups`, in the order of `ALL_FEATURES`.

    >>> select("E", "top.d_mean")
    ('top.d_mean', 'top.E', 'middle.E', 'bottom.E')
    """
    chosen: set[str] = set()
    for group in groups:
        if group in GROUPS:
            chosen.update(f"{cell}.{feature}" for cell in CELLS for feature in GROUPS[group])
        elif group in ALL_FEATURES:
            chosen.add(group)
        else:
            raise FsrError(
                f"{group!r} is not a group of features. Choose from {', '.join(GROUPS)}, "
                f"or name one feature, such as {ALL_FEATURES[0]}."
            )
    return tuple(name for name in ALL_FEATURES if name in chosen)


PAPER_FEATURES = select(*PAPER_GROUPS)
