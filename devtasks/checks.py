"""The tasks that check the code."""

import sys
from typing import Annotated

from devtasks.programs import call, status_of
from fsr.cli.command import command
from fsr.core.errors import FsrError

_DOCKERFILE_LINTER = "dockerfile-utils@0.16.3"


@command()
def test(
    *, only: Annotated[str | None, "A file or folder of tests (default: all)."] = None
) -> None:
    """Run the tests."""
    call([sys.executable, "-m", "pytest", *([only] if only else [])])


@command()
def lint() -> None:
    """Check style, formatting, types, import layers and the Dockerfile. Needs Node.js."""
    checks = {
        "style": ["ruff", "check", "."],
        "formatting": ["ruff", "format", "--check", "."],
        "types": ["mypy"],
        "import layers": ["lint-imports"],
        "Dockerfile": ["npx", "--yes", _DOCKERFILE_LINTER, "lint", "Dockerfile"],
    }
    if failed := [subject for subject, words in checks.items() if status_of(words)]:
        raise FsrError(f"These checks failed: {', '.join(failed)}.")
