"""Digests of fsr's own code, so that nothing cached outlives the code that made it."""

import ast
import re
import sys
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from pathlib import Path

from fsr.core.cache import remember
from fsr.core.locks import PARSING

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(rb"^ *from (fsr[\w.]*) import ", re.MULTILINE)
# These store, refuse and hand out work, and change no number.
_PLUMBING = re.compile(
    r"fsr\.core\.(cache|code|errors|extras|limits|locks|notes|phrases|storage|workers)\b"
)


@cache
def source_digest(*modules: str) -> str:
    """Of the text of these modules, and of every part of fsr that they import, directly or not."""
    return _digest(_sources(modules))


@cache
def code_digest(*modules: str) -> str:
    """As `source_digest`, but blind to layout, comments, docstrings and the wording of errors."""

    def parse_all() -> bytes:
        return _digest(map(_without_wording, _sources(modules))).encode()

    return remember("code", f"{sys.version} {source_digest(*modules)}", parse_all).decode()


def _digest(sources: Iterable[bytes]) -> str:
    return sha256(b"\0".join(sources)).hexdigest()[:16]


def _sources(modules: Iterable[str]) -> list[bytes]:
    found: set[str] = set()
    waiting = set(modules)
    while waiting:
        found |= waiting
        waiting = {name for module in waiting for name in _imports(module)} - found
    return [source for module in sorted(found) for source in _read(module)]


@cache
def _imports(module: str) -> list[str]:
    names = (name.decode() for source in _read(module) for name in _IMPORT.findall(source))
    return [name for name in names if not _PLUMBING.match(name)]


@cache
def _read(module: str) -> list[bytes]:
    if module.partition(".")[0] == "fsr":
        # A package stands for all its modules, since some are imported only by their names.
        path = _ROOT.joinpath(*module.split("."))
        files = [path.with_suffix(".py"), path / "__init__.py", *sorted(path.glob("[!_]*.py"))]
    else:
        files = [Path(getattr(sys.modules.get(module), "__file__", None) or "")]
    return [file.read_bytes() for file in files if file.suffix == ".py" and file.is_file()]


@cache
def _without_wording(source: bytes) -> bytes:
    with PARSING:
        tree = ast.parse(source)
    return ast.dump(_WordingRemover().visit(tree)).encode()


class _WordingRemover(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else node

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        if isinstance(call := node.exc, ast.Call):
            call.args = [a for a in call.args if not isinstance(a, ast.Constant | ast.JoinedStr)]
        return node
