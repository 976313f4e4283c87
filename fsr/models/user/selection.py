"""What a user's class sees of a recording's features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fsr.core.arrays import Floats
from fsr.frontends.base import FrontEnd
from fsr.models.examples import Values
from fsr.models.improved.takes import raised_rows


@dataclass(frozen=True, eq=False)
class Selection:
    front_end: FrontEnd
    columns: Sequence[int]

    @property
    def names(self) -> list[str] | None:
        names = self.front_end.names
        return [names[column] for column in self.columns] if names else None

    def rows(self, values: Floats) -> slice:
        return slice(None)

    def columns_of(self, values: Floats) -> Floats:
        return values.take(self.columns, axis=1)

    def __call__(self, values: Values) -> Floats:
        whole = np.asarray(values)
        return self.columns_of(whole[self.rows(whole)])


@dataclass(frozen=True, eq=False)
class NetworkSelection(Selection):
    """Without the hand's way up and down. The path starts at zero, in real and made-up words."""

    lowered_by: float

    def rows(self, values: Floats) -> slice:
        return raised_rows(values, self.front_end, self.lowered_by)

    def columns_of(self, values: Floats) -> Floats:
        start = values[0].copy()
        start[: len(start) - self.front_end.position_columns] = 0
        return super().columns_of(values - start)
