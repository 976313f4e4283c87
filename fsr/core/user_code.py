"""Users' own functions and classes. They run only if a command or a Python call names them.

Nobody can know all that such code depends on. So each run reads it anew, with the user's modules
that it imports, and nothing that it makes is kept for the next run.
"""

import pickle
import sys
import sysconfig
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import sha256
from importlib import import_module, invalidate_caches
from importlib.machinery import PathFinder
from importlib.util import find_spec
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any, Self
from uuid import uuid4

from fsr.core.errors import FsrError

_OURS = Path(__file__).parents[1]
_IMPORTING = threading.RLock()
_imported_by_users: set[str] = set()


class UserCodeError(FsrError):
    """The message holds the user's own traceback."""


@dataclass(frozen=True)
class UserCode:
    """It is hashable, and reaches another process or machine with its source."""

    name: str
    source: bytes = field(repr=False)
    """Its file, or the pickle of an object. Empty for an object that cannot be pickled."""
    place: str = ""
    """The file or module that it is in. Empty for an object that was given as it is."""
    folder: str = ""
    """Where the modules that it imports may lie."""
    given: Any = field(default=None, compare=False, repr=False)
    run: str = field(default_factory=lambda: uuid4().hex)
    """Tells this reading of it from earlier ones, also in a worker that outlives a run."""

    @classmethod
    def open(cls, given: object) -> Self:
        """From `FILE.py:NAME`, `MODULE:NAME`, or the function, class or object itself."""
        if not isinstance(given, str | Path):
            inner = getattr(given, "func", given)
            name = getattr(inner, "__name__", type(inner).__name__).strip("<>")
            return cls(name, _pickled(given), given=given)
        place, _, name = str(given).rpartition(":")
        if not (place and all(part.isidentifier() for part in name.split("."))):
            raise FsrError(f"{given} names no code. Write FILE.py:NAME or MODULE:NAME.")
        if _is_module(place):
            code = cls(name, _module_source(place, name), place, str(Path.cwd()))
        elif (file := Path(place).expanduser().absolute()).is_file():
            code = cls(name, file.read_bytes(), str(file), str(file.parent))
        else:
            raise FsrError(f"There is no file {place}. Give the one that defines {name}.")
        code.load()
        return code

    @property
    def digest(self) -> str:
        """Of its own source, for the record of a result."""
        return sha256(self.source).hexdigest()[:16]

    @property
    def is_portable(self) -> bool:
        return bool(self.source or self.place)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"given": None}  # Another process makes it from `source`.

    def load(self) -> Any:
        if self.given is not None:
            return self.given
        with _IMPORTING:
            return _load(self)

    @contextmanager
    def running(self, when: str, advice: str = "") -> Iterator[None]:
        """An error in this block is shown with its traceback, less fsr's own frames."""
        known = len(sys.modules)
        try:
            yield
        except Exception as error:
            report = traceback.TracebackException.from_exception(error)
            report.stack[:] = [frame for frame in report.stack if _is_theirs(frame.filename)]
            shown = "".join(report.format()) + advice
            raise UserCodeError(f"{self.name} failed {when}.\n{shown}".rstrip()) from error
        finally:
            if len(sys.modules) > known:
                _imported_by_users.update(list(sys.modules)[known:])


def names_code(recipe: object) -> bool:
    """Whether it is a user's, and not the name of a built-in one."""
    return not isinstance(recipe, str | Path) or any(sign in str(recipe) for sign in (":", ".py"))


def _is_theirs(file: str) -> bool:
    return not (file.startswith("<frozen") or Path(file).is_relative_to(_OURS))


def _is_module(place: str) -> bool:
    return all(part.isidentifier() for part in place.split(".")) and not place.endswith(".py")


def _pickled(given: object) -> bytes:
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(given))
    except (pickle.PicklingError, TypeError, ValueError):
        return b""


def _module_source(module: str, name: str) -> bytes:
    """Of the module or, for one in a package, of that package's `__init__.py`."""
    invalidate_caches()
    package = module.partition(".")[0]
    if not (spec := PathFinder.find_spec(package, [str(Path.cwd())]) or find_spec(package)):
        raise FsrError(f"There is no module {module}. Install it, or write FILE.py:{name}.")
    return Path(spec.origin).read_bytes() if spec.has_location and spec.origin else b""


@lru_cache(maxsize=64)
def _load(code: UserCode) -> Any:
    with _reading_anew(code.folder), code.running("as it was imported"):
        if not code.place:
            return pickle.loads(code.source)
        if _is_module(code.place):
            module = import_module(code.place)
        else:
            # Its name is its own, since the file may be called after a library.
            module = ModuleType(f"{Path(code.place).stem.replace('.', '_')}_{code.run}")
            sys.modules[module.__name__] = module
            vars(module)["__file__"] = code.place
            exec(compile(code.source, code.place, "exec", dont_inherit=True), vars(module))
    try:
        return attrgetter(code.name)(module)
    except AttributeError as error:
        raise FsrError(f"{code.place} defines no {code.name}. Check the name.") from error


@contextmanager
def _reading_anew(folder: str) -> Iterator[None]:
    """The user's modules may have been edited, or be the namesakes of another system's."""
    hidden = {name: sys.modules.pop(name) for name in _users_modules()}
    invalidate_caches()
    sys.path.insert(0, folder)
    # Python would take its compiled copy for a file that is edited within the same second.
    was_set, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = was_set
        sys.path.remove(folder)
        if folder and folder not in sys.path:
            sys.path.append(folder)  # For what it imports later.
        for name in hidden.keys() - _imported_by_users:
            sys.modules.setdefault(name, hidden[name])


def _users_modules() -> list[str]:
    """Those in packages of plain Python that are not fsr, Python's own or installed."""
    theirs, others = set[str](), {"fsr", "__main__", "__mp_main__"}
    standard = sysconfig.get_path("stdlib")
    for name, module in list(sys.modules.items()):
        own = getattr(module, "__dict__", {})
        # A module without a spec is a named file itself, which `_load` made.
        if own.get("__spec__") and isinstance(file := own.get("__file__"), str):
            is_library = "site-packages" in file or "dist-packages" in file
            is_theirs = file.endswith(".py") and not (is_library or file.startswith(standard))
            (theirs if is_theirs else others).add(name.partition(".")[0])
    packages = theirs - others
    return [name for name in list(sys.modules) if name.partition(".")[0] in packages]
