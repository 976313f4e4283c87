"""Find the frames that fingerprints have in common, without comparing all pairs."""

from collections.abc import Hashable, Sequence

import numpy as np

from fsr.core.arrays import Ints
from fsr.corpus.fingerprint import BYTES, SAME, Fingerprint, distances, in_rows

_ROUNDS = 6


def find_copies(fingerprints: Sequence[Fingerprint], groups: Sequence[Hashable]) -> list[Ints]:
    """For each fingerprint, and each of its frames that another group has too: who has it."""
    numbers = {group: number for number, group in enumerate(dict.fromkeys(groups))}
    if len(numbers) < 2:
        return [np.zeros(0, np.int32)] * len(groups)
    lengths, frames = [own.size // BYTES for own in fingerprints], in_rows(fingerprints)
    group_of = np.array([numbers[group] for group in groups], np.int32).repeat(lengths)
    holder_of = np.arange(len(lengths), dtype=np.int32).repeat(lengths)
    holders = np.full(len(frames), -1, np.int32)
    # Close frames sort side by side, unless an edge of the grid parts them. So the grid is moved.
    for shift in np.random.default_rng(0).integers(256, size=(_ROUNDS, BYTES), dtype=np.uint8):
        order = _z_order(frames + shift)
        for way in (order, order[::-1]):
            own, other = _with_last_stranger(way, group_of[way])
            is_same = distances(frames.take(own, axis=0), frames.take(other, axis=0)) < SAME
            holders[own[is_same]] = holder_of[other[is_same]]
    in_any_view = (
        found.reshape(one.shape[1] // BYTES, -1).max(axis=0)
        for one, found in zip(fingerprints, np.split(holders, np.cumsum(lengths)[:-1]), strict=True)
    )
    return [found[found >= 0] for found in in_any_view]


def _z_order(frames: Fingerprint) -> np.ndarray:
    """Sorted by the highest bit of every byte, then by the next, and so on."""
    planes = [np.packbits(frames & bit).view(">u2") for bit in (128, 64, 32, 16)]
    return np.stack(planes, axis=1, dtype=">u2").view(">u8").ravel().astype(np.uint64).argsort()


def _with_last_stranger(order: np.ndarray, groups: Ints) -> tuple[np.ndarray, np.ndarray]:
    """Each item, and the last before it that is of another group."""
    ends = np.flatnonzero(groups[1:] != groups[:-1])
    strangers = order[ends].repeat(np.diff(ends, append=len(order) - 1))
    return order[len(order) - len(strangers) :], strangers
