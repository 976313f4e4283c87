"""Whether a recording shows only the hand. Segmenting it again would cut off the hand's heel."""

from collections.abc import Iterator

import numpy as np

from fsr.core.arrays import Floats
from fsr.prepare.resolving.findings import Findings

_FILES_SAMPLED = 3
_LONGEST_HAND = 0.23
"""In metres."""
# Even a tight box around a hand has empty corners, unlike a view of a flat surface.
_FULLEST_FRAME = 0.95


def settle_segmented(findings: Findings, fits: Iterator[bool]) -> None:
    """`fits` says of a few frames whether they are no larger than a hand."""
    if not findings.is_open("segmented"):
        return
    is_hand = all(fits)
    # A model must get hands that are cut as its own were. Its clouds say nothing of depth frames.
    is_alike = findings.description.holds_clouds == ("clouds.z" in findings.trained)
    if is_alike and findings.trained.get("segmented") != is_hand:
        findings.assume("segmented")
    findings.measure("segmented", is_hand)


def sampled(files: list[str]) -> list[str]:
    return files[:: len(files) // _FILES_SAMPLED + 1]


def cloud_fits_a_hand(points: Floats) -> bool:
    low, high = np.percentile(points, [1, 99], axis=1)
    return bool((high - low).max() <= _LONGEST_HAND)


def frame_fits_a_hand(frame: Floats, focal_length: float) -> bool:
    """Every pixel counts, since a single stray one needs segmenting away."""
    is_valid = frame > 0
    depths = frame[is_valid]
    if len(depths) > _FULLEST_FRAME * frame.size or np.ptp(depths) > _LONGEST_HAND:
        return False
    pixels = max(np.ptp(np.flatnonzero(is_valid.any(axis))) for axis in (0, 1))
    return bool(pixels * np.median(depths) / focal_length <= _LONGEST_HAND)
