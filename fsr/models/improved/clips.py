"""The training takes, cut into single letters that can be played at any pace."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from scipy.ndimage import uniform_filter1d

from fsr.core.arrays import Floats, Ints
from fsr.frontends.base import FrontEnd
from fsr.models.improved.scores import BETWEEN, DOUBLING
from fsr.models.improved.takes import Take

# Metres a frame. A single letter's frames above this are its movement, which is never cut.
_MOVING = 0.004
_SMOOTHED_FRAMES, _LEAST_MOVING_FRAMES = 5, 4
_SPEEDS, _WHOLE_LENGTHS = (0.7, 2), (0.6, 1.6)
_MOVE_SHARE, _MOST_MOVING = 3.5, 5
_OTHER_SIGNERS = 1e-6


@dataclass(frozen=True, eq=False)
class Clip:
    signer: str
    letter: int
    values: Floats
    moving: tuple[int, int] | None
    """The first and last frame of its movement."""
    whole: tuple[Floats, Ints] | None
    """The values and classes of the transition or word that it was cut from."""

    @cached_property
    def mean(self) -> Floats:
        return self.values.mean(axis=0)

    def play(self, frames: int, random: np.random.Generator) -> tuple[Floats, Ints]:
        """Values and classes of about so many frames, or of as many as its movement needs."""
        if self.whole and random.random() < 0.5:
            return stretched(*self.whole, random)
        speed, last = factor(random, *_SPEEDS), len(self.values) - 1
        first, end = self.moving or (random.uniform(0, last),) * 2
        length = min(last, max(end - first, frames * speed))
        earliest = max(0, end - length)
        start = random.uniform(earliest, max(earliest, min(first, last - length)))
        count = max(1 if self.moving else frames, round(length / speed))
        # A slow signer makes a movement as quickly as others do, and holds still around it.
        waiting = max(0, frames - count)
        before = random.integers(waiting + 1)
        steps = np.arange(-before, count + waiting - before).clip(0, count - 1)
        times = np.linspace(start, start + length, count).clip(0, last)[steps]
        return interpolate(self.values, times), np.full(len(times), self.letter, np.int32)


class Clips:
    def __init__(
        self, takes: Sequence[Take], front_end: FrontEnd, swaps: np.ndarray, with_whole: bool = True
    ) -> None:
        """`swaps[a, b]` is the chance that letter a is made with the shape of b."""
        self._swaps = swaps.cumsum(axis=1)
        self._of_letter: dict[int, list[Clip]] = defaultdict(list)
        for take in takes:
            for clip in _cut(take, front_end):
                self._of_letter[clip.letter].append(
                    clip if with_whole else replace(clip, whole=None)
                )
        self._letters = sorted(self._of_letter)
        self._limits = cache(self._weigh)

    def draw(
        self, random: np.random.Generator, signer: str | None, letter: int | None = None
    ) -> Clip:
        """The signer's own, if there is one."""
        if letter is None:
            letter = self._letters[random.integers(len(self._letters))]
        limits = self._limits(letter, signer)
        return self._of_letter[letter][limits.searchsorted(random.random() * limits[-1])]

    def twin(self, clip: Clip, random: np.random.Generator) -> Clip:
        """The clip whose shape `clip` is to be made with."""
        letter = int(self._swaps[clip.letter, :-1].searchsorted(random.random()))
        return clip if letter == clip.letter else self.draw(random, clip.signer, letter)

    def _weigh(self, letter: int, signer: str | None) -> np.ndarray:
        clips = self._of_letter[letter]
        shares = [1 if clip.signer == signer else _OTHER_SIGNERS for clip in clips]
        return np.cumsum(np.sqrt([len(clip.values) for clip in clips]) * shares)


def classes_of(take: Take) -> Ints:
    """Each frame's letter or, around a change of letter, the kind of move."""
    classes = take.labels
    reach = int(np.clip(round(len(classes) / len(take.word) / _MOVE_SHARE), 1, _MOST_MOVING))
    for change in np.flatnonzero(np.diff(take.places)) + 1:
        before, after = take.word[take.places[change - 1 : change + 1]]
        classes[max(change - reach, 0) : change + reach] = DOUBLING if before == after else BETWEEN
    return classes


def _cut(take: Take, front_end: FrontEnd) -> list[Clip]:
    classes, is_word = classes_of(take), len(take.word) > 1
    whole = (take.values, classes) if is_word and min(classes[[0, -1]]) >= 0 else None
    clips = []
    for place, letter in enumerate(take.word.tolist()):
        own = np.flatnonzero(take.places == place)
        # A very fast letter is all moves, and then its middle frame stands for it.
        held = (
            own[classes[own] >= 0]
            if classes[own].max(initial=-1) >= 0
            else own[len(own) // 2 :][:1]
        )
        if len(held):
            values = take.values[held[0] : held[-1] + 1]
            moving = None if is_word else _movement(front_end.split(values)[1])
            clips.append(Clip(take.signer, letter, values, moving, whole))
    return clips


def _movement(path: Floats) -> tuple[int, int] | None:
    smooth = uniform_filter1d(path[:, :2], _SMOOTHED_FRAMES, axis=0, mode="nearest")
    fast = np.flatnonzero(np.linalg.norm(np.diff(smooth, axis=0), axis=1) > _MOVING)
    return (int(fast[0]), int(fast[-1]) + 1) if len(fast) >= _LEAST_MOVING_FRAMES else None


def stretched(values: Floats, classes: Ints, random: np.random.Generator) -> tuple[Floats, Ints]:
    """A whole take, a little slower or faster."""
    count = max(4, round(len(values) * factor(random, *_WHOLE_LENGTHS)))
    times = np.linspace(0, len(values) - 1, count)
    return interpolate(values, times), classes[times.round().astype(int)]


def interpolate(rows: np.ndarray, times: np.ndarray) -> Floats:
    """`rows` at fractional places."""
    before = times.astype(int)
    share = (times - before).astype(np.float32)[:, None]
    return rows[before] * (1 - share) + rows[np.minimum(before + 1, len(rows) - 1)] * share


def factor(random: np.random.Generator, least: float, most: float) -> float:
    """A random number whose logarithm is uniform."""
    return float(least * (most / least) ** random.random())
