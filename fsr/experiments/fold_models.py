"""The folds' models as recognisers, so that an error can be shown with the model that made it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from natsort import natsorted

from fsr.core.errors import FsrError
from fsr.core.workers import Workers
from fsr.corpus.sources import Source
from fsr.experiments.experiment import Experiment, Plan, Trial
from fsr.experiments.runner import Outcomes
from fsr.models.examples import Example, load_examples
from fsr.models.phrases import parts_of
from fsr.models.recipe import ModelRecipe
from fsr.models.recognizer import Recognizer
from fsr.models.user import scoring


def recognizers_of(
    trials: Sequence[Trial], experiment: Experiment, outcomes: Outcomes, workers: Workers
) -> Iterator[tuple[Recognizer, list[Example]]]:
    """Of one system's trials, each with the examples that it was tested on."""
    corpus, recipe = experiment.corpus, trials[0].recipe
    fps = recipe.working_fps(corpus.fps)
    examples = {e.id: e for e in load_examples(corpus.recordings, recipe.front_end, fps, workers)}
    for trial in trials:
        learnt = [one for one in examples.values() if one.id in trial.fold.train]
        decoder = outcomes.fitted(trial).model
        assert decoder and isinstance(trial.recipe, ModelRecipe)
        recognizer = Recognizer.of(*parts_of(decoder), trial.recipe, corpus, learnt)
        grammar = experiment.grammar(trial.vocabulary, trial.fold.split)
        yield replace(recognizer, grammar=grammar), [examples[id_] for id_ in trial.fold.test]


def require_storable_models(plan: Plan) -> None:
    for point, trials in plan.trials.items():
        if not isinstance(trials[0].recipe, ModelRecipe):
            raise FsrError(
                f"The models of {point.system} cannot be saved. Leave it or --keep-models out."
            )
        for code in trials[0].recipe.user_code:
            scoring.require_storable(code)


def write_models(
    plan: Plan, experiment: Experiment, outcomes: Outcomes, folder: Path, workers: Workers
) -> None:
    """As SYSTEM/fold-N.fsr. Of several seeds, the first is kept."""
    taken = set[str]()
    for point, trials in plan.trials.items():
        name = "-".join(re.findall(r"\w+", point.system))[:60] or "system"
        while name.casefold() in taken:
            name += "_"
        taken.add(name.casefold())
        firsts = [trial for trial in trials if not trial.seed]
        for number, (one, _) in enumerate(recognizers_of(firsts, experiment, outcomes, workers), 1):
            one.save(folder / name / f"fold-{number}.fsr")


def model_files(path: Path) -> list[Path]:
    """Those of one system's folds, or the one file."""
    if not path.is_dir():
        return [path]
    if not (files := natsorted(path.glob("fold-*.fsr"))):
        raise FsrError(
            f"{path} holds no models of folds. Give a model file, or a folder such as "
            "results/cross-validation-models/improved."
        )
    return files


def fold_that_tested(source: Source, files: Sequence[Path], recipe: str | None = None) -> Path:
    digest = source.digest()
    unseen = [one for one in files if digest not in Recognizer.load(one, recipe).card.fingerprints]
    if len(unseen) != 1:
        raise FsrError(
            f"No one model in {files[0].parent} was tested on this recording as it is now. Give "
            "--model one of its files."
        )
    return unseen[0]
