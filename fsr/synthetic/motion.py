"""From words to a pose for every frame."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fsr.core.arrays import Doubles
from fsr.synthetic.alphabet import LETTERS, LOWERED, RELAXED, STROKES, Triple
from fsr.synthetic.pose import ARM, PART_OF_COLUMN, PARTS, POSE_SIZE, THUMB, TURN, WRIST
from fsr.synthetic.signers import Scatter, Signer
from fsr.text.letters import Letters

_EACH_SERIES = Scatter(flexion=2, spread=1, thumb=1.5, turn=(6, 5, 5), wrist=14)
_EACH_TAKE = Scatter(flexion=1.5, spread=0.8, thumb=1.5, turn=(3, 3, 3), wrist=7)
_EACH_LETTER = Scatter(flexion=3.2, spread=1.1, thumb=3.5, turn=(5, 4, 4), wrist=4)
_SWAY = np.array([*np.radians([1.2, 1, 1]), 0.0015, 0.0015, 0.0015])
_BOUNCE = np.array([0.015, 0.012, 0.012])
_SLIDE = np.array([0.03, 0, 0])
_HOLD_AT_ENDS = (0.06, 0.18)
_GAP_BETWEEN_WORDS = (1.0, 1.5)
_SECONDS_TO_LOWER = 0.6
_SECONDS_A_STROKE = 0.55
_TREMOR = Scatter(flexion=1.5, spread=0.5, thumb=1.5, turn=(1.5, 1.5, 1.5), wrist=2.5)


@dataclass(frozen=True, slots=True)
class Performance:
    poses: Doubles
    """(frames, POSE_SIZE)."""
    spans: tuple[tuple[int, int], ...]
    """For each word, its first frame and the frame after its last."""
    changes: tuple[float, ...] = ()
    """The frames halfway from each letter to the next one of its word."""


def perform_word(
    word: Letters, signer: Signer, fps: float, rng: np.random.Generator, series: np.random.Generator
) -> Performance:
    """A recording cut to one word: it opens on the first letter and closes on the last.

    Takes of a word are recorded in a row and resemble each other. `series` draws what they share.
    """
    poses = _letter_poses(word, signer, rng, series)
    timeline = _Timeline(poses[0], signer, fps, rng)
    timeline.spell(word, poses)
    return timeline.performance()


def perform_session(
    words: Sequence[Letters], signer: Signer, fps: float, rng: np.random.Generator, *, lower: bool
) -> Performance:
    """Several words. The hand starts and ends lowered, and between words drops or keeps still."""
    lowered = LOWERED.pose(signer.hand, signer.posture)
    timeline = _Timeline(lowered, signer, fps, rng)
    timeline.hold(_GAP_BETWEEN_WORDS)
    for number, word in enumerate(words, start=1):
        poses = _letter_poses(word, signer, rng, rng)
        timeline.move(poses[0], _SECONDS_TO_LOWER)
        timeline.spell(word, poses)
        if lower or number == len(words):
            timeline.move(lowered, _SECONDS_TO_LOWER)
        timeline.hold(_GAP_BETWEEN_WORDS)
    return timeline.performance()


def _letter_poses(
    word: Letters, signer: Signer, rng: np.random.Generator, series: np.random.Generator
) -> Doubles:
    """What the signer aims at for each letter, drawn towards the letters around it."""
    style = signer.style
    whole_word = _EACH_SERIES.draw(series) + _EACH_TAKE.draw(rng)
    slips = [whole_word + _EACH_LETTER.draw(series) + _EACH_LETTER.draw(rng) for _ in word]
    shapes = [STROKES[letter][0] if letter in STROKES else letter for letter in word]
    habits = np.array([signer.habits[shape] for shape in shapes])
    deviations = signer.posture + habits + style.looseness * np.array(slips)
    poses = np.array(
        [LETTERS[a].pose(signer.hand, d) for a, d in zip(shapes, deviations, strict=True)]
    )
    steps = np.diff(poses, axis=0)
    pulls = style.coarticulation * rng.uniform(0, 2, (2, len(steps), 2))
    # The digits share one pull, which keeps a contact nearly closed, and it is the weaker.
    pulls = np.where(np.equal(PART_OF_COLUMN, ARM), pulls[..., :1], 0.5 * pulls[..., 1:])
    poses[:-1] += pulls[0] * steps
    poses[1:] -= pulls[1] * steps
    return poses


class _Timeline:
    """Smooth movements that add up. When one starts before the last ends, both fall short."""

    def __init__(self, first: Doubles, signer: Signer, fps: float, rng: np.random.Generator):
        self._first = self._pose = first
        self._signer = signer
        self._fps = fps
        self._rng = rng
        self._now = 0.0
        self._moves: list[tuple[Doubles, Doubles, Doubles]] = []
        self._spans: list[tuple[int, int]] = []
        self._changes: list[float] = []

    def hold(self, seconds: tuple[float, float]) -> None:
        self._now += self._rng.uniform(*seconds)

    def move(self, pose: Doubles, seconds: float, effort: float | None = None) -> None:
        """Go to `pose` in a slot of `seconds`. The digits take `effort` seconds, or the slot."""
        step = pose - self._pose
        durations = np.full(PARTS, seconds)
        middles = np.full(PARTS, self._now + seconds / 2)
        if effort:
            durations = effort * self._rng.uniform(0.8, 1.2, PARTS)
            durations[ARM] *= 1.1 + 0.2 * np.linalg.norm(step[TURN])
            middles += self._signer.lags + self._rng.normal(0, 0.015, PARTS)
        self._moves.append((step, middles - durations / 2, durations))
        self._pose = pose
        self._now += seconds

    def spell(self, word: Letters, poses: Doubles) -> None:
        """Go through `word`, whose first letter is already formed."""
        start = self._frame()
        style = self._signer.style
        beat = 60 / style.letters_per_minute * self._rng.lognormal(0, 0.07)
        # However slow the signer, a move takes no longer, and the letters are held instead.
        longest = min(style.longest_move, 1.2 * beat) if style.longest_move else np.inf
        self.hold(_HOLD_AT_ENDS)
        self._stroke(word[0])
        for previous, letter, pose in zip(word, word[1:], poses[1:], strict=False):
            seconds = beat * self._rng.lognormal(0, 0.1)
            self._changes.append((self._now + seconds / 2) * self._fps)
            if letter == previous:
                self._repeat(pose, seconds, longest)
            else:
                # Slow signers gain their time more by holding letters than by moving slowly.
                self.move(pose, seconds, effort=min(0.2 + 0.35 * seconds, longest))
            self._stroke(letter)
        if len(word) == 1:
            self._now += beat
        self.hold(_HOLD_AT_ENDS)
        self._spans.append((start, self._frame()))

    def performance(self) -> Performance:
        times = np.arange(self._frame())[:, None] / self._fps
        poses = np.tile(self._first, (len(times), 1))
        for step, starts, durations in self._moves:
            poses += step * _minimum_jerk((times - starts) / durations)[:, PART_OF_COLUMN]
        hertz = self._rng.uniform(0.4, 2.5, (2, 1, len(_SWAY)))
        phases = self._rng.random(hertz.shape)
        sway = _SWAY * np.sin(2 * np.pi * (hertz * times + phases)).sum(axis=0)
        poses[:, TURN.start : WRIST.stop] += sway
        if jitter := self._signer.style.jitter:
            poses += jitter * np.array([_TREMOR.draw(self._rng) for _ in poses])
        return Performance(poses, tuple(self._spans), tuple(self._changes))

    def _stroke(self, letter: str) -> None:
        places: tuple[Triple, ...] = STROKES[letter][1] if letter in STROKES else ()
        start = self._pose
        for place in places:
            pose = start.copy()
            pose[WRIST] += np.divide(place, 1000) * self._rng.uniform(0.8, 1.2)
            self.move(pose, _SECONDS_A_STROKE / len(places) * self._rng.uniform(0.8, 1.3))

    def _repeat(self, pose: Doubles, seconds: float, longest: float) -> None:
        """A doubled letter: the hand loosens a little, bounces outwards and forms it again."""
        loosened = self._pose.copy()
        relaxed = RELAXED.pose(self._signer.hand, np.zeros(POSE_SIZE))
        loosened[: THUMB.stop] += 0.3 * (relaxed - loosened)[: THUMB.stop]
        loosened[WRIST] += _BOUNCE
        again = pose.copy()
        again[WRIST] = self._pose[WRIST] + _SLIDE
        each = min(0.4 * seconds, longest / 2)
        held = 0.1 * seconds + (0.4 * seconds - each)
        self._now += held
        self.move(loosened, each)
        self.move(again, each)
        self._now += held

    def _frame(self) -> int:
        return round(self._now * self._fps)


def _minimum_jerk(progress: Doubles) -> Doubles:
    share = progress.clip(0, 1)
    return share**3 * (10 - 15 * share + 6 * share**2)
