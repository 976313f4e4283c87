"""Tables whose rows are sets of features: Tables 2 and 3, and leaving out each group in turn."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from fsr.core.errors import FsrError
from fsr.core.phrases import some_of
from fsr.evaluation import published
from fsr.evaluation.published import Published
from fsr.evaluation.results import EVERYTHING, Ablation, Name, Point, Vocabulary
from fsr.experiments.experiment import Experiment, Plan, UnsuitableCorpusError
from fsr.experiments.systems import System
from fsr.experiments.tables import signer_notes
from fsr.models.columns import chosen_names, groups_of, named_by, own_groups

_FREE = Vocabulary.FREE
_MOST_GROUPS = 30


class FeatureTable(NamedTuple):
    name: Name
    subject: str
    legend: Sequence[str] = ()
    published: Published | None = None
    """A row's title, such as "FS2 + (E,O)", lists its feature groups."""
    single_groups: bool = False


TABLES = (
    FeatureTable(
        Name("table2", "Table 2"),
        "one eigenvalue descriptor at a time",
        [
            "E eigenentropy, O omnivariance, C change of curvature, L linearity, S scattering, "
            "A anisotropy, P planarity."
        ],
        published.TABLE2,
        single_groups=True,
    ),
    FeatureTable(
        Name("table3", "Table 3"),
        "by feature set",
        ["FS1 is the seven eigenvalue descriptors; FS2 is VFH, ESF2 and GRSD-C."],
        published.TABLE3,
    ),
)
_LEAVING_OUT = FeatureTable(Name("ablation", "Ablation"), "with features left out")


def table_by_features(experiment: Experiment, table: FeatureTable) -> Plan:
    """Users' descriptors and columns get rows of their own."""
    assert table.published
    if (system := _only_system(experiment)).descriptors:
        both = ["paper", *(code.name for code in system.descriptors)]
        system = system.changed(system.recipe.features_setting, both)
    sets = {title: re.findall(r"\w+", title) for title in table.published.systems}
    try:
        for entry in chain(*sets.values()):
            named_by(entry, system.recipe.front_end)
    except FsrError as error:
        raise UnsuitableCorpusError(
            f"{table.name.title} picks features by name. {error}"
        ) from error
    own = own_groups(system.recipe.front_end.shape_names)[:_MOST_GROUPS]
    sets |= {group: [group] for group in own}
    if own and not table.single_groups:
        sets |= {f"FS2 + (E,C,L,S) + {some_of(own, 2)}": ["paper", *own]}
    return _plan(experiment, system, table, sets)


def ablation(experiment: Experiment, without: str | Sequence[str] = ()) -> Plan:
    """All the chosen features, and then all but each group."""
    system = _only_system(experiment)
    front_end, without = system.recipe.front_end, [without] if isinstance(without, str) else without
    if not (chosen := chosen_names(front_end, system.recipe.features)):
        raise UnsuitableCorpusError(
            "Columns are left out by name, and the corpus holds ready features without names. "
            "List their names under `features` in corpus.toml."
        )
    if len(groups := without or groups_of(chosen)) > _MOST_GROUPS:
        raise FsrError(f"There are {len(groups)} groups of features. Name a few with --without.")
    sets = {EVERYTHING: chosen}
    for group in groups:
        dropped = set(named_by(group, front_end))
        rest = [name for name in chosen if name not in dropped]
        if len(rest) in (0, len(chosen)):
            found = "are no features left" if not rest else "is no change, since it is not in use"
            raise FsrError(f"Without {group} there {found}. Name other columns with --without.")
        sets[f"Without {group}"] = rest
    return _plan(experiment, system, _LEAVING_OUT, sets)


def can_ablate(experiment: Experiment) -> bool:
    return len(experiment.systems) == 1 and bool(experiment.systems[0].recipe.features_setting)


def _only_system(experiment: Experiment) -> System:
    if not can_ablate(experiment):
        raise FsrError(
            "This task varies the features of the paper recipe, or of one class of yours. "
            "Leave --recipe out, or give it once."
        )
    return experiment.able([_FREE]).systems[0]


def _plan(
    experiment: Experiment, system: System, table: FeatureTable, sets: Mapping[str, Sequence[str]]
) -> Plan:
    (recipe,) = (single := system.single()).columns(_FREE).values()
    usual, trials = chosen_names(recipe.front_end, recipe.features), {}
    folds = [experiment.fold(experiment.table_signers)]
    for title, features in sets.items():
        # The usual set keeps its recipe, and so shares its models with other tables.
        is_usual = chosen_names(recipe.front_end, features) == usual
        key = recipe.features_setting
        settings = recipe.settings if is_usual else recipe.settings.changed(key, features)
        trials[Point(title)] = experiment.trials(replace(recipe, settings=settings), _FREE, folds)
    heading = replace(
        experiment.heading(table.name, [_FREE]),
        condition=f"{_FREE.phrase}, {table.subject}",
        notes=[*single.notes(_FREE), *table.legend, *signer_notes(experiment)],
        system_caveats=dict.fromkeys(sets, system.caveats()),
        published=table.published,
    )
    return Plan(Ablation(heading), trials, best_first=table.single_groups)
