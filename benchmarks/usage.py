"""Every task as a whole process, and the Python API, on small and large inputs."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.processes import time_process
from benchmarks.timing import Timing, median_seconds, seconds_of
from benchmarks.views import VIEWS
from fsr.core.workers import Workers
from fsr.corpus.camera import KINECT2, Camera
from fsr.corpus.records import Corpus
from fsr.frontends.depth.descriptors.names import PAPER_FEATURES
from fsr.frontends.store import load_tracks
from fsr.io.htk.parameters import encode_parameters
from fsr.models.recognizer import Recognizer
from fsr.models.settings import Settings
from fsr.synthetic import session, spell
from fsr.text.letters import Letters
from tests.glides import LARGE_ALPHABET, Glides, random_words
from tests.writers import millimetres, pngs

_ON_THE_CORPUS = (
    *(f"reproduce-table{number}" for number in (2, 3, 4, 5)),
    "leave-one-out",
    "sweep-states",
    "reproduce-timing",
    "draw-method",
    "reproduce-all",
    "reproduce-table4 --recipe improved",
    "leave-one-out --recipe improved",
    "features --out features",
    "train --recipe paper --out paper.fsr",
    "train --out model.fsr",
)
_ON_FILES = (
    "synthesize --quick --out frames",
    "index frames --train train/{signer}/{label}/{take} --overwrite "
    "--test test/{signer}/{label}/{take}",
    "check --corpus frames",
    "reproduce-table4 --corpus frames --out of-frames",
    "reproduce-table4 --corpus 36-letters --out of-36-letters",
    "reproduce-table4 --corpus 36-letters --out of-36-letters --recipe improved",
    "recognize --model model.fsr close-1280x720",
    "recognize --model model.fsr 100-letters",
    "recognize --model model.fsr 40-words --continuous",
    "inspect word",
    "inspect close-1280x720",
    "inspect 40-words",
    "adapt --model model.fsr --unlabelled 10-words --out adapted.fsr",
    "export-htk --model model.fsr --out htk",
)
_SHORT = (
    "--help",
    "recognize --model model.fsr word",
    "recognize --model model.fsr word --lexicon 100000-words.txt",
    "recognize --model model.fsr word --ngram 100000-words.txt --order 5",
)
_OF_AIR = (
    "air-train --out digits.npz",
    "air-evaluate --model digits.npz --out air",
    "air-recognize --model digits.npz stroke.csv",
)


def measure_usage(corpus: Corpus, quick: bool, workers: Workers) -> Iterator[Timing]:
    """The corpus's features are cached beforehand. Those of the files are not."""
    sources = [recording.source for recording in corpus.recordings]
    for extractor in Settings().paper_extractor(), Settings().grid_extractor():
        load_tracks(sources, extractor, workers)
    with TemporaryDirectory() as name:
        folder = Path(name)
        words = _write_inputs(folder, corpus)

        def run(line: str, cache: Path | None = folder / "cache") -> Timing:
            return time_process(f"`fsr {line}`", f"fsr {line}", folder, cache)

        yield from (run(f"{line}{' --quick' * quick}", cache=None) for line in _ON_THE_CORPUS)
        yield from map(run, _ON_FILES)
        for line in _SHORT:
            yield sorted(map(run, [line] * 5), key=lambda timing: timing.seconds)[2]
        yield from map(run, _OF_AIR if find_spec("torch") else ())
        yield from _measure_api(folder, corpus, words)


def _write_inputs(folder: Path, corpus: Corpus) -> list[Letters]:
    """Returns the large dictionary."""

    def write(name: str, frames: Iterator[np.ndarray], camera: Camera = KINECT2) -> None:
        pngs(folder / name, map(millimetres, frames))
        if camera != KINECT2:
            text = f"[camera]\nfocal_length = {camera.focal_length}"
            (folder / name / "corpus.toml").write_text(text)

    write("word", spell("PLAN").frames())
    write("close-1280x720", map(VIEWS[-1].show, spell("PLAN").frames()), VIEWS[-1].camera)
    write("100-letters", spell("PLANS" * 20).frames())
    write("40-words", session(random_words(corpus.alphabet, 40, range(3, 6))).frames())
    for number, word in enumerate(random_words(corpus.alphabet, 10, range(3, 6))):
        write(f"10-words/{number}", spell(word, "IV").frames())
    words = [tuple("PLAN"), *random_words(corpus.alphabet, 99_999, range(5, 12))]
    (folder / "100000-words.txt").write_text("\n".join(map("".join, words)))
    (folder / "stroke.csv").write_text("0,0\n60,0\n20,100\n")
    _write_large_alphabet(folder / "36-letters")
    return words


def _write_large_alphabet(folder: Path) -> None:
    """The paper's protocol, in made-up features."""
    glides = Glides(LARGE_ALPHABET, len(PAPER_FEATURES), noise=0.3)
    acronyms = random_words(LARGE_ALPHABET, 20, range(2, 6))
    rows = ["path,signer,label,split"]
    folder.mkdir()
    for signer in "I", "II", "III":
        for split, words, takes in ("train", None, 5), ("test", acronyms, 10):
            for example in glides.examples(words, takes):
                file = folder / f"{len(rows)}.htk"
                file.write_bytes(encode_parameters(np.asarray(example.values)))
                rows.append(f"{file.name},{signer},{''.join(example.letters)},{split}")
    (folder / "manifest.csv").write_text("\n".join(rows), encoding="utf-8")


def _measure_api(folder: Path, corpus: Corpus, words: list[Letters]) -> Iterator[Timing]:
    recognizer = Recognizer.load(folder / "model.fsr")
    listed, shown = recognizer.with_dictionary(words), sorted((folder / "10-words").iterdir())
    yield Timing("`Recognizer.train`", seconds_of(partial(Recognizer.train, corpus)))
    calls: dict[str, Callable[[], object]] = {
        "`Recognizer.load`": partial(Recognizer.load, folder / "model.fsr"),
        "`recognize`, word": partial(recognizer.recognize, folder / "word"),
        "`recognize`, word, 100,000 words": partial(listed.recognize, folder / "word"),
        "`recognize`, 100-letters": partial(recognizer.recognize, folder / "100-letters"),
        "`adapt`, 10-words": partial(recognizer.adapt, shown),
    }
    yield from (Timing(title, median_seconds(call, rounds=3)) for title, call in calls.items())
    source = session(corpus.words("test")[:10], "IV")
    for language, reader in ("free spelling", recognizer), ("100,000 words", listed):
        stream = reader.stream()
        times = [
            seconds_of(partial(stream.push, depth))
            for frame, depth in enumerate(source.frames())
            if any(first <= frame < end + 15 for first, end in source.spans)
        ]
        slowest = f"99th percentile {1000 * np.percentile(times, 99):.0f} ms"
        yield Timing(f"`Stream.push`, {language}", median(times), remark=slowest)
