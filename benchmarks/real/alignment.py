"""Align long recordings whose words' true places are known."""

from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.real.answers import Answer
from benchmarks.real.corpora import Row
from fsr.recognizer import Recognizer
from fsr.synthetic import session

_FPS, _FRAMES = 30, 10 * 60 * 30
_TOLERANCE = 3  # Frames.
_SWAPS = 5
_SYNTHETIC_SIGNERS, _SYNTHETIC_WORDS = ("IV", "V", "VI", "VII"), 10


def joined_words(
    model: Recognizer, test: str, words: Sequence[Row], letters: Sequence[Row], seed: int
) -> Iterator[Answer]:
    """Ten minutes of real words, with absences and unrelated letters between them."""
    random, parts, placed, length = np.random.default_rng(seed), [], [], 0
    while length < _FRAMES:
        word = words[int(random.integers(len(words)))]
        absence = np.full((random.integers(10, 90) * (random.random() < 0.7), 21, 3), np.nan)
        others = (letters[n] for n in random.integers(len(letters), size=random.integers(4)))
        parts += [absence, *(np.load(other.path) for other in others), np.load(word.path)]
        length = sum(map(len, parts))
        placed.append((word, range(length - len(parts[-1]) - _TOLERANCE, length + _TOLERANCE + 1)))
    frames, text = np.concatenate(parts, dtype=np.float32), [word.letters for word, _ in placed]
    for (row, own), found in zip(placed, model.align(frames, text, fps=_FPS), strict=True):
        is_within = found.letters[0].first_frame in own and found.letters[-1].end_frame in own
        yield _answer(f"aligned {test}", seed, f"{row.id} at {own.start}", row.id, is_within)
    for place in random.choice(len(text), _SWAPS, replace=False):
        wrong = [other.letters for other in words if other.letters != text[place]]
        swapped = [*text[:place], wrong[random.integers(len(wrong))], *text[place + 1 :]]
        scores = [word.confidence for word in model.align(frames, swapped, fps=_FPS)]
        name = f"{''.join(swapped[place])} for {placed[place][0].id}"
        yield _answer(f"swapped {test}", seed, name, name, np.argmin(scores) == place)


def synthetic_borders(model: Recognizer, test: str, seed: int) -> Iterator[Answer]:
    """Of random words by signers whom the model has not seen, who lower the hand or hold it."""
    random, alphabet = np.random.default_rng([seed, 1]), sorted(model.model.alphabet)
    for number, signer in enumerate(_SYNTHETIC_SIGNERS):
        words = [
            "".join(random.choice(alphabet, random.integers(2, 7))) for _ in range(_SYNTHETIC_WORDS)
        ]
        source = session(words, signer, lower=bool(number % 2))
        found, true = model.align(source.as_landmarks(), words), source.performance()
        changes = iter(true.changes)
        for word, (first, end) in zip(found, true.spans, strict=True):
            borders = [*(letter.first_frame for letter in word.letters), word.letters[-1].end_frame]
            expected = [first, *(next(changes) for _ in word.letters[1:]), end]
            name = f"{signer} {word.text}"
            for place, error in enumerate(np.subtract(borders, expected)):
                yield _answer(test, seed, f"{name} {place}", name, abs(error) <= _TOLERANCE)


def _answer(test: str, seed: int, name: str, sample: str, is_right: bool | np.bool_) -> Answer:
    return Answer(test, seed, name, sample, ("in place",), ("in place",) * bool(is_right))
