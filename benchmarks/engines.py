"""Training and decoding: the built-in engine beside HTK's own programs, on one core each.

Times are processor time, which other work on the machine changes little.
"""

import resource
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.timing import Timing
from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.core.workers import Workers
from fsr.corpus.records import Corpus
from fsr.hmm.builtin import BuiltinEngine
from fsr.hmm.grammar import Dictionary, FreeSpelling
from fsr.hmm.htk.engine import HtkEngine
from fsr.hmm.htk.tools import find_tools
from fsr.hmm.models import ModelSet
from fsr.io.htk.parameters import read_parameters
from fsr.models.examples import Example, load_examples
from fsr.models.paper import PaperRecipe
from fsr.models.registry import open_recipe
from fsr.models.settings import Settings

_ONE_CORE = Workers(1)
_EACH: dict[str, Any] = {
    "mixtures": 2,
    "deltas": True,
    "embedded_passes": 4,
    "insertion_penalty": -50,
}
SETTINGS: list[dict[str, Any]] = [
    {},
    *({name: value} for name, value in _EACH.items()),
    {"mixtures": 4},
    {"units": "letters"},
    _EACH,
    _EACH | {"units": "letters"},
]


def compare_settings(corpus: Corpus, workers: Workers) -> Iterator[Timing]:
    """With each of the settings that go beyond the paper, and with all together."""
    recipe = open_recipe("paper", Settings(), corpus.description, BuiltinEngine())
    assert isinstance(recipe, PaperRecipe)
    train, test = (
        load_examples(recordings, recipe.front_end, corpus.fps, workers)
        for recordings in (corpus.split("train"), corpus.split("test"))
    )
    for changes in SETTINGS:
        title = ", ".join(f"{name} = {value}" for name, value in changes.items()) or "Defaults"
        for timing in compare_engines(recipe.vary(**changes), train, test, workers):
            yield replace(timing, work=f"{title}. {timing.work}")


def compare_engines(
    recipe: PaperRecipe, train: Sequence[Example], test: Sequence[Example], workers: Workers
) -> Iterator[Timing]:
    """HTK's time is that of its programs alone, without writing their input.

    It includes starting them and their model files. fsr keeps its models in memory; its time
    includes reading the same feature files once, and the scaling that HTK is spared.
    """
    builtin, tracks = BuiltinEngine(), [e.values for e in test]
    ours = recipe.fit(train, workers)
    topology = recipe.settings.paper.topology
    training = f"Train {len(ours.hmms.units)} {topology} models"
    decoding = f"Decode {len(test)} recordings, {topology}, free network"
    fitting = _own_seconds(lambda: recipe.fit(train, _ONE_CORE))
    spelling = _own_seconds(lambda: ours.best_paths(tracks, FreeSpelling(), builtin, _ONE_CORE))
    with TemporaryDirectory() as folder:
        try:
            htk = HtkEngine(Path(folder))
        except FsrError:
            yield Timing(training, fitting, "HTK")
            yield Timing(decoding, spelling, "HTK")
            return
        start = _programs_seconds()
        theirs = replace(recipe, engine=htk).fit(train, _ONE_CORE)
        seconds = _programs_seconds() - start
        gap = np.abs(_state_means(ours.hmms) - _state_means(theirs.hmms)).max()
        takes = [*Path(folder).glob("*/embedded/data/*")] or [
            path for path in Path(folder).rglob("*.htk") if path.parts[-3] != "floor"
        ]
        fitting += _own_seconds(partial(_read_all, takes))
        yield Timing(training, fitting, "HTK", seconds, f"means differ by at most {gap:.1g}")

        agreement = []
        for grammar in FreeSpelling(), Dictionary(example.letters for example in test):
            mine = ours.best_paths(tracks, grammar, builtin, workers)
            its = theirs.best_paths(tracks, grammar, htk, _ONE_CORE)
            pairs = list(zip(mine, its, strict=True))
            agreement.append(sum(a.letters == b.letters for a, b in pairs))
            agreement.append(sum(a.segments == b.segments for a, b in pairs))
        decoded = Path(folder, "decode-1")
        spelling += _own_seconds(partial(_read_all, [*decoded.rglob("*.htk")]))
        remark = "same letters (and boundaries): {} ({}) free, {} ({}) with the dictionary"
        yield Timing(decoding, spelling, "HTK", _decode_again(decoded), remark.format(*agreement))


def _state_means(models: ModelSet) -> Floats:
    """Over each state's Gaussians, whose order means nothing."""
    weights = np.ones((len(models.means), 1)) if models.weights is None else models.weights
    means = np.einsum("sk,skd->sd", weights, models.means.reshape(*weights.shape, -1))
    return np.asarray(means[models.own_mixtures], np.float32)


def _read_all(files: list[Path]) -> list[Floats]:
    return [read_parameters(path) for path in files]


def _own_seconds(work: Callable[[], object]) -> float:
    """The median of three rounds, of which the first may load the kernels."""
    rounds = []
    for _ in range(3):
        start = time.process_time()
        work()
        rounds.append(time.process_time() - start)
    return median(rounds)


def _programs_seconds() -> float:
    """To the microsecond. `os.times` counts in hundredths, a tenth of HVite's shortest runs."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _decode_again(folder: Path) -> float:
    """HVite is spared the trace and the model-level output that the engine asks of it."""
    tools, start = find_tools(), _programs_seconds()
    for log in folder.glob("*/commands.sh"):
        for tool, *arguments in map(str.split, log.read_text().replace("-T 1 -m", "").splitlines()):
            if tool in tools:
                command = [tools[tool], *arguments]
                subprocess.run(command, cwd=log.parent, check=True, capture_output=True)
    return _programs_seconds() - start
