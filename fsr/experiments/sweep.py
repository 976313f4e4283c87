"""The search over a setting's values, such as the state counts of §3.2, as a plan."""

from collections.abc import Sequence
from dataclasses import replace

from fsr.core.errors import FsrError
from fsr.evaluation.results import Name, Point, Vocabulary
from fsr.evaluation.sweep import STATE_COUNTS, STATES, Sweep, noun_of
from fsr.experiments.experiment import Experiment, Fold, Plan, Trials
from fsr.experiments.tables import heading_over

_MOST_VALUES = 50


def sweep(experiment: Experiment, setting: str = STATES, values: Sequence[float] = ()) -> Plan:
    """A `setting` without its table is taken to be under [paper]."""
    setting = setting if "." in setting else f"paper.{setting}"
    values, experiment = _checked(experiment, setting, values), experiment.able(list(Vocabulary))
    varied = {
        value: replace(
            experiment, systems=tuple(s.changed(setting, value) for s in experiment.systems)
        )
        for value in values
    }
    columns = {(network, v): varied[v].columns(network) for network in Vocabulary for v in values}

    def trials(fold: Fold) -> Trials:
        return {
            Point(name, network, value): experiment.trials(
                columns[network, value][name], network, [fold]
            )
            for network in Vocabulary
            for name in columns[network, values[0]]
            for value in values
        }

    title = "State search" if setting == STATES else f"Search over {setting}"
    name = Name(f"sweep-{noun_of(setting).replace('_', '-')}", title)
    heading = replace(heading_over(experiment, name, list(Vocabulary)), axis=setting)
    dev = experiment.fold(experiment.corpus.signers("dev"), split="dev")
    test = experiment.fold(experiment.table_signers)
    return Plan(Sweep(heading), trials(test), trials(dev) if dev.test else {})


def _checked(experiment: Experiment, setting: str, values: Sequence[float]) -> list[float]:
    """In rising order, and of the setting's own type."""
    values = values if len(values) or setting != STATES else STATE_COUNTS
    table, name = setting.split(".", 1)
    typed = [experiment.settings.changed(setting, value).model_dump() for value in values]
    own = {one.get(table, {}).get(name) for one in typed}
    if not (1 < len(own) <= _MOST_VALUES and all(isinstance(one, int | float) for one in own)):
        raise FsrError(
            f"Give 2 to {_MOST_VALUES} numbers to try for {setting}, as in --values 1,2,4."
        )
    if not any(system.recipe.reads(setting) for system in experiment.systems):
        raise FsrError(f"{setting} means nothing to this recipe. Choose another, with --recipe.")
    return sorted(own)
