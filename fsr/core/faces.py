"""Short import paths for users, whatever package a module lives in."""

import sys
from types import ModuleType


def publish(face: str, *modules: ModuleType) -> None:
    """Let each module be imported from under `face`, as `os.path` is from under `os`."""
    for module in modules:
        sys.modules[f"{face}.{module.__name__.rpartition('.')[2]}"] = module
