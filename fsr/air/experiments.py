"""`air-evaluate` and `air-reproduce` as calls. Each checks, runs and writes."""

import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from fsr.air import report
from fsr.air.benchmarks import open_benchmark_data
from fsr.air.data import Dataset
from fsr.air.evaluation import evaluate
from fsr.air.model import AirModel
from fsr.air.reproduction import Reproduction
from fsr.air.settings import AirSettings
from fsr.core.digests import digest
from fsr.evaluation.provenance import provenance
from fsr.report.folder import ResultsFolder
from fsr.report.tables import Table


class AirReport(NamedTuple):
    table: Table
    stem: Path
    """Of the files that were written."""
    kept: list[Path]
    """The folders to which earlier results were copied."""


def run_evaluation(
    model_file: Path, dataset: Dataset, out: Path, *, overwrite: bool = False
) -> AirReport:
    model, name = AirModel.load(model_file), report.EVALUATION_NAME
    choices = {"model": digest(model_file.read_bytes()).hex()}
    folder = _claim(out, name, [dataset], choices, overwrite)
    result = evaluate(model, dataset)
    kept = folder.keep_earlier([name])
    return AirReport(report.write_evaluation(result, folder), out / name, kept)


def run_reproduction(
    data: Path | None,
    out: Path,
    *,
    settings: AirSettings | None = None,
    seeds: int = 3,
    jobs: int | None = None,
    overwrite: bool = False,
) -> AirReport:
    """On the public sets in `data`, or else on synthetic strokes."""
    datasets, name = open_benchmark_data(data), report.BENCHMARKS_NAME
    settings = settings or AirSettings()
    choices = {**settings.model_dump(), "seeds": seeds}
    folder = _claim(out, name, datasets.values(), choices, overwrite)
    results = Reproduction(datasets, settings, seeds, jobs).run()
    kept = folder.keep_earlier([name])
    for aside in kept:
        if (mistakes := out / report.MISTAKES).is_dir():
            shutil.copytree(mistakes, aside / mistakes.name, dirs_exist_ok=True)
    return AirReport(report.write_benchmarks(results, datasets, folder), out / name, kept)


def _claim(
    out: Path, name: str, datasets: Collection[Dataset], choices: dict[str, Any], overwrite: bool
) -> ResultsFolder:
    source = provenance(
        ", ".join(dataset.name for dataset in datasets),
        all(dataset.synthetic for dataset in datasets),
        sum(len(dataset.samples) for dataset in datasets),
        "+".join(dataset.fingerprint for dataset in datasets),
        libraries=["torch"],
        settings=choices,
    )
    folder = ResultsFolder(out, source, overwrite)
    folder.claim([name])
    return folder
