"""A table of rates by signer and system, such as Tables 2 to 7, with its figures."""

from dataclasses import replace
from pathlib import Path

from fsr.core.errors import FsrError
from fsr.core.phrases import some_of
from fsr.evaluation.intervals import Rate
from fsr.evaluation.predictions import Metric
from fsr.evaluation.published import DEVIATION, MEAN, TABLE7, Published
from fsr.evaluation.results import SIGNIFICANCE, Comparison
from fsr.report import files
from fsr.report.confusions import draw_confusions
from fsr.report.rates import WHISKERS, Panel, draw_ablation, draw_rates
from fsr.report.style import ONE_COLUMN, Look
from fsr.report.tables import Cell, Row, Table, ranked
from fsr.report.view import TOO_FEW_TO_TEST, Details, Drawing, View

_BETWEEN_SEEDS = "Between seeds"
_MOST_DOTS = 60


class ComparisonView(View[Comparison]):
    systems_are_rows = False
    leads_with_error_rate = False
    """Phrases always do."""

    def summary(self) -> list[Table]:
        """The field's usual measures."""
        if not (self.leads_with_error_rate or self.sheet.has_phrases):
            return []
        systems = self.sheet.named
        are_letters = all(len(one.reference) == 1 for one in systems[self.sheet.best])
        letters = [own.letter_accuracy for own in systems.values()]
        errors = [Rate(100 - rate.value, 100 - rate.high, 100 - rate.low) for rate in letters]
        accuracies = ranked([own.word_accuracy for own in systems.values()])
        unit = "Letter" if are_letters else "Phrase" if self.sheet.has_phrases else "Word"
        notes = [
            "The character error rate is the letters' edits in percent of all reference letters.",
            f"{unit} accuracy is the share of recordings that are read exactly.",
            *self.interval_notes,
            *self._seeds(),
        ]
        caption = (
            f"Pooled over all recordings (%), {self.sheet.heading.condition}".rstrip(", ") + "."
        )
        header = ["System", "Character error rate", f"{unit} accuracy"]
        rows = list(zip(systems, errors, accuracies, strict=True))
        return [
            Table(f"{caption} {self.origin.source}", header, rows, (), notes, caveats=self.caveats)
        ]

    def table(self) -> Table:
        sheet, heading, systems = self.sheet, self.sheet.heading, self.sheet.named
        shows_mean = len(sheet.signers) > 1
        are_worse = [system in sheet.worse for system in systems]
        *by_signer, means = zip(*self._rates().values(), strict=True)
        rows: list[Row] = [
            [signer, *ranked(rates, () if shows_mean else are_worse)]
            for signer, rates in zip(sheet.signers, by_signer, strict=True)
        ]
        whole: list[Row] = [[MEAN, *ranked(means, are_worse)]]
        if not self.systems_are_rows:
            whole.append([DEVIATION, *(own.deviation(heading.metric) for own in systems.values())])
        spreads = [own.seed_deviation(heading.metric) for own in systems.values()]
        seeds: list[Row] = [[_BETWEEN_SEEDS, *spreads]] if set(spreads) != {None} else []
        notes = [*self.interval_notes, *self._significance(), *heading.notes]
        if seeds:
            notes += [*self._seeds(), f"{_BETWEEN_SEEDS}: their standard deviation."]
        return Table(
            f"{heading.caption}. {self.origin.source}",
            ["Person", *systems],
            rows,
            [*whole * shows_mean, *seeds],
            notes,
            caveats=self.caveats,
            csv_header=["person", *systems],
            csv_rows=[*rows, *whole, *seeds],
        )

    def published(self) -> list[Table]:
        theirs = self._published
        return [files.published_table(theirs, system_rows=self.systems_are_rows)] if theirs else []

    def details(self) -> Details:
        metric, published = self.sheet.heading.metric, self._published
        for point, own in self.sheet.points.items():
            rows = list(self._by_person(point, own))
            if not self.systems_are_rows:
                spread = own.deviation(metric)
                rows.append({"person": DEVIATION, "metric": metric.value, "rate": spread})
            for row in rows:
                value = published.value(point.system, str(row["person"])) if published else None
                on = published.measured_on if published and value is not None else None
                yield {"system": point.system, **row, "published": value, "published_on": on}

    def confusions(self, by_signer: bool = False) -> list[dict[str, Cell]]:
        return [
            {
                "system": system,
                **({"signer": signer} if by_signer else {}),
                **{"reference": reference, "hypothesis": hypothesis, "count": count},
            }
            for system, whole in self.sheet.named.items()
            for signer, own in (whole.by_signer if by_signer else {"": whole}).items()
            for (reference, hypothesis), count in sorted(
                own.confusions(self.sheet.heading.metric).items()
            )
        ]

    def draw(self, look: Look, stem: Path | None = None) -> Drawing:
        heading, signers, rates = self.sheet.heading, self.sheet.signers, self._rates()
        words = " ".join([f"{heading.caption}.", *self._seeds(), WHISKERS, *self._significance()])
        picture = self.origin.picture(stem, ONE_COLUMN, look, words, self.caveats)
        axis, worse = heading.metric.title, self.sheet.worse
        # Too many dots would hide the systems among their signers.
        if self.systems_are_rows or len(signers) == 1 or len(signers) * len(rates) > _MOST_DOTS:
            means = {system: row[-1] for system, row in rates.items()}
            by_signer = {
                signer: [row[index].value for row in rates.values()]
                for index, signer in enumerate(signers)
            }
            return picture, draw_ablation(axis, means, by_signer, picture, worse)
        return picture, draw_rates([Panel(axis, [*signers, MEAN], rates, worse=worse)], picture)

    def draw_confusions(
        self, look: Look, stem: Path | None = None, signer: str | None = None
    ) -> Drawing:
        """Those of the best system."""
        heading, best = self.sheet.heading, self.sheet.best
        unit, missing = ("Letter", "del.") if heading.metric is Metric.LETTERS else ("Word", "none")
        words = f"{unit} confusions of {best} {heading.condition}".rstrip() + "."
        own = self.sheet.named[best]
        if signer is not None:
            if signer not in own.by_signer:
                names = some_of([*own.by_signer])
                raise FsrError(f"There is no test signer {signer!r}. Choose from {names}.")
            own, words = own.by_signer[signer], f"{words} Signer {signer} only."
        picture = self.origin.picture(stem, 0, look, words, self.caveats)
        counts = own.confusions(heading.metric)
        return picture, draw_confusions(counts, picture, missing=missing)

    @property
    def _published(self) -> Published | None:
        """Table 7 is always run on the recordings that its figure is of."""
        theirs = self.sheet.heading.published
        return theirs if theirs is TABLE7 or self.origin.is_like_the_paper else None

    def _rates(self) -> dict[str, list[Rate]]:
        """For each system, the signers' rates and then their mean."""
        return {
            system: [one.rate(self.sheet.heading.metric) for one in (*own.by_signer.values(), own)]
            for system, own in self.sheet.named.items()
        }

    def _seeds(self) -> list[str]:
        count = max(len(own.by_seed) for own in self.sheet.points.values())
        return [f"Means of {count} seeds."] if count > 1 else []

    def _significance(self) -> list[str]:
        sheet, test = self.sheet, f"paired test with Holm's adjustment, p < {SIGNIFICANCE}"
        if len(sheet.points) == 1:
            return []
        if not self.can_test(len(sheet.contrasts)):
            return [TOO_FEW_TO_TEST]
        if sheet.worse & sheet.named.keys():
            return [f"A star marks a rate below that of {sheet.anchor} ({test})."]
        return [f"No rate is significantly below that of {sheet.anchor} ({test})."]


class CrossValidationView(ComparisonView):
    leads_with_error_rate = True


class AblationView(ComparisonView):
    systems_are_rows = True

    def table(self) -> Table:
        table, systems = super().table(), list(self.sheet.named)
        header, *rows = zip(["Features", *systems], *table.all_rows, strict=True)
        first, *others = zip(["features", *systems], *table.csv_rows, strict=True)
        shown = replace(table, header=[*map(str, header)], rows=rows, summary=())
        return replace(shown, csv_header=[*map(str, first)], csv_rows=others)

    def confusions(self, by_signer: bool = False) -> list[dict[str, Cell]]:
        return []
