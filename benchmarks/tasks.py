"""The tasks that measure fsr."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Literal

from fsr.cli.command import command

Quick = Annotated[bool, "Use a small part of the synthetic corpus."]


@command()
def bench(
    *,
    part: Annotated[
        Literal[
            "peers", "settings", "inputs", "formats", "usage", "scale", "large", "video", "waits"
        ],
        "What to time (default: peers).",
    ] = "peers",
    quick: Quick = False,
    videos: Annotated[Path | None, "For video and waits: a folder of videos of spelling."] = None,
    mediapipe: Annotated[
        Path | None, "For video and waits: a Python with mediapipe==0.10.21."
    ] = None,
    data: Annotated[Path | None, "For --part waits: the folder that bench-real takes."] = None,
    earlier: Annotated[Path | None, "For --part waits: a checkout of an earlier release."] = None,
) -> None:
    """Time fsr beside PCL, HTK and MediaPipe. Run it on an otherwise idle machine."""
    from benchmarks.engines import compare_settings
    from benchmarks.formats import measure_formats
    from benchmarks.inputs import measure_inputs
    from benchmarks.large import measure_large
    from benchmarks.scale import measure_scale
    from benchmarks.speed import measure_speed
    from benchmarks.tracking import measure_tracking
    from benchmarks.usage import measure_usage
    from benchmarks.waits import measure_waits
    from fsr.core.workers import Workers
    from fsr.synthetic import synthetic_corpus

    corpus = synthetic_corpus(quick=quick)
    with Workers(progress=True) as workers:
        timings = {
            "peers": measure_speed(corpus, workers),
            "settings": compare_settings(corpus, workers),
            "inputs": measure_inputs(corpus, workers),
            "formats": measure_formats(),
            "usage": measure_usage(corpus, quick, workers),
            "scale": measure_scale(quick),
            "large": measure_large(quick, workers),
            "video": measure_tracking(videos, mediapipe),
            "waits": measure_waits(data, earlier, videos, mediapipe),
        }[part]
        cores = (
            f"{workers.count} cores"
            if part in ("usage", "scale", "large", "waits")
            else "One core, unless stated"
        )
        inputs = {"video": videos, "waits": f"{corpus.name} and {data}"}.get(part, corpus.name)
        print(f"Corpus: {inputs}. {cores}.\n")
        _print_table(("Work", "fsr", "Peer", "Faster by", "Remark"), (t.cells() for t in timings))


@command()
def bench_accuracy(*, quick: Quick = False) -> None:
    """Measure the improved recipe's parts, less recording, and adaptation."""
    from benchmarks.accuracy import Trials
    from fsr.core.workers import Workers
    from fsr.synthetic import synthetic_corpus

    corpus = synthetic_corpus(quick=quick)
    print(f"Corpus: {corpus.name}. Free network, unless stated.\n")
    with Workers(progress=True) as workers:
        trials = Trials(corpus, workers)
        for title, rows in {
            "Less recording": trials.less_recording(),
            "New signers": trials.adaptation(),
            "Other words": trials.single_and_doubled_letters(),
            "Ablation, on the dev split": trials.ablation(),
        }.items():
            _print_table((title, "Letter errors (%)"), rows)


@command()
def bench_real(
    *,
    data: Annotated[Path, "The folder of public data sets that docs/results.md describes."],
    part: Annotated[
        Literal[
            "spelling",
            "asl",
            "letters",
            "depth",
            "polish",
            "flemish",
            "kinect",
            "paper",
            "ready",
            "align",
            "air",
        ],
        "What to measure (default: spelling, which is all but air).",
    ] = "spelling",
    seeds: Annotated[int, "How often each model is trained (default: 3)."] = 3,
    out: Annotated[Path, "Where the answers go (default: results/real)."] = Path("results/real"),
    jobs: Annotated[int | None, "Cores to use (default: all)."] = None,
) -> None:
    """Measure every figure that the docs give on real recordings."""
    from tempfile import TemporaryDirectory

    from benchmarks.real.answers import write_answers
    from benchmarks.real.figures import HEADER, figure_rows
    from benchmarks.real.parts import PARTS, Parts

    if part == "air":
        _bench_air(data, seeds, out, jobs)
        return
    out.mkdir(parents=True, exist_ok=True)
    answers = []
    with TemporaryDirectory() as scratch:
        parts = Parts(data.resolve(), Path(scratch).resolve(), seeds, jobs)
        for name in PARTS if part == "spelling" else [part]:
            own = list(PARTS[name](parts))
            write_answers(path := out / f"{name}-answers.csv", own)
            print(f"Wrote {path}", flush=True)
            answers += own
    print()
    _print_table(HEADER, figure_rows(answers))


def _bench_air(data: Path, seeds: int, out: Path, jobs: int | None) -> None:
    from fsr.air.benchmarks import open_benchmark_data
    from fsr.air.reproduction import Reproduction
    from fsr.air.settings import AirSettings
    from fsr.report.tables import as_text

    print(as_text(Reproduction(open_benchmark_data(data), AirSettings(), seeds, jobs).run(out)))


def _print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """As Markdown, each row as soon as it is measured."""
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
    print()
