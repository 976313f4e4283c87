"""Run systems on a corpus. `run` keeps the result in memory, and `reproduce` writes it."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from fsr.core.errors import FsrError
from fsr.core.settings import SettingsSource
from fsr.core.workers import Workers
from fsr.corpus.records import Corpus
from fsr.evaluation.provenance import Provenance, qualified
from fsr.evaluation.results import Name, UnseenSigners
from fsr.experiments import cross_validation, protocols, static_letters
from fsr.experiments.dataset5 import open_dataset5
from fsr.experiments.experiment import Experiment, Lexicon, Plan
from fsr.experiments.fold_models import write_models
from fsr.experiments.output import Output
from fsr.experiments.result import Result
from fsr.experiments.runner import Outcomes, run_plans
from fsr.experiments.saved import with_earlier_rows, write_sheet
from fsr.experiments.saved_model import score
from fsr.experiments.timing import Timing, write_timing
from fsr.hmm.engine import Engine
from fsr.models.engines import open_engine
from fsr.prepare.checks import require_usable
from fsr.prepare.opening import open_corpus
from fsr.report.folder import MODELS, Draft, ResultsFolder
from fsr.report.page import Section, tables_first, write_page

_SECONDS_FOR_A_TURN = 60
_NO_DATASET5 = "It needs Pugeault and Bowden's dataset5: give its folder with --data."


@dataclass(frozen=True)
class _Batch:
    """Plans on one corpus. They are run together, so that they share their models."""

    experiment: Experiment
    plans: Sequence[Plan]
    provenance: Provenance
    reasons: Mapping[str, str] = field(default_factory=dict)
    """By title, for each result that the corpus cannot serve."""

    @classmethod
    def open(
        cls,
        protocol: str,
        corpus: Corpus | Path | str,
        design: Mapping[str, Any],
        engine: Engine,
        workers: Workers,
        choices: Mapping[str, Any],
    ) -> Self:
        """All that can be checked before the slow work is checked here."""
        if protocol == "table7":
            experiment = Experiment.open(open_dataset5(Path(str(corpus))), engine=engine, **choices)
            plans = [static_letters.table7(experiment, **design)]
            return cls(experiment, plans, experiment.provenance(None, {}))
        opened, reasons = open_corpus(corpus, workers=workers), dict[str, str]()
        if is_crossed := protocol in ("cross-validate", "cross-validation"):
            opened = cross_validation.without_splits(opened)
        experiment = Experiment.open(opened, engine=engine, **choices)
        if protocol == "all":
            plans, reasons = protocols.plan_all(experiment)
        elif is_crossed:
            plans = [cross_validation.cross_validation(experiment, **design)]
        else:
            plans = protocols.plan(protocol, experiment, design)
        require_usable(experiment.corpus, experiment.settings, workers)
        for warning in protocols.foreseen_gaps(plans, experiment):
            logging.getLogger(__name__).warning("warning: %s", warning)
        chosen = {key: value for key, value in design.items() if key != "keep_models"}
        provenance = experiment.provenance(engine if plans else None, chosen)
        return cls(experiment, plans, provenance, reasons)

    def claim(self, draft: Draft) -> ResultsFolder:
        """Several tasks add rows for unseen signers. Those are claimed only as they are written."""
        shared = [one.sheet.name.stem for one in self.plans if isinstance(one.sheet, UnseenSigners)]
        draft.require_replaceable(shared, self.provenance)
        names = {one.sheet.name.stem for one in self.plans}.difference(shared)
        return draft.claim(names, self.provenance)

    def write(
        self, plan: Plan, outcomes: Outcomes, folder: ResultsFolder, draft: Draft, workers: Workers
    ) -> Section:
        folder = folder.qualified(outcomes.caveats)
        if isinstance(plan.sheet, Timing):
            return write_timing(plan, self.experiment, outcomes, folder)
        if plan.keeps_models:
            models = folder.path / f"{plan.sheet.name.stem}{MODELS}"
            write_models(plan, self.experiment, outcomes, models, workers)
        if isinstance(sheet := outcomes.sheet(plan), UnseenSigners):
            look = draft.claim([sheet.name.stem], self.provenance, _SECONDS_FOR_A_TURN).look
            folder = ResultsFolder(folder.path, folder.provenance, look)
            sheet = with_earlier_rows(sheet, draft.home, self.provenance)
        return write_sheet(sheet, folder)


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
    """`systems` is one, a list, or a dict by name.

    Each is a recipe, or a dict with `recipe`, `descriptor` and `settings`. `protocol` is table2 to
    table7, table6-free, leave-one-out, cross-validate, ablation, learning-curve or sweep. `design`
    holds that task's own options, such as `by="signers"`. For the protocol evaluate, `systems` is
    one trained recogniser, or its file.
    """
    if protocol in ("all", "method", "timing"):
        raise FsrError(f"{protocol} is no one table. Use fsr.experiments.reproduce for it.")
    if design.get("keep_models"):
        raise FsrError("fsr.run writes nothing. Use fsr.experiments.reproduce to keep the models.")
    choices = {"descriptor": descriptor, "settings": settings, "lexicon": lexicon, "seeds": seeds}
    opened = open_engine("builtin" if protocol == "table7" else engine, templates=templates)
    with Workers(jobs, scheduler=scheduler) as workers:
        if protocol == "evaluate":
            if descriptor or settings or lexicon or seeds != 1 or design:
                raise FsrError("A trained model has its own settings and language. Give it alone.")
            return score(systems, corpus, opened, workers)
        batch = _Batch.open(
            protocol, corpus, design, opened, workers, {"systems": systems, **choices}
        )
        outcomes = run_plans(batch.experiment, batch.plans[:1], workers)
    return Result(outcomes.sheet(batch.plans[0]), qualified(batch.provenance, outcomes.caveats))


def reproduce(
    what: str,
    corpus: Corpus | Path | str,
    *,
    recipe: Any = "paper",
    descriptor: Any = None,
    settings: SettingsSource = None,
    lexicon: Lexicon = None,
    seeds: int = 1,
    engine: Engine | str | None = None,
    templates: Path | str | None = None,
    output: Output = Output(),
    workers: Workers | None = None,
    table7: tuple[Path | str, str] | None = None,
    **design: Any,
) -> list[Section]:
    """Write `what`: a protocol of `run`, or timing, method or all. Returns what was written.

    For all, `table7` gives dataset5's folder and how to split it.
    """
    choices = {"descriptor": descriptor, "settings": settings, "lexicon": lexicon, "seeds": seeds}
    opened = open_engine("builtin" if what == "table7" else engine, templates=templates)
    with ExitStack() as stack:
        workers = workers or stack.enter_context(Workers())
        choices["systems"] = recipe
        batches = [main := _Batch.open(what, corpus, design, opened, workers, choices)]
        if table7:
            data, split = table7
            batches.append(_Batch.open("table7", data, {"split": split}, opened, workers, choices))
        draft, sections = stack.enter_context(output.draft()), []
        folders = [batch.claim(draft) for batch in batches]
        page = main.experiment.named(Name("report", "")).stem
        page_folder = draft.claim([page] * (what == "all"), main.provenance)
        method = [_draw_method(main, draft)] if what in ("method", "all") else []
        for batch, folder in zip(batches, folders, strict=True):
            outcomes = run_plans(batch.experiment, batch.plans, workers)
            sections += [
                batch.write(plan, outcomes, folder, draft, workers) for plan in batch.plans
            ]
        if what != "all":
            return sections + method
        reasons = {**main.reasons, **({} if table7 else {"Table 7": _NO_DATASET5})}
        sections += [Section(title, remark=f"Not run. {why}") for title, why in reasons.items()]
        sections = tables_first(sections)
        path = draft.home / write_page(sections + method, page, page_folder).name
    return [*sections, Section("Report", remark=f"The report is {path}.")]


def reproduce_table7(data: Path | str, **options: Any) -> Section:
    """`reproduce` for the dataset5 in the folder `data`. It also takes `split="time"`."""
    return reproduce("table7", data, **options)[0]


def _draw_method(batch: _Batch, draft: Draft) -> Section:
    from fsr.inspection.method.section import FIGURE_NAMES, write_method

    experiment, folder = batch.experiment, draft.claim(FIGURE_NAMES, batch.provenance)
    return write_method(experiment.corpus, experiment.settings, experiment.words("test"), folder)
