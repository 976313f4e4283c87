"""Find HTK's programs, run them in a working folder, and explain their errors."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.io.htk.parameters import encode_parameters

TOOLS = ("HCompV", "HInit", "HRest", "HParse", "HVite")
Tools = dict[str, str]

_CAUSES = {
    2121: "there are too few training recordings",
    2122: "a training recording has fewer frames than the model has states",
    2126: "no path through the model fits a training recording",
    2127: "no path visits one of the model's states",
    2221: "there are too few training recordings",
    2222: "no frame occupies one of the model's states",
    2226: "no path through the model fits any training recording",
    3130: "the grammar uses a variable that it has not defined",
    3150: "the grammar has a syntax error",
    3231: "the features do not have the size that the models expect",
    5005: "it ran out of memory",
    5010: "it cannot open one of its files",
    5011: "it cannot write a file; the disk may be full",
    5105: "it ran out of memory",
    6350: "a parameter file is damaged",
    7031: "a row of a transition matrix does not sum to 1",
    7032: "the models disagree about the kind or size of the features",
    7050: "a model file is malformed",
    8050: "the dictionary is malformed",
    8220: "the network uses a word that the dictionary lacks",
    8231: "the dictionary uses a model that was not trained",
    8250: "the network file is malformed",
}


class HtkError(FsrError):
    """A tool stopped. `code` is HTK's error number, or None if it gave none."""

    def __init__(self, message: str, code: int | None = None) -> None:
        super().__init__(message)
        self.code = code


def find_tools() -> Tools:
    """The path of each tool, from the folder `FSR_HTK_BIN` or else from `PATH`."""
    folder = os.path.expanduser(os.environ.get("FSR_HTK_BIN", "")) or None  # noqa: PTH111
    found = {tool: shutil.which(tool, path=folder) for tool in TOOLS}
    if missing := [tool for tool, path in found.items() if path is None]:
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

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text, encoding="ascii")

    def write_sequences(self, script: str, sequences: Sequence[Floats]) -> list[str]:
        """Write parameter files and the script that lists them. Return their bare names."""
        names = [f"r{number}" for number in range(len(sequences))]
        (self.folder / "data").mkdir(exist_ok=True)
        for name, frames in zip(names, sequences, strict=True):
            (self.folder / "data" / f"{name}.htk").write_bytes(encode_parameters(frames))
        self.write(script, "".join(f"data/{name}.htk\n" for name in names))
        return names

    def run(self, command: str) -> str:
        """Run a tool's command line, log it to `commands.sh`, and return what it printed."""
        tool, *arguments = command.split()
        with (self.folder / "commands.sh").open("a", encoding="utf-8") as log:
            print(command, file=log)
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
        if finished.returncode:
            raise self._explain(tool, finished.returncode, finished.stdout)
        return finished.stdout

    def _explain(self, tool: str, status: int, output: str) -> HtkError:
        advice = (
            f"Rerun it by hand from {self.folder / 'commands.sh'}."
            if self.kept
            else "Add --keep-htk FOLDER to keep its files and command lines."
        )
        # The first error is the cause; later ones are its callers giving up.
        if reported := re.search(r"ERROR \[\+?(\d+)\]\s*(.*)", output):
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
        (keep / name).mkdir(exist_ok=True)
        yield Workspace(keep / name, tools, kept=True)
    else:
        with TemporaryDirectory(prefix="fsr-htk-") as folder:
            yield Workspace(Path(folder), tools, kept=False)
