"""The recipes, by name."""

from typing import cast

from fsr.core.errors import FsrError
from fsr.core.user_code import UserCode, names_code
from fsr.corpus.description import CorpusDescription
from fsr.hmm.engine import Engine
from fsr.models.improved.recipe import ImprovedRecipe
from fsr.models.paper import PaperRecipe
from fsr.models.recipe import BuiltinRecipe, ModelRecipe
from fsr.models.settings import Settings
from fsr.models.user.recipe import open_user_recipe
from fsr.models.user.scoring import require_storable

RECIPES: dict[str, type[BuiltinRecipe]] = {"paper": PaperRecipe, "improved": ImprovedRecipe}


def open_storable_recipe(
    given: object, settings: Settings, description: CorpusDescription, engine: Engine
) -> ModelRecipe:
    """A built-in one by its name, or a user's class whose models a file can hold."""
    if not names_code(given):
        return open_recipe(str(given), settings, description, engine)
    require_storable(code := UserCode.open(given))
    return cast(ModelRecipe, open_user_recipe(code, settings, description, engine))


def open_recipe(
    name: str, settings: Settings, description: CorpusDescription, engine: Engine
) -> BuiltinRecipe:
    """The recipe, with its front end for recordings of this description."""
    if name not in RECIPES:
        raise FsrError(
            f"There is no recipe {name!r}. Choose {', '.join(RECIPES)}, or write FILE.py:NAME."
        )
    front_end = RECIPES[name].model_class().front_end(settings, description)
    return RECIPES[name](settings, front_end, engine)
