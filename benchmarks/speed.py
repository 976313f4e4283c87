"""Every speed figure, measured on the synthetic corpus."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import cast

import cv2
import numpy as np

from benchmarks.engines import compare_engines
from benchmarks.features import compare_features
from benchmarks.timing import Timing, median_seconds, seconds_of
from fsr.arrays import Floats
from fsr.corpus.camera import KINECT2
from fsr.corpus.records import Corpus
from fsr.corpus.sources import DepthSource
from fsr.features.tracks import describe_clouds
from fsr.hand.tracker import HandTracker
from fsr.hmm.builtin import BuiltinEngine
from fsr.hmm.grammar import FreeSpelling
from fsr.recognizer import Recognizer
from fsr.recognizer.examples import Example, load_examples
from fsr.recognizer.paper import FREE_NETWORK_STATES, PaperRecipe
from fsr.synthetic import session, spell, synthetic_corpus
from fsr.workers import Workers

_LARGE_DICTIONARY = 100_000


def measure_speed(corpus: Corpus, workers: Workers) -> Iterator[Timing]:
    sources = [cast(DepthSource, recording.source) for recording in corpus.split("test")]
    frames = [next(islice(s.frames(), 8, None)) for s in sources[:: len(sources) // 20]]
    speed = compare_features(frames, KINECT2)
    noise = f"A3 noise {speed.noise_ratio:.2f}× PCL's" if speed.noise_ratio else ""
    yield Timing("512×424 frame to features", speed.seconds, "PCL", speed.peer_seconds, noise)

    recipe = PaperRecipe()
    tested = [r for r in corpus.split("test") if r.signer in corpus.signers("train")]
    train = load_examples(corpus.split("train"), recipe.extractor, workers)
    test = load_examples(tested, recipe.extractor, workers)
    for topology in FREE_NETWORK_STATES:
        yield from compare_engines(recipe.vary(topology=topology), train, test, workers)
    yield from _two_cores(recipe, sources[:16], train, test)

    recognizer = Recognizer.train(corpus, workers=workers)
    yield from _whole_processes(recognizer)
    yield from _streaming(recognizer, corpus)


def _two_cores(
    recipe: PaperRecipe, sources: list[DepthSource], train: list[Example], test: list[Example]
) -> Iterator[Timing]:
    engine, names, tracks = BuiltinEngine(), recipe.extractor.names, [e.track for e in test]

    rendered = [list(source.frames()) for source in sources]

    def describe(frames: list[Floats]) -> Floats:
        clouds = map(HandTracker(KINECT2, recipe.extractor.hand).cloud, frames)
        return describe_clouds(clouds, recipe.extractor, KINECT2.fps)

    def extract(workers: Workers) -> None:
        workers.map(describe, rendered * 4)

    def train_and_decode(workers: Workers) -> None:
        recipe.fit(train, names, engine, workers).spell(tracks, FreeSpelling(), engine, workers)

    for title, work in ("Extract features", extract), ("Train and decode", train_and_decode):
        with Workers(2) as two:
            times = [median_seconds(partial(work, pool), rounds=3) for pool in (two, Workers(1))]
        yield Timing(f"{title} on two cores", times[0], "one core", times[1])


def _whole_processes(recognizer: Recognizer) -> Iterator[Timing]:
    def run(*words: object) -> float:
        command = [sys.executable, "-m", "fsr", *map(str, words)]
        return median_seconds(partial(subprocess.run, command, check=True, capture_output=True))

    yield Timing("fsr --help", run("--help"))
    with TemporaryDirectory() as folder:
        model, recording = Path(folder, "model.fsr"), Path(folder, "recording")
        recognizer.save(model)
        recording.mkdir()
        for number, depth in enumerate(spell(tuple("PLAN")).frames()):
            cv2.imwrite(str(recording / f"{number}.png"), np.rint(depth * 1000).astype(np.uint16))
        seconds = run("recognize", "--model", model, recording)
        yield Timing("fsr recognize, whole process", seconds, remark=f"{number + 1} PNG frames")


def _streaming(recognizer: Recognizer, corpus: Corpus) -> Iterator[Timing]:
    words = synthetic_corpus(quick=True).words("test")
    source = session(words, "IV")
    random = np.random.default_rng(0)
    lengths = random.integers(5, 12, _LARGE_DICTIONARY)
    made_up = [tuple(random.choice(corpus.alphabet, length).tolist()) for length in lengths]
    languages = {
        "free spelling": recognizer,
        f"{_LARGE_DICTIONARY:,} random words": recognizer.with_dictionary([*words, *made_up]),
    }
    for language, reader in languages.items():
        stream = reader.stream()
        times = [
            seconds_of(partial(stream.push, depth))
            for frame, depth in enumerate(source.frames())
            if any(first <= frame < end + 15 for first, end in source.spans)
        ]
        slowest = f"99th percentile {1000 * np.percentile(times, 99):.0f} ms"
        yield Timing(f"Stream one frame, {language}", median(times), remark=slowest)
