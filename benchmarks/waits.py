"""What users wait for, as whole processes: beside an earlier release, HTK and MediaPipe."""

import shlex
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, mkdtemp

from benchmarks.processes import CHECKOUT, time_process
from benchmarks.real.corpora import LANDMARKS, read_manifest, write_corpus
from benchmarks.timing import Timing, seconds_of
from benchmarks.tracking import PEER_SCRIPT
from fsr.core.errors import FsrError
from fsr.frontends.landmarks.tracking.weights import find_model

Run = Callable[[], float]


def measure_waits(
    data: Path | None, earlier: Path | None, videos: Path | None, mediapipe: Path | None
) -> Iterator[Timing]:
    """The kernels are compiled beforehand. HTK must be on the PATH."""
    if not (data and earlier and videos and mediapipe):
        raise FsrError("--part waits needs --data, --earlier, --videos and --mediapipe.")
    asl, earlier = (data / "asl-landmarks").resolve(), earlier.resolve()
    with TemporaryDirectory() as name:
        folder, takes = Path(name), [row for row in read_manifest(asl) if row.split == "train"]

        def task(line: str, checkout: Path = CHECKOUT, is_cached: bool = True) -> Run:
            def run() -> float:
                cache = folder / checkout.name if is_cached else Path(mkdtemp(dir=folder))
                return time_process(line, f"fsr {line}", folder, cache, checkout).seconds

            return run

        def beside_earlier(title: str, line: str, rounds: int, is_cached: bool = True) -> Timing:
            runs = (task(f"{line} --overwrite", one, is_cached) for one in (CHECKOUT, earlier))
            return _in_turns(title, next(runs), "Earlier", next(runs), rounds)

        write_corpus(folder / "one", [row for row in takes if row.signer == "slow0"], LANDMARKS)
        learners = [row for row in takes if row.signer.startswith("slow")]
        write_corpus(folder / "four", learners, LANDMARKS)
        for checkout in CHECKOUT, earlier:
            task("train --corpus one --out model.fsr --overwrite", checkout)()
            task("reproduce-table4 --quick --overwrite", checkout)()
        train = "train --out model.fsr --corpus"
        yield beside_earlier("`train`, one person's 26 letters", f"{train} one", 3)
        yield beside_earlier("`train`, all ASL landmarks", f"{train} {shlex.quote(str(asl))}", 3)

        two, one = (task(f"cross-validate --corpus four --jobs {jobs}") for jobs in (2, 1))
        yield _in_turns("`cross-validate`, four learners, two cores", two, "One core", one, 2)

        yield beside_earlier("Table 4, empty cache", "reproduce-table4", 1, is_cached=False)
        builtin, htk = (
            task(f"reproduce-table4 --engine {engine} --out {engine}")
            for engine in ("builtin", "htk")
        )
        builtin()
        yield _in_turns("Table 4, features cached", builtin, "`--engine htk`", htk, 3)

        files = [part for video in sorted(videos.glob("*.mp4")) for part in (video, folder / "out")]
        peer = partial(subprocess.run, [mediapipe, PEER_SCRIPT, *files], capture_output=True)
        line = shlex.join(map(str, [videos.resolve(), "--hand-model", find_model(None)]))
        (words := task(f"recognize --model asl {line}", is_cached=False))()
        tracks = partial(seconds_of, lambda: peer().check_returncode())
        yield _in_turns("A folder of videos to words", words, "MediaPipe, tracks only", tracks, 3)


def _in_turns(title: str, own: Run, peer: str, theirs: Run, rounds: int) -> Timing:
    """So that a slow spell of the machine falls on both."""
    ours, its = map(median, zip(*[(own(), theirs()) for _ in range(rounds)], strict=True))
    return Timing(title, ours, peer, its, f"median of {rounds}")
