"""Join the training letters into random words, as signers of every pace and habit spell them.

Times are in frames at the recipe's own rate, and lengths in metres.
"""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from fsr.core.arrays import Floats, Ints
from fsr.frontends.base import FrontEnd
from fsr.models.improved.clips import Clips, classes_of, factor, interpolate, stretched
from fsr.models.improved.scores import AWAY, BETWEEN, DOUBLING
from fsr.models.improved.takes import Take

_PACES, _LETTER_LENGTHS = (4, 80), (0.6, 1.6)
_MOST_LETTERS = 5
_DOUBLED, _RAISED, _IDLE = 0.25, 0.3, 0.06  # Shares of letters, of a word's ends, and of words.
_ERRATIC = 0.08  # The share of slow words whose frames are shuffled, so that they spell nothing.
_TRAVELS, _REAL_TRAVELS = (0.4, 2.3), (0.7, 1.4)  # Factors on a letter's own path.
# How much of its x, y and z (rows) shows as each (columns), to a camera that stands elsewhere.
_SKEW = np.array([[0.2, 0.15, 0.4], [0.15, 0.2, 0.6], [0.1, 0.1, 0.4]])
_LATENESS = (0.4, 2.5)  # Of the fingers in a transition, as an exponent.
_LONGEST_MOVE = (4, 16)  # Slow signers hold for longer, but move hardly slower.
_SHIFT, _SLIDE, _BOUNCE = (0.0045, 0.045), (0.025, 0.15), (0.01, 0.08)
_REMADE, _EXCURSION = 0.35, (0.02, 0.2)  # The share of bounces that leave the shape, and their way.
_HASTY, _FLUENT_PACE = 0.5, 25  # The share of fluent doubles that move as soon as they are formed.
_WAVE, _WAVE_FRAMES = (0.03, 0.12), (10, 30)
_DRIFT, _DRIFT_FRAMES, _SHAKE = 0.002, 20, 0.006
_BLUR = 10  # Shapes are averaged over up to so many frames: fast letters fall short of their form.
_WOBBLE, _JITTER = 0.3, 0.3  # Of the word's own augmentation: letter by letter; frame by frame.
# The highest chance a frame that tracking fails briefly, and the jump. Without glitches, any
# erratic frames are taken for a moving letter.
_GLITCHES, _GLITCH_JUMP = 0.08, 0.015
_LASTING_JUMPS = 0.04  # Likewise, of a jump that stays, as when the forearm is cut elsewhere.


class _Part(NamedTuple):
    shapes: Floats
    steps: np.ndarray
    """The hand's move into each frame."""
    classes: Ints
    progress: np.ndarray
    """How many letters have been reached."""


class Spelling(NamedTuple):
    shapes: Floats
    path: Floats
    classes: Ints

    @property
    def letters(self) -> Ints:
        starts = self.classes[np.diff(self.classes, prepend=AWAY) != 0]
        return starts[starts >= 0]


class Composer:
    def __init__(
        self,
        clips: Clips,
        idle: Floats | None,
        front_end: FrontEnd,
        strength: float,
        random: np.random.Generator,
    ) -> None:
        self._clips, self._idle, self._front_end = clips, idle, front_end
        self._strength, self._random = np.float32(strength), random
        self._signer: str | None = None

    def word(self) -> Spelling:
        pace = factor(self._random, *_PACES)
        self._signer = self._clips.draw(self._random, None).signer
        is_idle = self._front_end.position_columns and self._random.random() < _IDLE
        parts = [self._idling()] if is_idle else self._spelling(pace)
        word = self._varied(_Part._make(map(np.concatenate, zip(*parts, strict=True))), pace)
        if pace > _FLUENT_PACE and BETWEEN in word.classes and self._random.random() < _ERRATIC:
            order = self._random.permutation(len(word.classes))
            return Spelling(word.shapes[order], word.path[order], np.full_like(word.classes, AWAY))
        return word

    def played(self, take: Take) -> Spelling:
        """A real take, with its own movement and transitions."""
        self._signer = take.signer
        values, classes = stretched(take.values, classes_of(take), self._random)
        shapes, path = self._front_end.split(values)
        steps = np.diff(path, axis=0, prepend=path[:1]) * factor(self._random, *_REAL_TRAVELS)
        return self._varied(_Part(shapes, steps, classes, np.ones(len(values))), pace=1)

    def no_letter(self) -> Spelling:
        """A held shape whose first features are one letter's, and whose others are another's."""
        first, *others = (self._any_letter() for _ in range(4))
        second = max(others, key=lambda other: ((first - other) ** 2).sum())  # Not the same letter.
        apart = ((first - second) ** 2).cumsum()
        shape = np.where(apart < apart[-1] / 2, first, second)
        return self._varied(_still(shape, int(factor(self._random, 4, _FLUENT_PACE)), 0), pace=1)

    def _spelling(self, pace: float) -> list[_Part]:
        random = self._random
        parts: list[_Part] = []
        clip = self._clips.draw(random, self._signer)
        twin = self._clips.twin(clip, random)
        for number in range(count := int(random.integers(_MOST_LETTERS)) + 1):
            is_doubled = number and random.random() < _DOUBLED
            if number and (clip.whole or not is_doubled):
                letter = int(parts[-1].classes[-1]) if is_doubled else None
                clip = self._clips.draw(random, self._signer, letter)
                twin = self._clips.twin(clip, random)
            longest = random.uniform(*_LONGEST_MOVE)
            moving = max(1, round(min(pace * random.uniform(0.25, 0.7), longest)))
            held = max(1, round(pace * factor(random, *_LETTER_LENGTHS)) - moving)
            values, classes = clip.play(held, random)
            shapes, path = self._front_end.split(values + (twin.mean - clip.mean))
            is_hasty = is_doubled and pace < _FLUENT_PACE and random.random() < _HASTY
            if is_hasty and not (clip.moving or clip.whole):
                kept = max(1, int(len(parts[-1].shapes) * random.random() ** 2))
                parts[-1] = _Part._make(series[:kept] for series in parts[-1])
            if number:
                join = self._doubling if parts[-1].classes[-1] == classes[0] else self._transition
                parts.append(join(parts[-1].shapes[-1], shapes[0], moving, number))
            elif random.random() < _RAISED:
                parts += [_backwards(part) for part in self._way_down(shapes[0], 0)][::-1]
            steps = np.diff(path, axis=0, prepend=path[:1]) * factor(random, *_TRAVELS)
            steps = steps @ random.normal(np.eye(3), _SKEW)
            parts.append(_Part(shapes, steps, classes, np.full(len(values), number + 1.0)))
        if random.random() < _RAISED:
            parts += self._way_down(parts[-1].shapes[-1], count)
        return parts

    def _transition(self, start: Floats, end: Floats, frames: int, progress: int) -> _Part:
        """On its way, the hand may pass through a third letter's shape."""
        random = self._random
        shift = random.normal(0, factor(random, *_SHIFT), 3)
        detour = (self._any_letter() - (start + end) / 2) * 0.7 * random.random() ** 2
        return _eased(
            BETWEEN, start, end, frames, progress, shift, detour, 0, factor(random, *_LATENESS)
        )

    def _doubling(self, start: Floats, end: Floats, frames: int, progress: int) -> _Part:
        """The hand slides sideways, loosens and bounces, or leaves the shape and makes it again."""
        random = self._random
        is_relaxed = self._idle is not None and random.random() < 0.5
        loosening = (self._any_idle() if is_relaxed else self._any_letter()) - start
        way = np.r_[random.choice([-1, 1]), random.normal(0, 0.4, 2)] * random.uniform(*_SLIDE)
        move = start, end, max(frames, 4) + int(random.integers(7)), progress
        if self._front_end.position_columns and random.random() < 0.5:
            return _eased(DOUBLING, *move, way, loosening * random.uniform(0, 0.15))
        # Jitter never leaves the shape, so such a move counts as fully as any transition.
        is_remade = random.random() < _REMADE
        kind, reach, loosened = (
            (BETWEEN, _EXCURSION, (0.4, 1.2)) if is_remade else (DOUBLING, _BOUNCE, (0, 0.4))
        )
        arc = random.normal(0, factor(random, *reach), 3)
        return _eased(
            kind, *move, way * random.random(), loosening * random.uniform(*loosened), arc
        )

    def _way_down(self, start: Floats, progress: int) -> list[_Part]:
        random = self._random
        shift = random.normal([0, -random.uniform(0.08, 0.3), 0], [0.08, 0, 0.04])
        comes_to_rest = self._idle is not None and random.random() < 0.5
        end = self._any_idle() if comes_to_rest else self._any_letter()
        way = _eased(AWAY, start, end, int(random.integers(4, 16)), progress, shift)
        rest = _still(end, int(random.integers(30)), progress + 1)
        return [way, rest] if comes_to_rest else [way]

    def _idling(self) -> _Part:
        """A hand at rest, or one of any shape that waves."""
        random, frames = self._random, int(self._random.integers(30, 90))
        is_waving = self._idle is None or random.random() < 0.5
        is_letter = self._idle is None or (is_waving and random.random() < 0.5)
        shape = self._any_letter() if is_letter else self._any_idle()
        phases = (
            2 * np.pi * (random.random() + np.arange(frames + 1) / factor(random, *_WAVE_FRAMES))
        )
        swing = np.r_[1, random.normal(0, 0.2, 2)] * factor(random, *_WAVE) * is_waving
        return _still(shape, frames, 0)._replace(steps=np.diff(np.sin(phases))[:, None] * swing)

    def _any_letter(self) -> Floats:
        values = self._clips.draw(self._random, self._signer).values
        return self._front_end.split(values)[0][self._random.integers(len(values))]

    def _any_idle(self) -> Floats:
        assert self._idle is not None
        return self._idle[self._random.integers(len(self._idle))]

    def _some_frames(self, frames: int, highest_chance: float) -> np.ndarray:
        count = self._random.poisson(highest_chance * frames * self._random.random() ** 2)
        return self._random.integers(frames, size=count)

    def _varied(self, word: _Part, pace: float) -> Spelling:
        """As another, less steady hand and a tracker with faults would give it."""
        random, frames, steps = self._random, len(word.shapes), word.steps
        blur = 1 + int(random.random() * min(pace, _BLUR))
        shapes = uniform_filter1d(word.shapes, blur, axis=0, mode="nearest")
        for first in self._some_frames(frames, _GLITCHES):
            end = min(frames - 1, first + random.integers(1, 4))
            shapes[first:end] += random.random() * (self._any_letter() - shapes[first:end])
            steps[[first, end]] += np.outer([1, -1], random.normal(0, _GLITCH_JUMP, 3))
        for frame in self._some_frames(frames, _LASTING_JUMPS):
            steps[frame] += random.normal(0, _GLITCH_JUMP, 3)
        jitter = _JITTER * random.random() ** 2

        def draw(*shape: int) -> Floats:
            size = int(np.prod(shape))
            noise = random.standard_normal((1 + _MOST_LETTERS + 2 + frames, size), np.float32)
            wobble = interpolate(noise[1:-frames], word.progress)
            values = noise[0] + _WOBBLE * wobble + jitter * noise[-frames:]
            return self._strength * values.reshape(frames, *shape)

        drift = _DRIFT * factor(random, 0.1, 1.5)
        drifts = random.normal(0, drift, (frames // _DRIFT_FRAMES + 2, 3))
        path = (steps + interpolate(drifts, np.arange(frames) / _DRIFT_FRAMES)).cumsum(axis=0)
        path += random.normal(0, _SHAKE * jitter, (frames, 3))
        path[:, self._front_end.position_columns :] = 0
        shapes = self._front_end.augment(shapes, draw)
        if random.random() < 0.5:
            shapes, path = self._front_end.mirror(shapes), path * [-1, 1, 1]
        return Spelling(shapes, path.astype(np.float32), word.classes)


def _eased(
    kind: int,
    start: Floats,
    end: Floats,
    frames: int,
    progress: int,
    shift: np.ndarray,
    detour: np.ndarray | float = 0,
    arc: np.ndarray | float = 0,
    lateness: float = 1,
) -> _Part:
    """A smooth move. `detour` bends its shapes and `arc` its path. The fingers may be late."""
    share = np.arange(1, frames + 1, dtype=np.float32)[:, None] / (frames + 1)
    share = share**2 * (3 - 2 * share)
    bump = 4 * share * (1 - share)
    steps = np.diff(share * shift + bump * arc, axis=0, prepend=0)
    shapes = start + share**lateness * (end - start) + bump * detour
    return _Part(shapes, steps, np.full(frames, kind, np.int32), progress + share[:, 0])


def _backwards(part: _Part) -> _Part:
    return _Part(part.shapes[::-1], -part.steps[::-1], part.classes, 1 - part.progress[::-1])


def _still(shape: Floats, frames: int, progress: float) -> _Part:
    classes, shapes = np.full(frames, AWAY, np.int32), np.tile(shape, (frames, 1))
    return _Part(shapes, np.zeros((frames, 3)), classes, np.full(frames, float(progress)))
