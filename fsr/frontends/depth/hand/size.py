"""Whether what was found has a hand's size. If not, the depth unit or the focal length is wrong."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

# In metres. The circle on an adult's palm is 7 to 12 cm wide.
_PALMS = (0.045, 0.138)
_TALLEST_HAND = 0.28
_SHORTEST_HAND, _LONGEST_WITH_FOREARM = 0.04, 0.55
_BROADEST_WITH_FOREARM = 0.18
# At too large a scale a hand falls apart in most frames, and a finger passes for it.
_WHOLE_HANDS_PERCENTILE = 80


class HandSize(NamedTuple):
    """In metres."""

    palm: float
    """The palm circle's width; 0 for a hand that came segmented, perhaps with its forearm."""
    length: float
    breadth: float


def implausible_size(sizes: Sequence[HandSize]) -> str:
    """What is wrong with the hands of one recording, if anything.

    >>> implausible_size([HandSize(0.09, 0.18, 0.1)]), implausible_size([HandSize(0.09, 0.41, 0.1)])
    ('', 'The hand would be 41 cm long')
    """
    if not sizes:
        return ""
    palm = float(np.percentile([size.palm for size in sizes], _WHOLE_HANDS_PERCENTILE))
    _, length, breadth = np.median(sizes, axis=0).tolist()
    may_hold_forearm = not palm and breadth < _BROADEST_WITH_FOREARM
    longest = _LONGEST_WITH_FOREARM if may_hold_forearm else _TALLEST_HAND
    if not _SHORTEST_HAND <= length <= longest:
        return f"The hand would be {shown_length(length)} long"
    if palm and not _PALMS[0] <= palm <= _PALMS[1]:
        return f"The palm would be {shown_length(palm)} wide"
    return ""


def shown_length(metres: float) -> str:
    if metres >= 1:
        return f"{metres:,.1f} m"
    return f"{100 * metres:.0f} cm" if metres >= 0.01 else f"{1000 * metres:.2g} mm"
