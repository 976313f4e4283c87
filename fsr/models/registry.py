"""The recipes, by name."""

from fsr.core.errors import FsrError
from fsr.corpus.description import CorpusDescription
from fsr.hmm.engine import Engine
from fsr.models.improved.recipe import ImprovedRecipe
from fsr.models.paper import PaperRecipe
from fsr.models.recipe import BuiltinRecipe
from fsr.models.settings import Settings

RECIPES: dict[str, type[BuiltinRecipe]] = {"paper": PaperRecipe, "improved": ImprovedRecipe}


def open_recipe(
    name: str, settings: Settings, description: CorpusDescription, engine: Engine
) -> BuiltinRecipe:
    """The recipe, with its front end for recordings of this description."""
    if name not in RECIPES:
        raise FsrError(f"There is no recipe {name!r}. Choose {' or '.join(RECIPES)}.")
    front_end = RECIPES[name].model_class().front_end(settings, description)
    return RECIPES[name](settings, front_end, engine)
