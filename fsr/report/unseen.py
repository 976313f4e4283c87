"""The results of signers who have no training recordings."""

from collections.abc import Iterator
from itertools import groupby, product
from operator import itemgetter
from pathlib import Path

from fsr.evaluation.predictions import Predictions
from fsr.evaluation.published import UNSEEN_SIGNER
from fsr.evaluation.results import UnseenSigners, Vocabulary
from fsr.report import files
from fsr.report.rates import WHISKERS, Panel, draw_rates
from fsr.report.style import ONE_COLUMN, Look
from fsr.report.tables import Row, Table, ranked
from fsr.report.view import Details, Drawing, View


class UnseenView(View[UnseenSigners]):
    names_corpus = True

    def table(self) -> Table:
        conditions, rows = self._conditions(), list[Row]()
        for signer, ((network, training), systems) in product(
            self.sheet.signers, conditions.items()
        ):
            rates = [own.by_signer[signer].rate(network.metric) for own in systems.values()]
            rows.append([signer, network.value, training, *ranked(rates)])
        metrics = (f"{one.metric.value.capitalize()} {one.phrase}." for one, _ in conditions)
        return Table(
            f"Signers who have no training recordings (%). {self.origin.source}",
            ["Person", "Network", "Training", *systems],
            rows,
            notes=[*dict.fromkeys(metrics), *self.interval_notes],
            caveats=self.caveats,
            csv_header=["person", "network", "training", *systems],
        )

    def published(self) -> list[Table]:
        has_dictionary = any(one.network is Vocabulary.DICTIONARY for one in self.sheet.points)
        return [files.published_table(UNSEEN_SIGNER)] * (
            has_dictionary and self.origin.is_like_the_paper
        )

    def details(self) -> Details:
        for (network, training), systems in self._conditions().items():
            condition = {"network": network.value, "training": training}
            for system, predictions in systems.items():
                for signer, own in predictions.by_signer.items():
                    found = files.details_of(own, network.metric)
                    yield {"system": system, "person": signer, **condition, **found}

    def draw(self, look: Look, stem: Path | None = None) -> Drawing:
        first, *others = self.sheet.signers
        who = "Mean of the unseen signers" if others else f"Unseen signer {first}"
        words = f"{who}, by who recorded the training set. {WHISKERS}"
        picture = self.origin.picture(stem, ONE_COLUMN, look, words, self.caveats)
        return picture, draw_rates(list(self._panels()), picture)

    def _conditions(self) -> dict[tuple[Vocabulary, str], dict[str, Predictions]]:
        conditions: dict[tuple[Vocabulary, str], dict[str, Predictions]] = {}
        for (system, network, left_out), own in self.sheet.points.items():
            condition = Vocabulary(network), self.sheet.training_of(left_out)
            conditions.setdefault(condition, {})[system] = own
        return conditions

    def _panels(self) -> Iterator[Panel]:
        conditions = self._conditions()
        for network, own in groupby(conditions, itemgetter(0)):
            rows, metric = {key[1]: conditions[key] for key in own}, network.metric
            systems = next(iter(rows.values()))
            rates = {name: [row[name].rate(metric) for row in rows.values()] for name in systems}
            yield Panel(metric.title, list(rows), rates, network.phrase.capitalize())
