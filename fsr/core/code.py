"""Digests of source code, so that nothing cached outlives the code that made it."""

import re
import sys
from functools import cache
from hashlib import sha256
from pathlib import Path

import fsr

_ROOT = Path(fsr.__file__).parents[1]
_IMPORT = re.compile(rb"^ *from (fsr[\w.]*) import ", re.MULTILINE)


@cache
def code_digest(*modules: str) -> str:
    """Of these modules, and of every part of fsr that they import, directly or not."""
    found: set[str] = set()
    waiting = set(modules)
    while waiting:
        found |= waiting
        waiting = {name for module in waiting for name in _read(module)[1]} - found
    return sha256(b"".join(_read(module)[0] for module in sorted(found))).hexdigest()[:16]


@cache
def _read(module: str) -> tuple[bytes, list[str]]:
    """The module's own digest, and what it imports."""
    if module.partition(".")[0] == "fsr":
        # A package stands for all its modules, since some are imported only by their names.
        path = _ROOT.joinpath(*module.split("."))
        files = [path.with_suffix(".py"), path / "__init__.py", *sorted(path.glob("[!_]*.py"))]
    else:
        files = [Path(getattr(sys.modules.get(module), "__file__", None) or "")]
    source = b"".join(file.read_bytes() for file in files if file.is_file())
    return sha256(source).digest(), [name.decode() for name in _IMPORT.findall(source)]
