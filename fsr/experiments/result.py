"""A result in Python: it shows as a table, and gives a data frame, a figure and LaTeX."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from matplotlib.figure import Figure

from fsr.core.errors import FsrError
from fsr.core.storage import recover, write_atomically
from fsr.evaluation.published import LIKE_THE_PAPER
from fsr.evaluation.results import Scoresheet
from fsr.experiments.output import Output
from fsr.experiments.provenance import is_like_the_paper
from fsr.experiments.saved import is_saved, read_sheet, write_sheet
from fsr.report.files import hypotheses_of, latex_of, values_of
from fsr.report.folder import DATA_FILES, Draft, drafting
from fsr.report.kinds import view_of
from fsr.report.latex import as_tabular
from fsr.report.page import Section, as_html
from fsr.report.tables import Table, as_texts
from fsr.report.view import View

if TYPE_CHECKING:
    from pandas import DataFrame

Style = Path | str | Mapping[str, Any] | None


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    sheet: Scoresheet
    provenance: Mapping[str, Any]
    saved: Path | None = None
    """The stem of the files that it was loaded from. They hold more than it does."""

    def __repr__(self) -> str:
        return "\n".join(as_texts([*self._view.summary(), self._table]))

    def _repr_html_(self) -> str:
        return "".join(map(as_html, [*self._view.summary(), self._table]))

    @property
    def caption(self) -> str:
        """With all that qualifies the numbers."""
        return " ".join([self._table.caption, *self._table.all_notes()])

    def frame(self, details: bool = False) -> "DataFrame":
        """The rates or, with `details`, a row for each with its interval and its counts."""
        from pandas import DataFrame

        if details:
            frame = DataFrame(self._view.details())
        else:
            header, rows = values_of(self._table)
            frame = DataFrame(rows, columns=header).set_index(header[0])
        frame.attrs["caption"] = self.caption
        return frame

    def hypotheses(self) -> "DataFrame":
        """A row for each system and recording, as in the file of hypotheses."""
        from pandas import DataFrame

        header, rows = hypotheses_of(self.sheet.named)
        return DataFrame(rows, columns=header)

    def figure(self, *, columns: int | None = None, style: Style = None) -> Figure:
        return self._view.draw(Output(columns=columns, style=style).look)[1]

    def confusions(
        self, *, signer: str | None = None, columns: int | None = None, style: Style = None
    ) -> Figure:
        """Of the best system, for all signers or for one."""
        look = Output(columns=columns, style=style).look
        return self._view.draw_confusions(look, signer=signer)[1]

    def latex(self, bare: bool = False) -> str:
        """A float or, if `bare`, a tabular without intervals."""
        if bare:
            return as_tabular(self._table)
        return latex_of(self._table, self.sheet.name.stem, self._view.summary())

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
        with Output(folder, overwrite, columns, style, formats).draft() as draft:
            self.write(draft)

    def write(self, draft: Draft) -> Section:
        folder = draft.claim([self.sheet.name.stem], self.provenance)
        if not self.saved:
            return write_sheet(self.sheet, folder)
        for file in filter(Path.exists, (Path(f"{self.saved}{end}") for end in DATA_FILES)):
            write_atomically(folder.path / file.name, file.read_bytes())
        return self._view.write(folder)

    @cached_property
    def _view(self) -> View[Any]:
        return view_of(self.sheet, self.provenance)

    @cached_property
    def _table(self) -> Table:
        return self._view.table()


def load(path: Path | str) -> Result:
    """A saved table or curve, by its JSON file."""
    stem = Path(path).expanduser().with_suffix("")
    sheet, record = read_sheet(stem)
    if LIKE_THE_PAPER not in record:  # Before 0.4.0.
        words = {one.reference for one in chain(*sheet.points.values())}
        record[LIKE_THE_PAPER] = is_like_the_paper(record.get("reading", {}), words, chain(*words))
    return Result(sheet, record, stem)


def redraw(path: Path | str, output: Output = Output()) -> list[Section]:
    """The tables and figures of one JSON file, or of all in a folder, where they lie."""
    files = [path := Path(path).expanduser()]
    if path.is_dir():
        recover(path)
        files = [file for file in sorted(path.glob("*.json")) if is_saved(file.with_suffix(""))]
    if not files:
        raise FsrError(f"{path} holds no saved results. Give the --out folder of a table.")
    results = list(map(load, files))
    with drafting(files[0].parent, True, output.look) as draft:
        return [result.write(draft) for result in results]
