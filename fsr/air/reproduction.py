"""`air-evaluate` and `air-reproduce` as library calls. Each checks, runs and writes."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

import torch

from fsr.air import report
from fsr.air.benchmarks import BENCHMARKS, SYNTHETIC, Benchmark
from fsr.air.data import Dataset
from fsr.air.evaluation import evaluate
from fsr.air.model import AirModel
from fsr.air.settings import AirRecipe, AirSettings
from fsr.air.training import train
from fsr.core.cache import Entry, digest
from fsr.core.code import code_digest
from fsr.report.tables import Table


def run_evaluation(
    model: Path | str, dataset: Dataset, out: Path | str, *, overwrite: bool = False
) -> Table:
    """Test the model in the file `model`, and write the results to the folder `out`."""
    loaded, choices = AirModel.load(Path(model)), {"model": digest(Path(model).read_bytes()).hex()}
    with report.claim_folder(
        Path(out), report.EVALUATION_NAME, [dataset], choices, overwrite
    ) as folder:
        return report.write_evaluation(evaluate(loaded, dataset), folder)


@dataclass(frozen=True, slots=True)
class Reproduction:
    """Each recipe on each data set that is at hand."""

    datasets: Mapping[str, Dataset]
    settings: AirSettings
    seeds: int
    jobs: int | None

    def run(self, out: Path | str, *, overwrite: bool = False) -> Table:
        """Skips a benchmark whose data is missing, and the synthetic test if a real one runs."""
        choices = {**self.settings.model_dump(), "seeds": self.seeds}
        datasets = self.datasets.values()
        with report.claim_folder(
            Path(out), report.BENCHMARKS_NAME, datasets, choices, overwrite
        ) as folder:
            return report.write_benchmarks(self._results(), self.datasets.keys(), folder)

    def _results(self) -> report.Results:
        possible = [b for b in BENCHMARKS if {b.training, b.test} <= self.datasets.keys()]
        results = {}
        for benchmark in [b for b in possible if b.test != SYNTHETIC] or possible:
            for recipe in get_args(AirRecipe):
                if recipe == "improved" or not benchmark.improved_only:
                    models = (self._model(benchmark, recipe, seed) for seed in range(self.seeds))
                    test = self.datasets[benchmark.test]
                    results[benchmark, recipe] = [evaluate(model, test) for model in models]
        return results

    def _model(self, benchmark: Benchmark, recipe: AirRecipe, seed: int) -> AirModel:
        """Models are cached, so benchmarks share them and an interrupted run resumes."""
        dataset, settings = self.datasets[benchmark.training], self.settings
        pretrains = recipe == "paper" and not (dataset.has_scans or dataset.synthetic)
        pretraining = self.datasets.get("mnist") if pretrains else None
        if benchmark.unmixed:
            unmixed = settings.improved.model_copy(update={"generated_share": 0.0})
            settings = settings.model_copy(update={"improved": unmixed})
        sources = [data.fingerprint for data in (dataset, pretraining) if data]
        versions = (code_digest("fsr.air.training"), torch.__version__)
        key = repr((versions, dataset.name, sources, getattr(settings, recipe), seed))
        entry = Entry("air", key)
        with TemporaryDirectory(prefix="fsr-air-") as folder:
            path = Path(folder, "model")
            if content := entry.read():
                path.write_bytes(content)
            else:
                train(
                    dataset,
                    recipe=recipe,
                    seed=seed,
                    pretraining=pretraining,
                    settings=settings,
                    jobs=self.jobs,
                    progress=True,
                ).save(path)
                entry.write(path.read_bytes())
            return AirModel.load(path)
