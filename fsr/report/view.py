"""What every kind of scoresheet is shown as: a table, tables that support it, and figures."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Generic, TypeVar

from matplotlib.figure import Figure

from fsr.core.errors import FsrError
from fsr.evaluation.predictions import Predictions
from fsr.evaluation.published import MEAN
from fsr.evaluation.results import SIGNIFICANCE, Point, Scoresheet
from fsr.report import files, hard_cases
from fsr.report.folder import HYPOTHESES, ResultsFolder
from fsr.report.origin import Origin
from fsr.report.page import Section
from fsr.report.style import Look, Picture
from fsr.report.tables import Cell, Row, Table

TOO_FEW_TO_TEST = f"With so few signers, no paired test can reach p < {SIGNIFICANCE}."
_FEWEST_SIGNERS = 6

Sheet = TypeVar("Sheet", bound=Scoresheet)
Drawing = tuple[Picture, Figure]
Details = Iterator[dict[str, Cell]]


@dataclass(frozen=True)
class View(ABC, Generic[Sheet]):
    sheet: Sheet
    origin: Origin

    names_corpus = False
    """Whether the CSV file of its table has a column for the corpus."""

    @abstractmethod
    def table(self) -> Table: ...

    @abstractmethod
    def details(self) -> Details:
        """A row for each rate, with its interval and its counts."""

    @abstractmethod
    def draw(self, look: Look, stem: Path | None = None) -> Drawing: ...

    def draw_confusions(
        self, look: Look, stem: Path | None = None, signer: str | None = None
    ) -> Drawing:
        raise FsrError(f"{self.sheet.name.title} has no confusion matrix. Run a table.")

    def confusions(self, by_signer: bool = False) -> list[dict[str, Cell]]:
        return []

    def summary(self) -> list[Table]:
        """What is shown before its table."""
        return []

    def extras(self) -> list[Table]:
        """The paired tests, as one table or none."""
        rows: list[Row] = [
            [one.first, one.second, one.difference.points, files.show_p(one.adjusted_p)]
            for one in self.sheet.contrasts
        ]
        over = "signers" if self._signers_are_sample else "these signers' recordings"
        note = (
            f"Differences of the means, in points. Two-sided permutation tests over {over}, with "
            "Holm's adjustment."
        )
        header = ["System", "Against", "Difference", "p"]
        caption = f"Paired tests. {self.origin.source}"
        notes = [note, *[TOO_FEW_TO_TEST] * (not self.can_test())]
        return [Table(caption, header, rows, notes=notes, caveats=self.caveats)] if rows else []

    def published(self) -> list[Table]:
        """The paper's figures, if they were measured on the same kind of data."""
        return []

    @property
    def systems_shown(self) -> Sequence[str]:
        """Those whose hard cases matter to the table."""
        return list(self.sheet.hard_cases.by_system)

    @property
    def _signers_are_sample(self) -> bool:
        return self.sheet.of_unseen_signers and len(self.sheet.signers) > 1

    @property
    def interval_notes(self) -> list[str]:
        count, notes = len(self.sheet.signers), [files.INTERVALS]
        if self._signers_are_sample:
            few = " That is too few for a close estimate." * (count < _FEWEST_SIGNERS)
            sample = f"with these {count} as the sample"
            notes.append(f"Intervals over all signers hold for new ones, {sample}.{few}")
        elif self.sheet.of_unseen_signers:
            notes.append("One signer is too few to say anything about other new signers.")
        return notes

    def can_test(self, tests: int = 1) -> bool:
        """Whether a difference that every signer shows would be significant, as one of `tests`."""
        return (
            not self._signers_are_sample
            or tests * 2 * 0.5 ** len(self.sheet.signers) < SIGNIFICANCE
        )

    @cached_property
    def caveats(self) -> list[str]:
        cases = hard_cases.caveats_of(self.sheet.hard_cases, self.systems_shown)
        return [*self.origin.caveats, *self.sheet.heading.all_caveats, *cases]

    def write(self, folder: ResultsFolder) -> Section:
        """Its tables and figures."""
        name, main, published = self.sheet.name, self.table(), self.published()
        stem, extras = folder.path / name.stem, [*self.extras(), *published]
        cases = hard_cases.as_tables(self.sheet.hard_cases, self.systems_shown)
        appendix = [*cases, *extras]
        summary, corpus = self.summary(), self.origin.corpus * self.names_corpus
        files.write_table(main, stem, appendix, corpus, summary)
        files.write_latex(extras, Path(f"{stem}-extras"), self.origin.source)
        drawings = [self.draw(folder.look, stem)]
        if self.confusions():
            drawings.append(self.draw_confusions(folder.look, Path(f"{stem}-confusions")))
        more = ["hard cases by signer"] * bool(cases) + ["paired tests"] * bool(
            self.sheet.contrasts
        )
        first_files = {
            f"{name.stem}.md": ", with ".join(filter(None, ["the table", " and ".join(more)])),
            f"{name.stem}.pdf": "its figure",
            f"{name.stem}{HYPOTHESES}": "what each recording was read as",
        }
        tables, pictures = [*summary, main, *appendix], [one for one, _ in drawings]
        brief = [*summary, main, *published]
        return Section(name.title, tables, pictures, brief=brief, files=first_files)

    def _by_person(self, point: Point, predictions: Predictions) -> Details:
        for person, own in [*predictions.by_signer.items(), (MEAN, predictions)]:
            yield {"person": person, **files.details_of(own, self.sheet.metric_of(point))}
