"""The search over state counts (§3.2), as a plan."""

from itertools import product

from fsr.corpus.splits import Split
from fsr.evaluation.predictions import Predictions
from fsr.evaluation.results import Name, Vocabulary
from fsr.evaluation.sweep import STATE_COUNTS, Curve, Sweep, system_name
from fsr.experiments.experiment import Experiment, Training, Trial
from fsr.experiments.runner import Outcomes, Plan
from fsr.experiments.tables import paper_recipe

_NAME = Name("sweep-states", "State search")


def sweep_states(experiment: Experiment) -> Plan:
    recipe, topologies = (
        paper_recipe(experiment, "number of states"),
        Vocabulary.FREE.published_states,
    )
    signers: dict[Split, list[str]] = {
        "test": experiment.table_signers,
        "dev": experiment.corpus.signers("dev"),
    }

    def trials(vocabulary: Vocabulary, topology: str, states: int, split: Split) -> list[Trial]:
        training = Training(recipe.vary(topology=topology, states=states))
        return [Trial(training, vocabulary, signer, split) for signer in signers[split]]

    systems = {
        system_name(*models): [
            trial
            for one in Vocabulary
            for split in signers
            for trial in trials(one, *models, split)
        ]
        for models in product(topologies, STATE_COUNTS)
    }

    def finish(outcomes: Outcomes) -> Sweep:
        def by_states(
            vocabulary: Vocabulary, topology: str, split: Split
        ) -> dict[int, Predictions]:
            counts = STATE_COUNTS if signers[split] else ()
            return {n: outcomes.predictions(trials(vocabulary, topology, n, split)) for n in counts}

        curves = [
            Curve(*curve, by_states(*curve, "test"), by_states(*curve, "dev"))
            for curve in product(Vocabulary, topologies)
        ]
        return Sweep(_NAME, curves, outcomes.hard_cases(systems))

    return Plan(_NAME, systems, finish)
