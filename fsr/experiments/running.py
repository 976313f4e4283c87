"""Run systems on a corpus under a protocol, and keep the result in memory."""

from pathlib import Path
from typing import Any

from fsr.core.errors import FsrError
from fsr.core.settings import SettingsSource
from fsr.core.workers import Workers
from fsr.corpus.records import Corpus
from fsr.evaluation.provenance import qualified
from fsr.evaluation.results import Timing, Unseen
from fsr.experiments.experiment import Experiment, Lexicon
from fsr.experiments.reproduction import plan, warn_of_gaps
from fsr.experiments.result import Result
from fsr.experiments.runner import run_plans
from fsr.experiments.static_letters import plan_table7
from fsr.hmm.engine import Engine
from fsr.models.engines import open_engine
from fsr.prepare.checks import require_usable
from fsr.prepare.opening import open_corpus

_OTHER_NAMES = {"leave-one-out": "table6", "leave-one-out-free": "table6-free"}


def run(
    systems: Any,
    corpus: Corpus | Path | str,
    protocol: str = "table4",
    *,
    descriptor: Any = None,
    settings: SettingsSource = None,
    lexicon: Lexicon = None,
    seeds: int = 1,
    engine: Engine | str | None = None,
    templates: Path | str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    **design: Any,
) -> Result:
    """`systems` is one, a list, or a dict by name. Each is a recipe, or the keys of a `System`.

    `protocol` is table2 to table7, table6-free, leave-one-out, ablation, learning-curve or sweep.
    `design` holds that task's own options, such as `by="signers"`.
    """
    protocol = _OTHER_NAMES.get(protocol, protocol)
    if protocol in ("all", "method", "timing"):
        raise FsrError(f"{protocol} is no one table. Use fsr.experiments.reproduce for it.")
    with Workers(jobs, scheduler=scheduler) as workers:
        if protocol == "table7":
            table = plan_table7(str(corpus), systems, descriptor, settings, seeds, **design)
            return Result(table.run(workers), table.provenance)
        engine, corpus = open_engine(engine, templates=templates), open_corpus(corpus)
        experiment = Experiment.open(corpus, systems, descriptor, settings, lexicon, engine, seeds)
        plans = plan(protocol, experiment, design)[:1]
        require_usable(corpus, experiment.settings, workers)
        warn_of_gaps(plans, experiment)
        (content,), caveats = run_plans(experiment, plans, workers)
    assert not isinstance(content, Timing | Unseen)
    return Result(
        content, qualified(experiment.provenance(**design), [*plans[0].caveats, *caveats])
    )
