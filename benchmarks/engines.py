"""Training and decoding: the built-in engine beside HTK's own programs, on one core each."""

import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.timing import Timing, median_seconds, seconds_of
from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.hmm.builtin import BuiltinEngine
from fsr.hmm.grammar import Dictionary, FreeSpelling
from fsr.htk.engine import HtkEngine
from fsr.htk.tools import find_tools
from fsr.io.htk.parameters import read_parameters
from fsr.models.examples import Example
from fsr.models.paper import PaperRecipe
from fsr.workers import Workers

_ONE_CORE = Workers(1)


def compare_engines(
    recipe: PaperRecipe, train: Sequence[Example], test: Sequence[Example], workers: Workers
) -> Iterator[Timing]:
    """HTK's time is that of its programs alone, rerun on files that are already written.

    It includes starting them and their model files. fsr keeps its models in memory; its time
    includes reading the same feature files, and the scaling that HTK is spared.
    """
    builtin, tracks = BuiltinEngine(), [e.values for e in test]
    ours = recipe.fit(train, workers)
    topology = recipe.settings.paper.topology
    training = f"Train {len(ours.hmms.units)} {topology} models"
    decoding = f"Decode {len(test)} recordings, {topology}, free network"
    fitting = median_seconds(lambda: recipe.fit(train, _ONE_CORE), rounds=3)
    spelling = median_seconds(lambda: ours.best_paths(tracks, FreeSpelling(), builtin, _ONE_CORE))
    with TemporaryDirectory() as folder:
        try:
            htk = HtkEngine(Path(folder))
        except FsrError:
            yield Timing(training, fitting, "HTK")
            yield Timing(decoding, spelling, "HTK")
            return
        theirs = replace(recipe, engine=htk).fit(train, workers)
        (trained,) = Path(folder).iterdir()
        gap = np.abs(ours.hmms.means - theirs.hmms.means).max()
        takes = [path for path in trained.rglob("*.htk") if path.parts[-3] != "floor"]
        fitting += median_seconds(partial(_read_all, takes))
        yield Timing(training, fitting, "HTK", _rerun(trained), f"means differ by at most {gap:g}")

        agreement = []
        for grammar in FreeSpelling(), Dictionary(example.letters for example in test):
            mine = ours.best_paths(tracks, grammar, builtin, workers)
            its = theirs.best_paths(tracks, grammar, htk, _ONE_CORE)
            agreement.append(sum(a.segments == b.segments for a, b in zip(mine, its, strict=True)))
        decoded = Path(folder, "decode-1")
        spelling += median_seconds(partial(_read_all, [*decoded.rglob("*.htk")]))
        remark = "same labels and boundaries: {} free, {} with the dictionary".format(*agreement)
        yield Timing(decoding, spelling, "HTK", _rerun(decoded), remark)


def _read_all(files: list[Path]) -> list[Floats]:
    return [read_parameters(path) for path in files]


def _rerun(folder: Path) -> float:
    tools = find_tools()
    # HVite is spared the model-level output that the engine asks of it.
    commands = [
        (log.parent, line.replace("HVite -m", "HVite").split())
        for log in folder.rglob("commands.sh")
        for line in log.read_text().splitlines()
    ]

    def run_all() -> None:
        for place, (tool, *arguments) in commands:
            subprocess.run([tools[tool], *arguments], cwd=place, check=True, capture_output=True)

    return min(seconds_of(run_all) for _ in range(2))
