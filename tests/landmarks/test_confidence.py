"""A wrong answer is marked, and a right one is not. All hands here are synthetic."""

from itertools import product

import numpy as np
import pytest

from fsr.corpus.records import Corpus, Recording
from fsr.frontends.base import Features
from fsr.hmm.grammar import FreeSpelling
from fsr.models.reader import WordReader
from fsr.recognizer import Recognizer
from fsr.synthetic import spell
from tests.brief import BRIEF
from tests.landmarks.takes import points

WORDS = ["PLAN", "SALON", "OPAL", "LAS", "NASA", "POLAN", "SPAN", "ALPS"]


def is_marked(word):
    return word.doubtful or not word.text


@pytest.fixture(scope="module")
def of_a_and_b():
    """With one take of each letter, none can be held out."""
    takes = (Recording(a, "I", (a,), "train", spell(a).as_landmarks()) for a in "AB")
    return Recognizer.train(Corpus("two letters", tuple(takes), synthetic=True), settings=BRIEF)


def test_a_listed_word_that_is_read_rightly_is_not_marked(of_single_letters):
    listed = of_single_letters.with_dictionary([*WORDS, "PAN", "LA", "SPA", "OPAN"])
    free, found = ([one.recognize(points(t)) for t in WORDS] for one in (of_single_letters, listed))
    right = [n for n, text in enumerate(WORDS) if free[n].text == text]
    assert len(right) >= len(WORDS) - 2
    assert all(found[n].marked() == WORDS[n] for n in right)
    assert all(found[n].confidence > free[n].confidence for n in right)
    assert all(sum(one.confidence for one in word.n_best) <= 1 + 1e-9 for word in free + found)


def test_a_word_that_the_list_lacks_is_said_to_be_unlisted(of_single_letters):
    for text in "SALON", "LAS", "NASA", "ALPS":
        word = of_single_letters.with_dictionary(set(WORDS) - {text}).recognize(points(text))
        assert (word.unlisted, word.doubtful) == (True, True)


def test_only_the_letter_that_is_badly_made_is_doubted(of_single_letters):
    shapes = [points(letter)[0] for letter in "PYN"]
    word = of_single_letters.recognize(np.repeat(shapes, 20, axis=0))
    first, middle, last = (letter.confidence for letter in word.letters)
    assert middle < 0.5 < min(first, last)
    assert word.doubtful


def test_a_letter_that_was_never_taught_is_marked(of_single_letters, of_a_and_b):
    for model, untaught in (of_single_letters, "BWY"), (of_a_and_b, "LWY"):
        words = [model.recognize(points(*one)) for one in product(untaught, ["I", "VI"])]
        assert all(map(is_marked, words))
    assert [of_a_and_b.recognize(points(a, "I", take=1)).marked() for a in "AB"] == ["A", "B"]


def test_shuffled_frames_are_marked_even_with_a_list(of_single_letters):
    random = np.random.default_rng(0)
    for model in of_single_letters, of_single_letters.with_dictionary(WORDS):
        words = [model.recognize(random.permutation(points(text))) for text in WORDS]
        assert sum(map(is_marked, words)) >= len(WORDS) - 1


def test_noise_is_marked(of_single_letters):
    """Such points are refused as no hand before they reach a model, so it is given features."""
    reader, frames = WordReader(of_single_letters.model, FreeSpelling()), np.arange(30)
    for seed in range(10):
        values = np.random.default_rng(seed).normal(0, [0.5] * 63 + [0.002] * 2, (30, 65))
        assert is_marked(reader.read(Features(np.float32(values), frames, frames[:0], 30), 1))


def test_a_letter_is_trusted_once_it_is_adapted_to(of_a_and_b):
    own, again = (points("W", "I", take) for take in range(2))
    assert is_marked(of_a_and_b.recognize(again))
    assert of_a_and_b.adapt([own], ["B"]).recognize(again).marked() == "B"


def test_the_file_holds_the_calibration(of_single_letters, tmp_path):
    of_single_letters.save(path := tmp_path / "model.fsr")
    assert Recognizer.load(path).recognize(word := points("PLWN")) == of_single_letters.recognize(
        word
    )
    with np.load(path) as arrays:
        assert arrays["format"] == 3
