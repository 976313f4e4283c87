"""The main speed figures, measured on the synthetic corpus."""

from collections.abc import Iterator
from functools import partial
from statistics import median

from benchmarks.engines import compare_engines
from benchmarks.features import compare_features, sample_frames
from benchmarks.timing import Timing, seconds_of
from fsr.arrays import Floats
from fsr.corpus.camera import KINECT2
from fsr.corpus.records import Corpus
from fsr.features.tracks import describe_clouds
from fsr.hand.tracker import HandTracker
from fsr.hmm.builtin import BuiltinEngine
from fsr.hmm.grammar import FreeSpelling
from fsr.recognizer.examples import Example, load_examples
from fsr.recognizer.paper import FREE_NETWORK_STATES, PaperRecipe
from fsr.synthetic import spell
from fsr.workers import Workers

_PAIRS = 15


def measure_speed(corpus: Corpus, workers: Workers) -> Iterator[Timing]:
    yield compare_features("512×424", sample_frames(corpus), KINECT2)
    recipe = PaperRecipe()
    tested = [r for r in corpus.split("test") if r.signer in corpus.signers("train")]
    train = load_examples(corpus.split("train"), recipe.extractor, workers)
    test = load_examples(tested, recipe.extractor, workers)
    for topology in FREE_NETWORK_STATES:
        yield from compare_engines(recipe.vary(topology=topology), train, test, workers)
    yield from _two_cores(recipe, train, test)


def _two_cores(recipe: PaperRecipe, train: list[Example], test: list[Example]) -> Iterator[Timing]:
    engine, names, tracks = BuiltinEngine(), recipe.extractor.names, [e.track for e in test]
    rendered = [list(spell(example.letters).frames()) for example in test[:: len(test) // 16]]

    def describe(frames: list[Floats]) -> Floats:
        clouds = map(HandTracker(KINECT2, recipe.extractor.hand).cloud, frames)
        return describe_clouds(clouds, recipe.extractor, KINECT2.fps)

    def extract(workers: Workers) -> None:
        workers.map(describe, rendered * 4)

    def train_and_decode(workers: Workers) -> None:
        recipe.fit(train, names, engine, workers).spell(tracks, FreeSpelling(), engine, workers)

    for title, work in ("Extract features", extract), ("Train and decode", train_and_decode):
        with Workers(2) as two:
            work(two)
            # In turns, so that a slow spell of the machine falls on both.
            runs = partial(work, two), partial(work, Workers(1))
            pairs = [list(map(seconds_of, runs)) for _ in range(_PAIRS)]
        on_two, on_one = map(median, zip(*pairs, strict=True))
        ratios = sorted(one / both for both, one in pairs)
        spread = f"{ratios[0]:.2f} to {ratios[-1]:.2f}× over {_PAIRS} pairs of runs"
        yield Timing(f"{title} on two cores", on_two, "one core", on_one, spread)
