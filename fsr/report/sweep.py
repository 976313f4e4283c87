"""The search over a setting's values."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from fsr.evaluation.published import AUTHORS_RECORDINGS
from fsr.evaluation.results import Point, Vocabulary
from fsr.evaluation.sweep import STATES, Curve, Sweep
from fsr.report import files, hard_cases
from fsr.report.labels import shorten_apart
from fsr.report.rates import WHISKERS, add_legend, plot_curves
from fsr.report.style import FAINT, ONE_COLUMN, TWO_COLUMNS, Look, figure, ink, series
from fsr.report.tables import Cell, Table, ranked
from fsr.report.view import Details, Drawing, View

_PUBLISHED = Table(
    f"State counts published in the paper, chosen on the test set of {AUTHORS_RECORDINGS}.",
    ["Network", *Vocabulary.FREE.published_states],
    [[vocabulary.value, *vocabulary.published_states.values()] for vocabulary in Vocabulary],
)
_ON_TEST: dict[str, Any] = {"marker": "x", "ms": 3.4, "mew": 1, "ls": "none"}
_FAIRLY: dict[str, Any] = {"marker": "o", "ms": 7, "mew": 1, "mfc": "none", "ls": "none"}


class SweepView(View[Sweep]):
    names_corpus = True

    @property
    def systems_shown(self) -> list[str]:
        chosen = {
            self.sheet.models_of(Point(curve.system, value=value))
            for curve in self.sheet.curves
            for choice in curve.choices
            for value in choice.values
        }
        return [name for name in self.sheet.hard_cases.by_system if name in chosen]

    def table(self) -> Table:
        sweep, origin = self.sheet, self.origin
        rows, first, noun = [], sweep.curves[0], sweep.noun
        for curve in sweep.curves:
            row: list[Cell] = [curve.vocabulary.value, curve.system]
            for choice in curve.choices:
                least, most = min(choice.values), max(choice.values)
                shown = (
                    f"{least}" if least == most else f"{least}{' to ' if least < 0 else '–'}{most}"
                )
                value = least if least == most and isinstance(least, int) else shown
                row += [value, choice.predictions.rate(curve.vocabulary.metric)]
            rows.append(row if curve.choices[1:] else [*row, None, None])
        if first.dev:
            method = "Choosing on the dev split does not."
        elif first.choices[1:]:
            method = "With no dev split, the second choice is made for each signer on the others."
        else:
            method = (
                "A choice without it needs a dev split or a second signer, and there is neither."
            )
        notes = [
            "Mean letter rate over the free network, mean word accuracy with the dictionary.",
            *self.interval_notes,
            f"Choosing on the test set, as the paper does, flatters the rate. {method}",
        ]
        title, system = _title(sweep), _system_title(sweep)
        header = [
            "Network",
            system,
            f"{title}, on test",
            "Rate",
            f"{title}, on {first.fair_basis}",
            "Rate",
        ]
        csv_header = ["network", system.lower(), f"{noun}_chosen_on_test", "rate_chosen_on_test"]
        csv_header += [f"{noun}_chosen_without_test", "rate_chosen_without_test"]
        caption = f"The best {_subject(sweep)}, and its test rate (%). {origin.source}"
        return Table(
            caption, header, rows, notes=notes, csv_header=csv_header, caveats=self.caveats
        )

    def extras(self) -> list[Table]:
        return [*map(self._rates, Vocabulary), *super().extras()]

    def published(self) -> list[Table]:
        return [_PUBLISHED] * (self.sheet.setting == STATES and self.origin.is_like_the_paper)

    def details(self) -> Details:
        sweep, title = self.sheet, _system_title(self.sheet).lower()
        for curve, (split, points) in product(
            sweep.curves, [("test", sweep.points), ("dev", sweep.auxiliary)]
        ):
            for value in sweep.values if points else ():
                point = Point(curve.system, curve.vocabulary, value)
                about = {"network": curve.vocabulary.value, title: curve.system}
                about |= {sweep.noun: str(value), "split": split}
                yield from ({**about, **row} for row in self._by_person(point, points[point]))

    def draw(self, look: Look, stem: Path | None = None) -> Drawing:
        """Two panels, each under a strip of the choices."""
        sweep = self.sheet
        words = f"Mean test rate by {_subject(sweep)}, and the choices. {WHISKERS}"
        picture = self.origin.picture(stem, TWO_COLUMNS, look, words, self.caveats)
        narrow, ratios = picture.width == ONE_COLUMN, [len(sweep.curves) / 6, 4.4]
        with figure(picture, 5.6 if narrow else 3.0) as canvas:
            if narrow:
                grid = canvas.subplots(4, height_ratios=ratios * 2).reshape(2, 2)
            else:
                grid = canvas.subplots(2, 2, height_ratios=ratios).T
            places = range(len(sweep.values))
            for (strip, plot), vocabulary in zip(grid, Vocabulary, strict=True):
                curves, metric = sweep.over(vocabulary), vocabulary.metric
                rates = {c.system: [own.rate(metric) for own in c.test.values()] for c in curves}
                plot_curves(plot, places, rates, step=1)
                plot.set_xticks(places, [str(value).replace("-", "−") for value in sweep.values])
                axis = "Emitting states" if sweep.setting == STATES else sweep.setting
                plot.set(xlabel=axis, ylabel=metric.title)
                _mark_choices(curves, sweep.values, strip)
                strip.set_xlim(plot.get_xlim())
                strip.set_title(vocabulary.phrase.capitalize(), loc="left")
            handles = grid[0, 1].get_legend_handles_labels()[0]
            handles.append(Line2D([], [], c=ink(), label="chosen on test", **_ON_TEST))
            if (first := sweep.curves[0]).choices[1:]:
                handles.append(
                    Line2D([], [], c=ink(), label=f"chosen on {first.fair_basis}", **_FAIRLY)
                )
            add_legend(canvas, handles, picture)
        return picture, canvas

    def _rates(self, vocabulary: Vocabulary) -> Table:
        sweep, curves, metric = self.sheet, self.sheet.over(vocabulary), vocabulary.metric
        cases = hard_cases.caveats_of(sweep.hard_cases, sweep.hard_cases.by_system)
        return Table(
            f"{metric.title} {vocabulary.phrase}, by {_subject(sweep)}. {self.origin.source}",
            [_title(sweep), *(curve.system for curve in curves)],
            [[str(v), *ranked([one.test[v].rate(metric) for one in curves])] for v in sweep.values],
            notes=[f"Means on the test set. {files.INTERVALS}"],
            caveats=[*self.origin.caveats, *sweep.heading.all_caveats, *cases],
        )


def _subject(sweep: Sweep) -> str:
    return "number of states" if sweep.setting == STATES else f"value of {sweep.setting}"


def _title(sweep: Sweep) -> str:
    return sweep.noun.replace("_", " ").capitalize()


def _system_title(sweep: Sweep) -> str:
    return "Topology" if sweep.setting == STATES else "System"


def _mark_choices(curves: Sequence[Curve], values: list[float], axes: Axes) -> None:
    for row, (curve, look) in enumerate(zip(curves, series(), strict=False)):
        axes.axhline(row, color=FAINT, linewidth=0.5, zorder=0)
        for choice, mark in zip(curve.choices, (_ON_TEST, _FAIRLY), strict=False):
            places = sorted(set(map(values.index, choice.values)))
            axes.plot(places, [row] * len(places), c=look.colour, clip_on=False, **mark)
    axes.set_yticks(range(len(curves)), shorten_apart([curve.system for curve in curves]))
    axes.set(xticks=range(len(values)), ylim=(len(curves) - 0.5, -0.5))
    axes.tick_params(length=0, labelbottom=False)
    axes.spines[:].set_visible(False)
    axes.grid(axis="x")
