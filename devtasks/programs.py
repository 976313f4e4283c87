"""Run other programs in the checkout."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from invoke import Exit

from fsr.core.errors import FsrError

CHECKOUT = Path(__file__).parents[1]


def call(words: list[str]) -> None:
    """Run a command, and end the task if it fails."""
    if status := status_of(words):
        raise Exit(code=status)


def status_of(words: list[str]) -> int:
    """Show a command and run it in the checkout. No shell sees it, so any path is safe."""
    print(f"+ {shlex.join(words)}", file=sys.stderr, flush=True)
    # This Python's own tools come first, whether or not its environment is activated.
    program = shutil.which(words[0], path=Path(sys.executable).parent) or shutil.which(words[0])
    if program is None:
        raise FsrError(f"{words[0]} is not installed. See docs/architecture.md for what is needed.")
    return subprocess.run([program, *words[1:]], cwd=CHECKOUT).returncode
