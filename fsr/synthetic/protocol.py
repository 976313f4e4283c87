"""Who records what: the paper's protocol (Section 3.1), and a `dev` split that it lacks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations, product
from typing import cast

from fsr.corpus.records import Corpus, Recording
from fsr.corpus.splits import Split
from fsr.evaluation.published import ACRONYMS
from fsr.synthetic.alphabet import LETTERS, STROKES
from fsr.synthetic.sources import SpelledWord

_TRAINING_SIGNERS = ("I", "II", "III")
_TEST_SIGNERS = (*_TRAINING_SIGNERS, "IV")
_DEV_SIGNERS = ("V", "VI", "VII")

_DEV_WORDS = "BAL BUT CEL CYRA EMU ILE LAS LUBY MY NIC NOS OPAL OSA PLON RYBA SEN SOWA TRON TUM WIR"
_VARIED_SIGNERS = ("slow", "fast", "shaky")
_VARIED_WORDS = "ALA ANNA BAL JAŁ LAS ŁAN OPAL PAŃ SALON SĄ SÓL ŚLAP JEST MĄCI TRAWY BUT"


@dataclass(frozen=True, slots=True)
class _Extent:
    name: str
    letters: str
    takes: dict[Split, int]


_FULL = _Extent("synthetic", "".join(LETTERS), {"train": 5, "test": 10, "dev": 4})
_QUICK = _Extent("synthetic (quick)", "ALNOPS", {"train": 3, "test": 3, "dev": 2})


def synthetic_corpus(quick: bool = False, seed: int = 0, *, landmarks: bool = False) -> Corpus:
    """The synthetic corpus or, if `quick`, its first takes of six letters and their words.

    Another `seed` gives the signers other hands, habits and takes. With `landmarks`, a hand
    tracker takes the depth sensor's place.
    """
    extent = _QUICK if quick else _FULL
    transitions = ["".join(pair) for pair in permutations(extent.letters, 2)]
    recordings = (
        *_recordings("train", _TRAINING_SIGNERS, transitions, extent, seed),
        *_recordings("test", _TEST_SIGNERS, ACRONYMS.split(), extent, seed),
        *_recordings("dev", _DEV_SIGNERS, _DEV_WORDS.split(), extent, seed),
    )
    return _corpus(recordings, extent, seed, landmarks)


def varied_corpus(quick: bool = False, seed: int = 0, *, landmarks: bool = False) -> Corpus:
    """Single letters to train on, some of them moving; words by slow, fast and shaky signers."""
    letters = f"{_QUICK.letters}ĄŁÓ" if quick else "".join([*LETTERS, *STROKES])
    name = "synthetic (varied, quick)" if quick else "synthetic (varied)"
    extent = _Extent(name, letters, {"train": 3, "test": 1 if quick else 3})
    recordings = (
        *_recordings("train", (*_TEST_SIGNERS, *_DEV_SIGNERS[:1]), letters, extent, seed),
        *_recordings("test", _VARIED_SIGNERS, _VARIED_WORDS.split(), extent, seed),
    )
    return _corpus(recordings, extent, seed, landmarks)


def _corpus(
    recordings: tuple[Recording, ...], extent: _Extent, seed: int, landmarks: bool
) -> Corpus:
    name = f"{extent.name}, seed {seed}" if seed else extent.name
    if landmarks:
        name = name.replace("synthetic", "synthetic landmarks")
        recordings = tuple(
            replace(one, id=f"{one.id}.npy", source=cast(SpelledWord, one.source).as_landmarks())
            for one in recordings
        )
    return Corpus(name, recordings, synthetic=True)


def _recordings(
    split: Split, signers: Sequence[str], words: Sequence[str], extent: _Extent, seed: int
) -> Iterator[Recording]:
    spellable = [word for word in words if set(word) <= set(extent.letters)]
    for signer, word, take in product(signers, spellable, range(extent.takes[split])):
        source = SpelledWord(signer, seed, tuple(word), take, split)
        yield Recording(f"{split}/{signer}/{word}/{take}", signer, tuple(word), split, source)
