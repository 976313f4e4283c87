"""Recordings that are rendered when they are read."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.corpus.description import CameraDescription, CorpusDescription
from fsr.corpus.sources import DepthSource, LandmarkSource
from fsr.synthetic.alphabet import LETTERS, STROKES
from fsr.synthetic.body import right_arm
from fsr.synthetic.idling import Idling, idle_poses
from fsr.synthetic.landmarks import FRAME_SIZE, track_hand
from fsr.synthetic.motion import Performance, perform_session, perform_word
from fsr.synthetic.signers import STYLES, draw_signer, random_stream
from fsr.text.letters import Letters, format_label, parse_label

_FRAMES_POSED_AT_ONCE = 256
_KINECT2 = CameraDescription(preset="kinect2", frame_size=(512, 424), fps=30)


@dataclass(frozen=True)
class _Rendered(DepthSource):
    signer: str
    seed: int

    description = CorpusDescription(input="depth", segmented=False, camera=_KINECT2)

    def __post_init__(self) -> None:
        if self.signer not in STYLES:
            raise FsrError(
                f"There is no synthetic signer {self.signer!r}. Choose from {', '.join(STYLES)}."
            )

    @abstractmethod
    def performance(self) -> Performance:
        """The true pose in every frame."""

    @property
    @abstractmethod
    def _identity(self) -> str: ...

    def digest(self) -> str:
        return f"synthetic/{self._identity}"

    def frames(self) -> Iterator[Floats]:
        from fsr.synthetic.sensor import record  # Imports numba.

        hand = draw_signer(self.signer, self.seed).hand
        poses = self.performance().poses
        rng = random_stream("noise", self._identity)
        for start in range(0, len(poses), _FRAMES_POSED_AT_ONCE):
            yield from record(right_arm(hand, poses[start : start + _FRAMES_POSED_AT_ONCE]), rng)

    def as_landmarks(self) -> "Tracked":
        """The same performance, as a webcam's hand tracker would give it."""
        return Tracked(self)


@dataclass(frozen=True)
class Tracked(LandmarkSource):
    performed: _Rendered

    description = CorpusDescription().updated(
        {
            "input": "landmarks",
            "landmarks.dimensions": 3,
            "camera.frame_size": FRAME_SIZE,
            "camera.fps": 30,
        }
    )

    def digest(self) -> str:
        return f"{self.performed.digest()}/landmarks"

    def landmarks(self) -> Floats:
        hand = draw_signer(self.performed.signer, self.performed.seed).hand
        poses = self.performed.performance().poses
        return track_hand(hand, poses, random_stream("noise", self.digest()))


@dataclass(frozen=True)
class SpelledWord(_Rendered):
    """One take of a word. Each `occasion` has takes of its own, so that splits share none."""

    letters: Letters
    take: int
    occasion: str

    def performance(self) -> Performance:
        signer = draw_signer(self.signer, self.seed)
        rng, series = random_stream(self._identity), random_stream(self._series)
        return perform_word(self.letters, signer, self.fps, rng, series)

    @property
    def _series(self) -> str:
        return f"{self.seed}/{self.occasion}/{self.signer}/{format_label(self.letters)}"

    @property
    def _identity(self) -> str:
        return f"{self._series}/{self.take}"


@dataclass(frozen=True)
class Session(_Rendered):
    """One long recording of several words."""

    words: tuple[Letters, ...]
    lower: bool

    @property
    def spans(self) -> tuple[tuple[int, int], ...]:
        """For each word, its first frame and the frame after its last."""
        return self.performance().spans

    def performance(self) -> Performance:
        signer = draw_signer(self.signer, self.seed)
        rng = random_stream(self._identity)
        return perform_session(self.words, signer, self.fps, rng, lower=self.lower)

    @property
    def _identity(self) -> str:
        gaps = "lowered" if self.lower else "paused"
        return f"{self.seed}/{gaps}/{self.signer}/{'-'.join(map(format_label, self.words))}"


@dataclass(frozen=True)
class IdleHand(_Rendered):
    """A hand in view that spells nothing."""

    kind: Idling
    length: int

    def performance(self) -> Performance:
        signer, rng = draw_signer(self.signer, self.seed), random_stream(self._identity)
        return Performance(idle_poses(self.kind, signer, self.length, self.fps, rng), ())

    @property
    def _identity(self) -> str:
        return f"{self.seed}/{self.kind}/{self.signer}/{self.length}"


def idle(kind: Idling, signer: str = "I", seed: int = 0, frames: int = 60) -> IdleHand:
    """A synthetic recording of a hand that is resting or waving."""
    return IdleHand(signer, seed, kind, frames)


def idle_hands() -> IdleHand:
    """Every frame shows another way of not spelling."""
    return idle("fidgeting", frames=150)


def spell(letters: Sequence[str], signer: str = "I", take: int = 0, seed: int = 0) -> SpelledWord:
    """A synthetic recording of any word over its letters. It is never one of the corpus's."""
    return SpelledWord(signer, seed, _word(letters), take, "spelled")


def session(
    words: Sequence[Sequence[str]], signer: str = "I", seed: int = 0, *, lower: bool = True
) -> Session:
    """A synthetic recording of `words`, or of the words of one string.

    Between words the hand is lowered or, without `lower`, pauses on the last letter.
    """
    listed = words.split() if isinstance(words, str) else words
    return Session(signer, seed, tuple(map(_word, listed)), lower)


def _word(letters: Sequence[str]) -> Letters:
    word = parse_label(letters) if isinstance(letters, str) else tuple(letters)
    if not word or not set(word) <= {*LETTERS, *STROKES}:
        raise FsrError(
            f"The synthetic signers cannot spell {format_label(word)!r}. "
            f"Use one or more of the letters {''.join([*LETTERS, *STROKES])}."
        )
    return word
