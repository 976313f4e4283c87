"""The main speed figures, measured on the synthetic corpus."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.engines import compare_engines
from benchmarks.features import compare_features, compare_files, sample_frames
from benchmarks.timing import Timing, seconds_of
from fsr.core.arrays import Floats
from fsr.core.workers import Workers
from fsr.corpus.camera import KINECT2
from fsr.corpus.records import Corpus
from fsr.evaluation.published import FREE_STATES
from fsr.frontends.depth.descriptors.paper import PaperExtractor
from fsr.frontends.depth.front_end import DepthFrontEnd
from fsr.frontends.depth.hand.tracker import HandTracker
from fsr.frontends.tracks import describe_cloud, extract_track, join_frames
from fsr.hmm.builtin import BuiltinEngine
from fsr.hmm.grammar import FreeSpelling
from fsr.models.examples import Example, load_examples
from fsr.models.paper import PaperRecipe
from fsr.models.settings import Settings
from fsr.prepare.opening import open_recording
from fsr.synthetic import spell
from tests.writers import millimetres, pngs

_PAIRS = 11
_EXTRACTOR = PaperExtractor()


def measure_speed(corpus: Corpus, workers: Workers) -> Iterator[Timing]:
    yield compare_features("512×424", sample_frames(corpus), KINECT2)
    recipe = PaperRecipe(Settings(), DepthFrontEnd(_EXTRACTOR), BuiltinEngine())
    tested = [r for r in corpus.split("test") if r.signer in corpus.signers("train")]
    train = load_examples(corpus.split("train"), recipe.front_end, corpus.fps, workers)
    test = load_examples(tested, recipe.front_end, corpus.fps, workers)
    for topology in FREE_STATES:
        yield from compare_engines(recipe.vary(topology=topology), train, test, workers)
    yield from _files_and_cores(recipe, train, test)


def _files_and_cores(
    recipe: PaperRecipe, train: list[Example], test: list[Example]
) -> Iterator[Timing]:
    engine, tracks = BuiltinEngine(), [e.values for e in test]
    rendered = [list(spell(example.letters).frames()) for example in test[:: len(test) // 16]]

    def describe(frames: list[Floats]) -> Floats:
        clouds = map(HandTracker(KINECT2, _EXTRACTOR.hand).cloud, frames)
        hands = (describe_cloud(cloud, _EXTRACTOR) for cloud in clouds)
        return join_frames(hands, len(_EXTRACTOR.names), KINECT2.fps, _EXTRACTOR.hand.lowered_by)

    def train_and_decode(workers: Workers) -> None:
        recipe.fit(train, workers).best_paths(tracks, FreeSpelling(), engine, workers)

    with TemporaryDirectory() as folder:
        folders = [
            pngs(Path(folder, str(number)), map(millimetres, frames))
            for number, frames in enumerate(rendered)
        ]
        yield compare_files(folders * 4, list(chain.from_iterable(rendered * 4)), KINECT2)
        files = list(map(open_recording, folders))
        from_files = partial(extract_track, extractor=_EXTRACTOR)
        yield _on_two_cores("PNG files to features", lambda pool: pool.map(from_files, files * 2))
    yield _on_two_cores(
        "Frames in memory to features", lambda pool: pool.map(describe, rendered * 4)
    )
    yield _on_two_cores("Train and decode", train_and_decode)


def _on_two_cores(title: str, work: Callable[[Workers], object]) -> Timing:
    with Workers(2) as two:
        work(two)
        # In turns, so that a slow spell of the machine falls on both.
        runs = partial(work, two), partial(work, Workers(1))
        pairs = [list(map(seconds_of, runs)) for _ in range(_PAIRS)]
    on_two, on_one = map(median, zip(*pairs, strict=True))
    ratios = sorted(one / both for both, one in pairs)
    spread = f"{ratios[0]:.2f} to {ratios[-1]:.2f}× over {_PAIRS} pairs of runs"
    return Timing(f"{title}, two cores", on_two, "one core", on_one, spread)
