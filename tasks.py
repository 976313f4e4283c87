"""fsr's tasks, and the developers' own. `invoke --list` shows them all."""

from fsr.cli import namespace

__all__ = ["namespace"]
