"""A table's content, apart from any format."""

from collections.abc import Sequence
from dataclasses import dataclass

from fsr.evaluation.intervals import Rate

Cell = str | int | float | Rate | None
Row = Sequence[Cell]


@dataclass(frozen=True, slots=True)
class Table:
    """All text is plain; each writer escapes it. A `Rate` is shown with its interval."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Row]
    summary: Sequence[Row] = ()
    """Rows below a rule, such as the mean."""
    notes: Sequence[str] = ()
    decimals: int = 1

    @property
    def all_rows(self) -> list[Row]:
        return [*self.rows, *self.summary]

    @property
    def numeric(self) -> list[bool]:
        """Which columns hold numbers."""
        return [
            any(isinstance(row[column], int | float | Rate) for row in self.all_rows)
            for column in range(len(self.header))
        ]

    def parts(self, cell: Cell) -> tuple[str, str]:
        """A cell's value and, for a rate, its interval, as they are shown."""
        if isinstance(cell, Rate):
            value, low, high = (self.parts(float(x))[0] for x in (cell.value, cell.low, cell.high))
            return value, f"[{low}, {high}]"
        if isinstance(cell, float):
            return f"{cell:z.{self.decimals}f}".replace("-", "−"), ""
        return "–" if cell is None else str(cell), ""

    def column_blocks(self, widths: Sequence[float], room: float) -> list[list[int]]:
        """The columns in blocks that fit `room`. Each opens with those that name the rows."""
        numeric = self.numeric
        naming = max(numeric.index(True), 1) if any(numeric) else len(numeric)
        blocks = [list(range(naming))]
        for column in range(naming, len(widths)):
            if len(blocks[-1]) > naming and sum(widths[c] for c in [*blocks[-1], column]) > room:
                blocks.append(list(range(naming)))
            blocks[-1].append(column)
        return blocks
