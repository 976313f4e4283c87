"""Table 4 from depth frames, on the synthetic corpus and on ten times as many takes."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, cast

from invoke import Collection, Program

from benchmarks.processes import time_process
from benchmarks.timing import Timing
from fsr.cli.command import command
from fsr.cli.experiment_runs import Bench, StudyOptions
from fsr.corpus.records import Corpus
from fsr.experiments.tables import table4
from fsr.synthetic.sources import SpelledWord

_TAKES_A_COPY = 100


def measure_scale(quick: bool) -> Iterator[Timing]:
    for recipe, times in product(("paper", "improved"), (1, 10)):
        line = f"{__name__} enlarged-table4 --times {times} --recipe {recipe} {'--quick' * quick}"
        with TemporaryDirectory() as folder:
            for cache in "empty cache", "features cached":
                title = f"Table 4, {recipe}, {times}× the corpus, {cache}"
                yield time_process(title, line, Path(folder), cache=Path(folder))


@command()
def enlarged_table4(options: StudyOptions, *, times: Annotated[int, "Of the takes."]) -> None:
    """reproduce-table4, with further takes of every synthetic recording."""
    bench = options.open()
    study = replace(bench.study, corpus=_enlarged(bench.study.corpus, times))
    Bench(study, bench.engine, bench.run).report(table4(study, bench.run.recipe))


def _enlarged(corpus: Corpus, times: int) -> Corpus:
    recordings = []
    for copy, recording in product(range(times), corpus.recordings):
        source = cast(SpelledWord, recording.source)
        source = replace(source, take=source.take + copy * _TAKES_A_COPY)
        recordings.append(replace(recording, path=f"{recording.path}-{copy}", source=source))
    return replace(corpus, recordings=tuple(recordings))


if __name__ == "__main__":
    Program(namespace=Collection(enlarged_table4)).run()
