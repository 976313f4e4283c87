"""Rates against the amount of training."""

from pathlib import Path

import numpy as np

from fsr.evaluation.intervals import Rate
from fsr.evaluation.results import LearningCurve
from fsr.report.rates import WHISKERS, add_legend, legend_height, plot_curves
from fsr.report.style import ONE_COLUMN, Look, figure
from fsr.report.tables import Row, Table, ranked
from fsr.report.view import Details, Drawing, View

_MOST_LINEAR = 12


class LearningView(View[LearningCurve]):
    def table(self) -> Table:
        heading, rates = self.sheet.heading, self._rates()
        rows: list[Row] = [
            [count, *ranked(own)]
            for count, *own in zip(self._counts(), *rates.values(), strict=True)
        ]
        return Table(
            f"{heading.caption}. {self.origin.source}",
            [heading.axis, *rates],
            rows,
            notes=[*self.interval_notes, *heading.notes],
            csv_header=["count", *rates],
            caveats=self.caveats,
        )

    def details(self) -> Details:
        for point, own in self.sheet.points.items():
            for row in self._by_person(point, own):
                yield {"system": point.system, "count": point.value, **row}

    def draw(self, look: Look, stem: Path | None = None) -> Drawing:
        heading, counts, rates = self.sheet.heading, self._counts(), self._rates()
        words = " ".join([f"{heading.caption}.", WHISKERS, *heading.notes])
        picture = self.origin.picture(stem, ONE_COLUMN, look, words, self.caveats)
        places = np.array(counts) if counts[-1] <= _MOST_LINEAR else np.log2(counts)
        with figure(picture, 2.2 + legend_height(list(rates), picture)) as canvas:
            axes = canvas.subplots()
            plot_curves(axes, places.tolist(), rates, step=np.ptp(places) / 8)
            axes.set_xticks(places, map(str, counts))
            axes.set(xlabel=heading.axis, ylabel=heading.metric.title)
            add_legend(canvas, axes.get_legend_handles_labels()[0], picture)
        return picture, canvas

    def _counts(self) -> list[int]:
        return sorted({point.value for point in self.sheet.points})

    def _rates(self) -> dict[str, list[Rate]]:
        rates: dict[str, list[Rate]] = {}
        for point, own in self.sheet.points.items():
            rates.setdefault(point.system, []).append(own.rate(self.sheet.heading.metric))
        return rates
