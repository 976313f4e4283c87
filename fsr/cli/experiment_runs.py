"""What the table tasks share: their options, and the way from a plan to its files."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from fsr.cli.options import CorpusOptions, EngineOptions, SettingsFile, WorkerOptions, open_settings
from fsr.core.errors import FsrError

if TYPE_CHECKING:
    from fsr.experiments.plans import Plan
    from fsr.experiments.static_letters import StaticPlan, StaticSplit
    from fsr.experiments.study import Study
    from fsr.hmm.engine import Engine
    from fsr.report.folder import ResultsFolder
    from fsr.report.page import Section


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    recipe: Annotated[Literal["paper", "improved"], "paper (default) or improved."] = "paper"
    settings: SettingsFile = None
    out: Annotated[Path, "Folder for the results (default: results)."] = Path("results")
    overwrite: Annotated[bool, "Replace results of another corpus or other settings for good."] = (
        False
    )
    columns: Annotated[
        Literal["1", "2"] | None, "Make every figure 1 or 2 columns wide (default: as suits each)."
    ] = None
    workers: WorkerOptions

    def claim(self, names: Sequence[str], provenance: dict[str, Any]) -> "ResultsFolder":
        from fsr.report.folder import ResultsFolder
        from fsr.report.style import ONE_COLUMN, TWO_COLUMNS

        width = {None: None, "1": ONE_COLUMN, "2": TWO_COLUMNS}[self.columns]
        folder = ResultsFolder(self.out, provenance, self.overwrite, width)
        folder.claim(names)
        for aside in folder.keep_earlier(names):
            print(
                f"note: The results of other settings, lexicon or engine are kept in {aside}.",
                file=sys.stderr,
            )
        return folder

    def plan_table7(self, data: Path, split: "StaticSplit") -> tuple["StaticPlan", "ResultsFolder"]:
        from fsr.experiments.dataset5 import open_dataset5
        from fsr.experiments.provenance import describe_run
        from fsr.experiments.static_letters import table7

        settings, frames = open_settings(self.settings), open_dataset5(data)
        plan = table7(frames, self.recipe, split, settings)
        return plan, self.claim([plan.heading.name], describe_run(frames, settings))

    def write_table7(self, plan: "StaticPlan", folder: "ResultsFolder") -> "Section":
        from fsr.experiments.static_letters import classify_frames
        from fsr.report.results import write_result

        with self.workers.open() as workers:
            return write_result(classify_frames(plan, workers), folder)


@dataclass(frozen=True, kw_only=True)
class StudyOptions:
    corpus: CorpusOptions
    lexicon: Annotated[Path | None, "Dictionary, one word a line (default: the test words)."] = None
    engine: EngineOptions
    run: RunOptions

    def open(self, paper_only: str = "") -> "Bench":
        """`paper_only` names what the task varies, if only the paper recipe has it."""
        from fsr.corpus import read_lexicon
        from fsr.experiments.study import Study

        if paper_only and self.run.recipe != "paper":
            raise FsrError(f"This task varies the paper recipe's {paper_only}. Leave --recipe out.")
        engine = self.engine.open()
        settings = open_settings(self.run.settings)
        lexicon = tuple(read_lexicon(self.lexicon)) if self.lexicon else None
        return Bench(Study(self.corpus.open(), settings, lexicon), engine, self.run)


@dataclass(frozen=True)
class Bench:
    """Everything opened that an experiment on a corpus needs."""

    study: "Study"
    engine: "Engine"
    run: RunOptions

    def write(
        self, plans: Sequence["Plan"], also_claim: Sequence[str] = ()
    ) -> tuple[list["Section"], "ResultsFolder"]:
        from fsr.experiments.plans import carry_out, foreseeable_trouble
        from fsr.experiments.provenance import describe_run
        from fsr.prepare.checks import require_usable
        from fsr.report.results import write_result

        study = self.study
        with self.run.workers.open() as workers:
            require_usable(study.corpus, study.settings.hand, workers)
            provenance = describe_run(study.corpus, study.settings, self.engine, study.lexicon)
            folder = self.run.claim([*(plan.name for plan in plans), *also_claim], provenance)
            for warning in foreseeable_trouble(plans, study):
                print(f"warning: {warning}", file=sys.stderr)
            results = carry_out(plans, study, self.engine, workers)
        return [write_result(result, folder) for result in results], folder

    def report(self, *plans: "Plan") -> None:
        (main, *others), _ = self.write(plans)
        show([main])
        show(others, briefly=True)
        print(f"Tables, figures and hypotheses are in {self.run.out}.")


def show(sections: Sequence["Section"], *, briefly: bool = False) -> None:
    from fsr.report.tables import as_text

    for section in sections:
        tables = section.tables[:1] if briefly else section.tables
        remarks = [f"{section.remark}\n"] if section.remark else []
        print(section.title, *remarks, *map(as_text, tables), sep="\n")
