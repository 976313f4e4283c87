"""Turn a typed function into an invoke task that checks its options and reports errors briefly."""

import atexit
import dataclasses
import errno
import gc
import inspect
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from inspect import Parameter
from io import TextIOWrapper
from pathlib import Path
from typing import Any

from invoke import Context, Exit, Task

from fsr.cli.help import TypedTask, flag_of, is_listed, is_positional, is_repeated, print_help
from fsr.core.cache import cache_folder
from fsr.core.errors import FsrError
from fsr.core.storage import writing

_INTERRUPTED, _BROKEN_PIPE = 130, 141
_ADVICE = dict.fromkeys((errno.ENOSPC, errno.EDQUOT), " Make room there, or choose another place.")
_ADVICE[errno.EROFS] = " Choose a place that can be written."


def command(*aliases: str) -> Callable[[Callable[..., None]], Task]:
    """Make a task of a function whose parameters are `Annotated[type, "help text", ...]`.

    Parameters before `*` are positional, the others are options, and those without a default are
    required. A tuple is an option that may be repeated, and a list one whose values commas
    separate. A parameter whose type is a dataclass stands for all of that class's fields.
    """

    def decorate(function: Callable[..., None]) -> Task:
        options = list(_options(function))

        def body(_: Context, **typed: Any) -> None:
            # invoke takes a flag in the place of a positional argument as that argument's value.
            if any(is_positional(o) and typed.get(o.name) in ("--help", "-h") for o in options):
                print_help(Path(sys.argv[0]).stem, task)
            else:
                _run(function, typed)

        body.__name__, body.__doc__ = function.__name__, function.__doc__
        body.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
            [Parameter("context", Parameter.POSITIONAL_ONLY), *map(_as_text, options)]
        )
        task = TypedTask(
            body,
            aliases=aliases,
            positional=[option.name for option in options if is_positional(option)],
            help={option.name: option.annotation.__metadata__[0] for option in options},
            iterable=[option.name for option in options if is_repeated(option)],
            auto_shortflags=False,
        )
        task.options = options
        return task

    return decorate


@contextmanager
def handle_os_errors() -> Iterator[None]:
    """End as other programs do when their output goes to one that stops reading, like `head`.

    Any other failure to read or write ends in one line that names the place.
    """
    try:
        try:
            yield
        finally:
            _flush_output()
    except BrokenPipeError:
        sys.exit(_BROKEN_PIPE)
    except OSError as error:
        # A failed copy names its source first, though it is the target that is full.
        paths = " to ".join(str(path) for path in (error.filename, error.filename2) if path)
        where = f"{paths}: " if paths else ""
        advice = _ADVICE.get(error.errno or 0, "")
        print(f"error: {where}{error.strerror or error}.{advice}", file=sys.stderr)
        sys.exit(1)


def _flush_output() -> None:
    try:
        with writing("standard output"):
            print(end="", flush=True)  # Unlike sys.stdout.flush, this bears a closed output.
    except OSError:
        # Python would try the rest again as it ends, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def _options(function: Callable[..., Any]) -> Iterator[Parameter]:
    for parameter in inspect.signature(function).parameters.values():
        if _is_group(parameter):
            yield from _options(parameter.annotation)
        else:
            yield parameter


def _is_group(parameter: Parameter) -> bool:
    return isinstance(parameter.annotation, type) and dataclasses.is_dataclass(parameter.annotation)


def _as_text(option: Parameter) -> Parameter:
    """invoke converts by the default's type and shows a traceback on failure, so hand it text."""
    default = option.default if isinstance(option.default, bool) else None
    return Parameter(option.name, Parameter.KEYWORD_ONLY, default=default)


def _prepare_process() -> None:
    # --jobs decides how many cores are used; BLAS threads on top of it would only compete.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Searching numba's and matplotlib's objects for cycles would take a tenth of a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    logging.getLogger("fsr").addHandler(logging.lastResort)  # type: ignore[arg-type]
    # Without a home to write in, matplotlib would complain and list all fonts again in each run.
    if not os.access(os.path.expanduser("~"), os.W_OK):  # noqa: PTH111
        os.environ.setdefault("MPLCONFIGDIR", str(cache_folder() / "matplotlib"))
    # Redirected output on Windows has no Ł, and that must not stop a task.
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def _run(function: Callable[..., None], typed: dict[str, Any]) -> None:
    _prepare_process()
    try:
        with handle_os_errors():
            function(**_arguments(function, typed))
    except FsrError as error:
        raise Exit(f"error: {error}") from error
    except KeyboardInterrupt as error:
        raise Exit("Interrupted.", _INTERRUPTED) from error
    except Exception as error:
        jit = sys.modules.get("fsr.core.jit")  # Importing it could fail, and hide this error.
        if jit and (folder := jit.damaged_folder(error)):
            raise Exit(
                f"error: numba cannot load the compiled code in {folder} ({error!r:.80}). Delete "
                "that folder, and fsr will compile the code again."
            ) from error
        raise


def _arguments(function: Callable[..., Any], typed: dict[str, Any]) -> dict[str, Any]:
    return {
        name: parameter.annotation(**_arguments(parameter.annotation, typed))
        if _is_group(parameter)
        else _convert(parameter, typed.get(name))
        for name, parameter in inspect.signature(function).parameters.items()
    }


def _convert(option: Parameter, typed: str | list[str] | bool | None) -> Any:
    flag = flag_of(option)
    if typed is None or typed == []:
        if option.default is Parameter.empty:
            raise FsrError(f"{flag} is required. {option.annotation.__metadata__[0]}")
        return option.default
    if isinstance(typed, bool):
        return typed
    if not all(text.strip() for text in ([typed] if isinstance(typed, str) else typed)):
        raise FsrError(f"{flag} is empty. Give it a value, or leave it out.")
    from pydantic import TypeAdapter, ValidationError

    given = str(typed).replace(",", " ").split() if is_listed(option) else typed
    try:
        value = TypeAdapter(option.annotation).validate_python(given)
    except ValidationError as error:
        first = error.errors()[0]
        raise FsrError(f"{flag} is {first['input']!r}. {first['msg']}.") from error
    return value.expanduser() if isinstance(value, Path) else value
