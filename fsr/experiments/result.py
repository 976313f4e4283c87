"""A result in Python: it shows as a table, and gives a data frame, a figure and LaTeX."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from matplotlib.figure import Figure

from fsr.core.errors import FsrError
from fsr.evaluation.results import Comparison, LearningCurve
from fsr.evaluation.sweep import Sweep
from fsr.experiments.output import Output
from fsr.report import comparison
from fsr.report.files import copy_data, values_of
from fsr.report.latex import as_latex, as_tabular
from fsr.report.origin import Origin
from fsr.report.page import Section, as_html
from fsr.report.results import VIEWS, show_result, write_result
from fsr.report.tables import Table, as_text

if TYPE_CHECKING:
    from pandas import DataFrame

Style = Path | str | Mapping[str, Any] | None


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    content: Comparison | LearningCurve | Sweep
    provenance: Mapping[str, Any]
    saved: Path | None = None
    """The stem of the files that it was loaded from. They hold more than it does."""

    def __repr__(self) -> str:
        return as_text(self._table)

    def _repr_html_(self) -> str:
        return as_html(self._table)

    @property
    def caption(self) -> str:
        """With all that qualifies the numbers."""
        return " ".join([self._table.caption, *self._table.all_notes()])

    def frame(self, details: bool = False) -> "DataFrame":
        """The rates or, with `details`, a row for each with its interval and its counts."""
        from pandas import DataFrame

        if details:
            frame = DataFrame(VIEWS[type(self.content)].details(self.content))
        else:
            header, rows = values_of(self._table)
            frame = DataFrame(rows, columns=header).set_index(header[0])
        frame.attrs["caption"] = self.caption
        return frame

    def figure(self, *, columns: int | None = None, style: Style = None) -> Figure:
        look = Output(columns=columns, style=style).look
        figure: Figure = VIEWS[type(self.content)].draw(self.content, self._origin, look)[1]
        return figure

    def confusions(self, *, columns: int | None = None, style: Style = None) -> Figure:
        """Of the best system."""
        if not isinstance(self.content, Comparison):
            raise FsrError("A curve has no confusion matrix. Run a table.")
        look = Output(columns=columns, style=style).look
        return comparison.draw_errors(self.content, self._origin, look)[1]

    def latex(self, bare: bool = False) -> str:
        """A float or, if `bare`, a tabular without intervals."""
        return as_tabular(self._table) if bare else as_latex(self._table, self.content.name.stem)

    def save(
        self,
        folder: Path | str = "results",
        *,
        overwrite: bool = False,
        columns: int | None = None,
        style: Style = None,
        formats: str | Sequence[str] = (),
    ) -> None:
        """The same files as the task writes."""
        self.write(Output(folder, overwrite, columns, style, formats))

    def write(self, output: Output) -> Section:
        with output.draft() as draft:
            folder = draft.claim([self.content.name.stem], self.provenance)
            if not self.saved:
                return write_result(self.content, folder)
            copy_data(self.saved, folder)
            return show_result(self.content, folder)

    @property
    def _origin(self) -> Origin:
        return Origin(self.provenance)

    @cached_property
    def _table(self) -> Table:
        table: Table = VIEWS[type(self.content)].table(self.content, self._origin)
        return table
