"""Libraries that only an extra installs."""

from importlib import import_module
from types import ModuleType

from fsr.core.errors import QuestionError


def import_extra(module: str, extra: str, found: str) -> ModuleType:
    """`found` says what needs it, as in "a.mkv is a video"."""
    # Inference must stop too, or it would assume what the unread files state.
    try:
        return import_module(module)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and f"{module}.".startswith(f"{error.name}."):
            raise QuestionError(
                f"{found}, which needs the {extra} extra. In fsr's checkout, run: "
                f"pip install '.[{extra}]'"
            ) from error
        raise QuestionError(
            f"{module} is installed, but fails to load ({type(error).__name__}: {error}). "
            "Repair it, or install fsr in a new environment."
        ) from error
