"""Make an object of a user's class, and give its methods what their parameters ask for."""

import inspect
import random
from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any

import numpy as np

from fsr.core.user_code import UserCode
from fsr.models.settings import OwnSettings

_SEED_NAMES = ("seed", "random_state")


def new_object(code: UserCode, settings: OwnSettings, seed: int = 0) -> Any:
    """A fresh one, with the settings that its class takes, and seeded in every way that it may."""
    given = code.load()
    with code.running("as it was made"):
        if isinstance(given, type):
            stated = deepcopy(settings.model_extra or {})
            stated |= {name: _shifted(stated.get(name), seed) for name in _SEED_NAMES}
            return given(**{name: stated[name] for name in parameters(given) if name in stated})
        own = deepcopy(given)
        if hasattr(own, "get_params"):
            seeds = [key for key in own.get_params() if key.split("__")[-1] in _SEED_NAMES]
            own.set_params(**{key: _shifted(own.get_params()[key], seed) for key in seeds})
        else:
            for name in _SEED_NAMES & vars(own).keys():
                setattr(own, name, _shifted(getattr(own, name), seed))
        return own


def seed_generators(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)


def has_methods(code: UserCode, *names: str) -> bool:
    return all(callable(getattr(code.load(), name, None)) for name in names)


def parameters(function: Callable[..., Any]) -> list[str]:
    return [name for name in inspect.signature(function).parameters if name != "self"]


def asked_for(method: Callable[..., Any], after: int, offers: Mapping[str, Any]) -> dict[str, Any]:
    """The offers that its parameters name. The first ones, up to `after`, may have any name."""
    return {name: offers[name] for name in parameters(method)[after:] if name in offers}


def _shifted(stated: Any, seed: int) -> Any:
    return stated + seed if isinstance(stated, int) else seed if stated is None else stated
