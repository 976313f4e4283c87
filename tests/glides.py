"""Made-up feature tracks: each letter is a point, and a transition glides between two."""

from collections.abc import Iterable, Sequence
from itertools import pairwise, permutations
from typing import Any

import numpy as np

from fsr.core.arrays import Floats
from fsr.corpus.description import CorpusDescription
from fsr.hmm.engine import Engine
from fsr.models.engines import open_engine
from fsr.models.examples import Example
from fsr.models.registry import open_recipe
from fsr.models.settings import Settings

LARGE_ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZĄĆĘŁŃÓŚŹŻ7"


class Glides:
    def __init__(
        self, alphabet: Iterable[str] = "ABC", width: int = 4, noise: float = 0.08, seed: int = 0
    ) -> None:
        self.alphabet, self.noise = tuple(alphabet), noise
        self.random = np.random.default_rng(seed)
        self.points = {letter: self.random.random(width) for letter in self.alphabet}

    def track(self, word: Sequence[str], frames: tuple[int, int] = (10, 16)) -> Floats:
        parts = []
        for first, second in pairwise(word if len(word) > 1 else [*word, *word]):
            progress = np.linspace(-0.4, 1.4, self.random.integers(*frames)).clip(0, 1)[:, None]
            parts.append(self.points[first] * (1 - progress) + self.points[second] * progress)
        clean = np.concatenate(parts)
        return (clean + self.random.normal(0, self.noise, clean.shape)).astype(np.float32)

    def examples(
        self, words: Iterable[Sequence[str]] | None = None, takes: int = 5, signer: str = "I"
    ) -> list[Example]:
        words = permutations(self.alphabet, 2) if words is None else words
        return [
            Example(f"{signer}/{''.join(word)}/{take}", signer, tuple(word), self.track(word))
            for word in words
            for take in range(takes)
        ]


def ready_recipe(
    name: str = "paper",
    engine: Engine | str = "builtin",
    settings: Settings | None = None,
    names: Sequence[str] | None = None,
) -> Any:
    """A recipe for such features."""
    description = CorpusDescription(input="features", features=tuple(names) if names else None)
    return open_recipe(name, settings or Settings(), description, open_engine(engine))


def random_words(alphabet: Sequence[str], count: int, lengths: range) -> list[tuple[str, ...]]:
    """None doubles a letter, for which the paper's protocol records no transition."""
    random, letters = np.random.default_rng(0), np.array([*alphabet])
    places = random.integers(1, len(letters), (count, lengths.stop)).cumsum(axis=1) % len(letters)
    rows = zip(letters[places].tolist(), random.choice(lengths, count), strict=True)
    return [tuple(row[:length]) for row, length in rows]
