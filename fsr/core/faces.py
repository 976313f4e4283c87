"""Short import paths for users, whatever package a module lives in."""

import sys
from types import ModuleType


def publish(face: str, *modules: ModuleType, **renamed: ModuleType) -> None:
    """Let each module be imported from under `face`, as `os.path` is from under `os`."""
    named = {module.__name__.rpartition(".")[2]: module for module in modules} | renamed
    sys.modules.update({f"{face}.{name}": module for name, module in named.items()})
