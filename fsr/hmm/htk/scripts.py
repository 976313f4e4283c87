"""Shell scripts that run HTK's tools as fsr does."""

import os
import shlex
from pathlib import Path


def chosen_folder() -> Path | None:
    """The folder that `FSR_HTK_BIN` names."""
    folder = os.environ.get("FSR_HTK_BIN")
    return Path(os.path.expanduser(folder)).absolute() if folder else None  # noqa: PTH111


def script_opening() -> str:
    """Tools come from `FSR_HTK_BIN`, else from the folder that it names now, else from `PATH`."""
    now = f"{shlex.quote(str(folder))}:" if (folder := chosen_folder()) else ""
    return f"PATH=${{FSR_HTK_BIN:+$FSR_HTK_BIN:}}{now}$PATH\nunset HCONFIG\n"
