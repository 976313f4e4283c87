"""On a first run, the process that compiles the descriptors goes on to the HMMs' kernels."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from fsr.core.workers import Workers
from fsr.frontends.depth.descriptors.names import ALL_FEATURES
from fsr.frontends.depth.front_end import DepthFrontEnd
from fsr.hmm.builtin import BuiltinEngine
from fsr.hmm.grammar import FreeSpelling
from fsr.models.examples import Example
from fsr.models.paper import PaperRecipe
from fsr.models.recipe import Recipe


def rehearse_recipes(recipes: Iterable[Recipe], workers: Workers) -> None:
    for recipe in recipes:
        is_builtin = type(recipe) is PaperRecipe and isinstance(recipe.engine, BuiltinEngine)
        if is_builtin and isinstance(recipe.front_end, DepthFrontEnd):
            from fsr.frontends.depth.descriptors.rehearsal import rehearse  # Imports OpenCV.

            rehearse(recipe.front_end.extractor, workers, partial(_train_on_noise, recipe))
            return


def _train_on_noise(recipe: Recipe) -> None:
    takes = np.random.default_rng(0).random((3, 40, len(ALL_FEATURES)), np.float32)
    examples = [Example("", "", ("A", "B"), values) for values in takes]
    model = recipe.fit(examples, Workers(1))
    model.decode(list(takes), FreeSpelling(), recipe.engine, Workers(1))
