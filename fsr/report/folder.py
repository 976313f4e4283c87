"""The folder that results go to, and the guard that keeps other results in it safe."""

import json
import logging
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

from fsr.core.errors import FsrError
from fsr.core.locks import reserved
from fsr.core.storage import recover, together, write_atomically
from fsr.evaluation.provenance import CHOICES, has_user_code, qualified
from fsr.report.origin import Origin
from fsr.report.style import FORMATS, Look, Picture

FORMAT_VERSION = 1
HYPOTHESES = "-hypotheses.csv"
MODELS, PICTURES = "-models", "-pictures"
DATA_FILES = (
    *(".json", HYPOTHESES, "-details.csv", "-tests.csv"),
    *("-confusions.csv", "-confusions-by-signer.csv"),
)
"""Each is the end of a name. A result's tables and figures can be drawn again from these."""

_CAPTION = "-caption.txt"
_FIGURE_FILES = (_CAPTION, "-figure.tex", *(f".{kind}" for kind in FORMATS))
_FILES = (
    *DATA_FILES,
    *(".csv", ".md", ".tex", "-tabular.tex", "-extras.tex", ".html"),
    *(f"{figure}{ending}" for figure in ("", "-confusions") for ending in _FIGURE_FILES),
)


@dataclass(frozen=True)
class ResultsFolder:
    """Each result has a name. `name`.json says what its files were made from."""

    path: Path
    provenance: Mapping[str, Any]
    look: Look = field(default_factory=Look)

    @property
    def origin(self) -> Origin:
        return Origin(self.provenance)

    def qualified(self, caveats: Sequence[str]) -> Self:
        """With what has come to light since it was claimed."""
        return replace(self, provenance=qualified(self.provenance, caveats))

    def picture(self, name: str, width: float, caption: str, caveats: Sequence[str]) -> Picture:
        return self.origin.picture(self.path / name, width, self.look, caption, caveats)

    def write_record(self, name: str, findings: Mapping[str, Any]) -> None:
        record = {"format": FORMAT_VERSION, "result": name, **self.provenance, **findings}
        text = json.dumps(record, indent=2, ensure_ascii=False) + "\n"
        # A corpus may be called after a folder whose name is not Unicode. This escapes it for JSON.
        write_atomically(self.path / f"{name}.json", text.encode(errors="backslashreplace"))


@dataclass(frozen=True)
class Draft:
    """The results that one run writes. They lie in `path` until they all go to `home`."""

    home: Path
    path: Path
    overwrite: bool
    look: Look
    locks: ExitStack
    names: list[str]

    def claim(
        self, names: Collection[str], provenance: Mapping[str, Any], patience: float = 0
    ) -> ResultsFolder:
        """Keep other runs from these results, after waiting up to `patience` seconds for them."""
        for name in sorted(names):
            self.locks.enter_context(reserved(self.home / name, patience))
        self.require_replaceable(names, provenance)
        self.names.extend(names)
        # A figure in a format that was asked for earlier would go on showing that run.
        kinds = {file.suffix[1:] for name in names for file in _files(self.home, name)}
        look = replace(self.look, formats=(*self.look.formats, *kinds.intersection(FORMATS)))
        return ResultsFolder(self.path, provenance, look)

    def require_replaceable(self, names: Collection[str], provenance: Mapping[str, Any]) -> None:
        for name in () if self.overwrite else names:
            if found := _foreign(self.home, name, provenance):
                raise FsrError(f"{found} Give --out another folder, or add --overwrite.")


@contextmanager
def drafting(home: Path, overwrite: bool = False, look: Look | None = None) -> Iterator[Draft]:
    """Claim results before the slow work, so that a task fails at once if it must not write them.

    Results of other choices are copied aside, so that trying out settings loses nothing.
    """
    prepare_folder(home)
    (look := look or Look()).keys()
    names: list[str] = []
    outdated = (file for name in names for file in _optional_files(home, name))
    with ExitStack() as locks, together(home, outdated) as path:
        yield Draft(home, path, overwrite, look, locks, names)
        kept = {_keep_aside(home, path, name) for name in names if not overwrite}
    for aside in sorted(filter(None, kept)):
        logging.getLogger(__name__).warning("note: The earlier results are kept in %s.", aside)


def prepare_folder(path: Path) -> None:
    """Make the folder that --out names, or say why nothing can be written there."""
    if path.exists() and not path.is_dir():
        raise FsrError(f"{path} is a file. Give --out a folder.")
    path.mkdir(parents=True, exist_ok=True)
    if not os.access(path, os.W_OK):
        raise FsrError(f"{path} cannot be written to. Give --out another folder.")


def read_record(folder: Path, name: str) -> dict[str, Any]:
    """Empty if there is none of fsr's."""
    recover(folder)
    try:
        record = json.loads((folder / f"{name}.json").read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    is_ours = isinstance(record, dict) and record.get("format") == FORMAT_VERSION
    return record if is_ours and record.get("result") == name else {}


def _files(folder: Path, name: str) -> list[Path]:
    files = [*(folder / f"{name}{ending}" for ending in _FILES), *folder.glob(f"{name}-mistakes/*")]
    return [file for file in (*files, *_numbered_files(folder, name)) if file.is_file()]


def _numbered_files(folder: Path, name: str) -> Iterator[Path]:
    yield from folder.glob(f"{name}{MODELS}/*/fold-*.fsr")
    yield from folder.glob(f"{name}{PICTURES}/[0-9][0-9]*-*")


def _optional_files(folder: Path, name: str) -> Iterator[Path]:
    """Those that the next run may not write. A picture without our caption is the user's own."""
    yield from (folder / f"{name}{ending}" for ending in (".json", "-tests.csv"))
    yield from _numbered_files(folder, name)
    for file in _files(folder, name):
        if (stem := str(file).removesuffix(_CAPTION)) != str(file):
            yield from (Path(stem + ending) for ending in _FIGURE_FILES)


def _keep_aside(home: Path, draft: Path, name: str) -> Path | None:
    theirs, ours = (_choices(folder, name) for folder in (home, draft))
    if theirs is None or theirs == ours:
        return None
    run = json.dumps([read_record(home, name)["corpus"], theirs], sort_keys=True)
    aside = Path("earlier", sha256(run.encode()).hexdigest()[:8])
    for file in _files(home, name):
        write_atomically(draft / aside / file.relative_to(home), file.read_bytes())
    return home / aside


def _choices(folder: Path, name: str) -> list[Any] | None:
    """Users' code can change in ways that no record shows, so its answers count as a choice."""
    if not (record := read_record(folder, name)):
        return None
    choices, answers = [record.get(key) for key in CHOICES], folder / f"{name}{HYPOTHESES}"
    if has_user_code(record) and answers.is_file():
        choices.append(sha256(answers.read_bytes()).hexdigest())
    return choices


def _foreign(folder: Path, name: str, provenance: Mapping[str, Any]) -> str | None:
    """Why the files of that name are not this run's to replace, if they are not."""
    if not (files := _files(folder, name)):
        return None
    record = read_record(folder, name)
    ours, theirs = provenance["corpus"], record.get("corpus")
    if theirs is None:
        return f"{files[0]} exists, and nothing says which corpus it came from."
    if theirs["fingerprint"] == ours["fingerprint"]:
        return None
    if theirs["synthetic"] and ours["synthetic"] and theirs["recordings"] < ours["recordings"]:
        return None  # The whole synthetic corpus may follow a quick try.
    is_alike = theirs == ours | {"fingerprint": theirs["fingerprint"]}
    if is_alike and "reading" in provenance.keys() - record.keys():
        return None  # Up to 0.2.0, fingerprints were made otherwise. Such results are kept aside.
    if theirs["name"] == ours["name"]:
        return f"{files[0]} holds results from other recordings named {theirs['name']!r}."
    return f"{files[0]} holds results from another corpus, {theirs['name']!r}."
