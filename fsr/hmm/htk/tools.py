"""Find HTK's programs, run them in a working folder, and explain their errors."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.core.storage import writing
from fsr.hmm.htk.export import require_readable_width
from fsr.hmm.htk.scripts import chosen_folder, script_opening
from fsr.io.htk.parameters import encode_parameters

TOOLS = ("HCompV", "HInit", "HRest", "HParse", "HVite")
EMBEDDED_TOOLS = ("HHEd", "HERest")
"""Only mixtures, embedded passes and letter models need these."""
Tools = dict[str, str]
Output = TypeVar("Output")

_ERROR = re.compile(r"ERROR \[\+?(\d+)\]\s*(.*)")
_CANNOT_WRITE = "the disk may be full, or the folder read-only"
_CAUSES = {
    2121: "there are too few training recordings",
    2122: "a training recording has fewer frames than the model has states",
    2126: "no path through the model fits a training recording",
    2127: "no path visits one of the model's states",
    2221: "there are too few training recordings",
    2222: "no frame occupies one of the model's states",
    2226: "no path through the model fits any training recording",
    3111: f"it cannot write the network; {_CANNOT_WRITE}",
    3130: "the grammar uses a variable that it has not defined",
    3150: "the grammar has a syntax error",
    3231: "the features do not have the size that the models expect",
    5010: "it cannot open or finish writing one of its files",
    5105: "it ran out of memory",
    6310: "it cannot open a parameter file",
    6313: "it cannot read a parameter file, whose header is damaged or beyond its limits",
    6350: "a parameter file is damaged",
    6511: f"it cannot write its results; {_CANNOT_WRITE}",
    7011: f"it cannot write a model; {_CANNOT_WRITE}",
    7031: "a row of a transition matrix does not sum to 1",
    7032: "the models disagree about the kind or size of the features",
    7050: "a model file is malformed",
    8050: "the dictionary is malformed",
    8231: "the dictionary uses a model that was not trained",
    8250: "the network file is malformed",
    8251: "the network uses a word that the dictionary lacks",
}


class HtkError(FsrError):
    """A tool stopped. `code` is HTK's error number, or None if it gave none."""

    def __init__(self, message: str, code: int | None = None) -> None:
        super().__init__(message)
        self.code = code


def find_tools(needed: tuple[str, ...] = TOOLS) -> Tools:
    """The path of each tool, from the folder `FSR_HTK_BIN` or else from `PATH`."""
    folder = chosen_folder()
    found = {tool: shutil.which(tool, path=folder) for tool in TOOLS + EMBEDDED_TOOLS}
    if missing := [tool for tool in needed if found[tool] is None]:
        place = f"in {folder} (FSR_HTK_BIN)" if folder else "on PATH"
        raise FsrError(
            f"HTK was not found: there is no {', '.join(missing)} {place}. Set FSR_HTK_BIN to the "
            "folder with HTK 3.4.1's programs, or use --engine builtin, which needs none."
        )
    return {tool: str(Path(path).absolute()) for tool, path in found.items() if path}


@dataclass(frozen=True)
class Workspace:
    """A folder to run tools in. They see only short relative paths, since long ones crash them."""

    folder: Path
    tools: Tools
    kept: bool

    def write(self, name: str, content: str | bytes, mode: str = "wb") -> None:
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        with writing(path), path.open(mode) as file:
            file.write(os.fsencode(content))

    def write_sequences(self, script: str, sequences: Mapping[int, Floats]) -> list[str]:
        """Write numbered parameter files and the script that lists them. Return the bare names."""
        names = [f"r{number}" for number in sequences]
        for name, frames in zip(names, sequences.values(), strict=True):
            require_readable_width(frames.shape[1])
            self.write(f"data/{name}.htk", encode_parameters(frames))
        self.write(script, "".join(f"data/{name}.htk\n" for name in names))
        return names

    def make(self, command: str, name: str, read: Callable[[Path, str], Output]) -> Output:
        """Run a tool for the file `name`. `read` gets that file, and what the tool printed."""
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.unlink(missing_ok=True)
        printed = self.run(command)
        # HTK does not check its writes, so a tool that could not write still reports success.
        failure = "did not write"
        if path.is_file() and path.stat().st_size:
            with suppress(FsrError, KeyError):
                return read(path, printed)
            failure = "wrote only part of"
        tool = command.split()[0]
        raise HtkError(
            f"{tool} reported no error, but {failure} {path}. Check that the disk has room, and "
            f"that {self.tools[tool]} is HTK 3.4.1's {tool}. {self._advice}"
        )

    def run(self, command: str) -> str:
        """Run a tool's command line, log it to `commands.sh`, and return what it printed."""
        tool, *arguments = command.split()
        opening = "" if (self.folder / "commands.sh").exists() else script_opening()
        self.write("commands.sh", f"{opening}{command}\n", "ab")
        # A user's own HCONFIG would change how our files are read.
        environment = {name: value for name, value in os.environ.items() if name != "HCONFIG"}
        try:
            finished = subprocess.run(
                [self.tools[tool], *arguments],
                cwd=self.folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="latin-1",
            )
        except OSError as error:
            raise HtkError(
                f"{self.tools[tool]} cannot be started ({error.strerror}). A 32-bit HTK needs the "
                "32-bit C library (libc6-i386 on Debian), and any HTK must suit this processor."
            ) from error
        if finished.returncode or _ERROR.search(finished.stdout):
            raise self._explain(tool, finished.returncode, finished.stdout)
        return finished.stdout

    @property
    def _advice(self) -> str:
        if self.kept:
            return f"Rerun it by hand from {self.folder / 'commands.sh'}."
        return "Add --keep-htk FOLDER to keep its files and command lines."

    def _explain(self, tool: str, status: int, output: str) -> HtkError:
        advice = self._advice if self.kept else f"It ran in {self.folder}. {self._advice}"
        # The first error is the cause; later ones are its callers giving up.
        if reported := _ERROR.search(output):
            code, words = int(reported[1]), reported[2].strip()
            cause = f" because {_CAUSES[code]}" if code in _CAUSES else ""
            return HtkError(f"{tool} stopped{cause} (HTK error {code}: {words}). {advice}", code)
        how = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
        last_line = "".join(f" ({line.strip()})" for line in output.strip().splitlines()[-1:])
        return HtkError(f"{tool} {how}{last_line}. {advice}")


@contextmanager
def workspace(tools: Tools, keep: Path | None, name: str) -> Iterator[Workspace]:
    """The folder `name` under `keep`, or a temporary one if nothing is kept."""
    if keep:
        (keep / name).mkdir(parents=True, exist_ok=True)
        yield Workspace(keep / name, tools, kept=True)
    else:
        with TemporaryDirectory(prefix="fsr-htk-") as folder:
            yield Workspace(Path(folder), tools, kept=False)
