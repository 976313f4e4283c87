"""The simulated people: their build, their pace and their habits."""

import hashlib
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from fsr.core.arrays import Doubles
from fsr.synthetic.alphabet import LETTERS
from fsr.synthetic.hand import Anatomy
from fsr.synthetic.pose import ELBOW, FINGERS, PARTS, POSE_SIZE, THUMB, TURN, WRIST


@dataclass(frozen=True, slots=True)
class Style:
    """What a signer keeps under every seed, so that all seeds are about equally hard."""

    letters_per_minute: float
    hand_size: float
    hand_girth: float
    looseness: float
    """Scales the variation from take to take."""
    coarticulation: float
    """The share of a neighbouring letter's pose that a letter takes on."""
    jitter: float = 0
    """Scales the unsteadiness from frame to frame."""
    longest_move: float | None = None
    """Seconds."""
    like: str | None = None
    """The signer whose hand and habits this one has."""


STYLES = {
    "I": Style(145, 1.00, 1.00, 1.0, 0.09),
    "II": Style(165, 0.94, 0.97, 1.3, 0.15),
    "III": Style(95, 1.05, 1.02, 1.05, 0.05),
    "IV": Style(130, 0.96, 1.04, 1.05, 0.08),
    "V": Style(155, 1.03, 0.96, 1.2, 0.13),
    "VI": Style(110, 0.94, 1.00, 1.0, 0.06),
    "VII": Style(140, 1.02, 1.04, 1.05, 0.08),
}
# These have the hands and habits of dev signers, at about 90, 5 and 40 frames a letter.
STYLES |= {
    name: replace(STYLES[like], letters_per_minute=pace, jitter=jitter, longest_move=0.5, like=like)
    for name, like, pace, jitter in [
        ("slow", "VI", 20, 0.3),
        ("fast", "VII", 360, 0.3),
        ("shaky", "VII", 45, 1.0),
    ]
}


@dataclass(frozen=True, slots=True)
class Scatter:
    """Standard deviations of a pose, in degrees and millimetres."""

    flexion: float
    spread: float
    thumb: float
    turn: tuple[float, float, float]
    wrist: float

    def draw(self, rng: np.random.Generator) -> Doubles:
        """A deviation to add to a pose."""
        noise = rng.standard_normal(POSE_SIZE + 2).clip(-2, 2)
        deviation, (closing, fanning) = noise[:POSE_SIZE], noise[POSE_SIZE:]
        fingers = deviation[FINGERS].reshape(4, 4)
        # Fingers share tendons, so they mostly bend and fan out together.
        fingers[:, 1:] = np.radians(self.flexion) * (0.4 * fingers[:, 1:] + 0.9 * closing)
        # They can part much further than they can close up.
        fan = np.array([-1, -0.2, 0.5, 1.4]) * (abs(fanning) - 0.7)
        fingers[:, 0] = np.radians(self.spread) * (0.2 * fingers[:, 0] + 1.5 * fan)
        deviation[THUMB] *= self.thumb / 1000
        deviation[TURN] *= np.radians(self.turn)
        deviation[WRIST] *= self.wrist / 1000
        deviation[ELBOW] *= np.radians(self.turn[-1])
        return deviation


_POSTURE = Scatter(flexion=2, spread=1.5, thumb=2, turn=(6, 5, 5), wrist=12)
_LETTER_HABIT = Scatter(flexion=4, spread=1.5, thumb=5, turn=(7, 5, 5), wrist=6)


@dataclass(frozen=True, eq=False)
class Signer:
    style: Style
    hand: Anatomy
    posture: Doubles
    """A deviation that all their poses share."""
    habits: dict[str, Doubles]
    """Their own way with each letter, as a further deviation."""
    lags: Doubles
    """Seconds by which each part of the arm tends to move late."""


@lru_cache(maxsize=32)
def draw_signer(name: str, seed: int) -> Signer:
    style = STYLES[name]
    rng = random_stream("signer", style.like or name, seed)
    size, girth = rng.uniform(0.98, 1.02, 2) * (style.hand_size, style.hand_girth)
    return Signer(
        style,
        Anatomy.drawn(size, girth, rng),
        _POSTURE.draw(rng),
        {letter: _LETTER_HABIT.draw(rng) for letter in LETTERS},
        rng.normal(0, 0.015, PARTS),
    )


def random_stream(*identity: object) -> np.random.Generator:
    """Random numbers that depend on `identity` alone, in any process."""
    digest = hashlib.sha256("/".join(map(str, identity)).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest[:16]))
