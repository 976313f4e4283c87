"""Make an object of a user's class, and give its methods what their parameters ask for."""

import inspect
import random
from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import deepcopy
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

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
            taken = [
                one for one in inspect.signature(given).parameters.values() if one.name in stated
            ]
            return given(**{one.name: _like(one.default, stated[one.name]) for one in taken})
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


def _like(default: object, value: Any) -> Any:
    """Of the default's type if that loses nothing, as with "false", "0.5" or 2.0 for a count."""
    if type(default) in (bool, int, float) and isinstance(value, str | float):
        for kind in type(default), float:
            with suppress(ValidationError):
                return TypeAdapter(kind).validate_python(value)
    return value


def _shifted(stated: Any, seed: int) -> Any:
    return stated + seed if isinstance(stated, int) else seed if stated is None else stated
