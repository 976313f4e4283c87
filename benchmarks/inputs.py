"""The comparisons with PCL and HTK, on inputs unlike those that the code was tuned on."""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks.engines import compare_engines
from benchmarks.features import compare_features, sample_frames
from benchmarks.timing import Timing
from benchmarks.views import VIEWS
from fsr.core.workers import Workers
from fsr.corpus.records import Corpus
from fsr.frontends.depth.descriptors.names import ALL_FEATURES
from tests.glides import LARGE_ALPHABET, Glides, random_words, ready_recipe

# Title, letters, takes of each transition, test words, and letters in each of those.
_CORPORA = (
    ("4 letters", 4, 3, 20, range(2, 6)),
    ("36 letters", 36, 15, 200, range(2, 6)),
    ("100 takes, words of 100 letters", 10, 100, 20, range(100, 101)),
)


def measure_inputs(corpus: Corpus, workers: Workers) -> Iterator[Timing]:
    frames = sample_frames(corpus)
    for view in VIEWS:
        yield compare_features(view.title, list(map(view.show, frames)), view.camera)
    recipe = ready_recipe(names=ALL_FEATURES)
    for title, letters, takes, words, lengths in _CORPORA:
        glides = Glides(LARGE_ALPHABET[:letters], len(ALL_FEATURES), noise=0.3)
        train = glides.examples(takes=takes)
        test = glides.examples(random_words(glides.alphabet, words, lengths), takes=1)
        for timing in compare_engines(recipe, train, test, workers):
            yield replace(timing, work=f"Made-up features, {title}. {timing.work}")
