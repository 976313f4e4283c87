"""Tell a damaged file from a fault of fsr or of its install."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from traceback import extract_tb

from fsr.core.errors import FsrError

_OURS = Path(__file__).parents[1]
_FROM_CODE = (
    AssertionError,
    AttributeError,
    MemoryError,
    NameError,
    SystemError,
    TypeError,
    Warning,
)


@contextmanager
def reading(file: str) -> Iterator[None]:
    """Turn a failure to read into a message that names the file."""
    try:
        yield
    except FsrError:
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise FsrError(
            f"{error.filename or file} cannot be opened: {error.strerror}. "
            "Check its link and permissions."
        ) from error
    except Exception as error:  # Each library fails on a damaged file in ways of its own.
        require_damage(file, error)
        raise FsrError(
            f"{file} is damaged, or is not a {Path(file).suffix} file ({reason_of(error)}). "
            "Copy or export it again."
        ) from error


def require_damage(file: Path | str, error: Exception) -> None:
    """Return only if the file is to blame for this error. fsr's readers say so by ValueError."""
    frames = extract_tb(error.__traceback__)
    if isinstance(error, ImportError) or any(frame.name == "<module>" for frame in frames):
        raise error  # Only its own traceback shows what is wrong with the install.
    place = Path(frames[-1].filename)
    is_our_slip = isinstance(error, LookupError | ArithmeticError) and place.is_relative_to(_OURS)
    if is_our_slip or isinstance(error, _FROM_CODE):
        raise FsrError(
            f"fsr failed while it read {file} ({type(error).__name__}: {reason_of(error)}, in "
            f"{place.name}, line {frames[-1].lineno}). If other programs open the file, the fault "
            "lies in fsr or its install: please report it."
        ) from error


def reason_of(error: Exception) -> str:
    """A library's message, in one short line."""
    reason = str(error).partition("; use `")[0]  # NumPy's advice is for programmers.
    return " ".join(reason.split())[:160].rstrip(".") or type(error).__name__
