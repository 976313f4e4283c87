"""Tables 2 to 6 of the paper, as plans for the runner."""

import re
from itertools import chain

from fsr.core.phrases import some_of
from fsr.evaluation import published
from fsr.experiments.comparison import Heading, TablePlan, variant_name
from fsr.experiments.study import (
    Network,
    Study,
    Training,
    Trial,
    UnsuitableCorpusError,
)
from fsr.features.names import select
from fsr.models.settings import RecipeName
from fsr.text.letters import format_label


def table2(study: Study) -> TablePlan:
    return _ablation(study, 2, "one eigenvalue descriptor at a time", published.TABLE2, ranked=True)


def table3(study: Study) -> TablePlan:
    return _ablation(study, 3, "by feature set", published.TABLE3)


def table4(study: Study, recipe: RecipeName) -> TablePlan:
    return _by_signer(study, 4, recipe, Network.FREE, published.TABLE4)


def table5(study: Study, recipe: RecipeName) -> TablePlan:
    return _by_signer(study, 5, recipe, Network.DICTIONARY, published.TABLE5)


def table6(study: Study, recipe: RecipeName, network: Network) -> TablePlan:
    if study.seen_signers and len(study.training_signers) == 1:
        raise UnsuitableCorpusError(
            f"All training recordings of {study.corpus.name!r} are by {study.seen_signers[0]!r}, "
            "so leaving that signer out leaves nothing to train on. Add another signer's, or run "
            "reproduce-table4 and reproduce-table5, which need only one."
        )
    values = published.TABLE6 if network is Network.DICTIONARY else None
    return _by_signer(study, 6, recipe, network, values, held_out=True)


def _by_signer(
    study: Study,
    number: int,
    recipe: RecipeName,
    network: Network,
    values: published.Published | None,
    held_out: bool = False,
) -> TablePlan:
    leaves_out = held_out and bool(study.seen_signers)
    systems = {
        name: [
            Trial(Training(system, signer if leaves_out else None), network, signer)
            for signer in study.table_signers
        ]
        for name, system in study.systems(recipe, network).items()
    }
    condition = network.phrase + (", each signer left out of training" if held_out else "")
    notes = [*_signer_notes(study, held_out), *dictionary_notes(study, network)]
    if recipe == "paper":
        counts = ", ".join(f"{name} {study.states(name, network)}" for name in systems)
        notes.insert(0, f"States: {counts}.")
    name = variant_name(f"table{number}", *([network.value] if held_out else []), recipe)
    heading = Heading(name, f"Table {number}", condition, network.metric, tuple(notes), values)
    return TablePlan(heading, systems)


def _ablation(
    study: Study, number: int, subject: str, values: published.Published, ranked: bool = False
) -> TablePlan:
    network, topology = Network.FREE, study.settings.paper.topology
    states = study.states(topology, network)
    recipe = study.paper_recipe(topology, states)
    # A row's title, such as "FS2 + (E,O)", lists its feature groups.
    feature_sets = {title: tuple(re.findall(r"\w+", title)) for title in values.systems}
    _require_features(
        study.corpus.feature_names(recipe.extractor.names), list(feature_sets.values()), number
    )
    systems = {
        title: [
            Trial(Training(recipe.vary(features=groups)), network, signer)
            for signer in study.table_signers
        ]
        for title, groups in feature_sets.items()
    }
    condition = f"{network.phrase}, {subject}"
    notes = (f"{topology} with {states} states.", _LEGENDS[number], *_signer_notes(study))
    heading = Heading(
        f"table{number}", f"Table {number}", condition, network.metric, notes, values, ablation=True
    )
    return TablePlan(heading, systems, ranked)


_LEGENDS = {
    2: "E eigenentropy, O omnivariance, C change of curvature, L linearity, S scattering, "
    "A anisotropy, P planarity.",
    3: "FS1 is the seven eigenvalue descriptors; FS2 is VFH, ESF2 and GRSD-C.",
}


def _require_features(
    names: tuple[str, ...] | None, feature_sets: list[tuple[str, ...]], number: int
) -> None:
    need = f"Table {number} picks features by name"
    if names is None:
        raise UnsuitableCorpusError(
            f"{need}, and the corpus holds ready features without names. "
            "List their names under `features` in corpus.toml."
        )
    if missing := [name for name in select(*chain(*feature_sets)) if name not in names]:
        raise UnsuitableCorpusError(
            f"{need}, and the corpus's ready features lack {listed(missing, 3)}. "
            "Run it on the depth frames, or on the output of the features task."
        )


def _signer_notes(study: Study, held_out: bool = False) -> list[str]:
    if not study.seen_signers:
        return ["No test signer has training recordings, so all rows are unseen signers."]
    notes = [] if held_out else ["The tested signers also recorded the training set."]
    if study.unseen_signers:
        notes.append(
            f"Not included, having no training recordings: {listed(study.unseen_signers)}."
        )
    return notes


def dictionary_notes(study: Study, network: Network) -> list[str]:
    if network is Network.FREE:
        return []
    words = set(study.words("test"))
    notes = [f"Words in the dictionary: {len(words)}."]
    if absent := [format_label(word) for word in study.corpus.words("test") if word not in words]:
        notes.append(f"Test words that it lacks count as errors: {listed(absent)}.")
    return notes


def listed(names: list[str], most: int = 8) -> str:
    """Short enough for a note under a table."""
    return some_of(names, most)
