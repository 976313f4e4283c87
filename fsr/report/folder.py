"""The folder that results go to, and the guard that keeps other results in it safe."""

import json
import logging
import os
import shutil
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

from fsr.core.errors import FsrError
from fsr.core.phrases import shown_name
from fsr.core.storage import write_atomically
from fsr.report.tables import one_line

FORMAT_VERSION = 1

_PARTS = ("", "-details", "-hypotheses", "-tests", "-extras", "-confusions")
_KINDS = ("json", "csv", "md", "tex", "pdf", "png", "html")
_CHOICES = ("settings", "lexicon", "engine", "reading", "versions")


def prepare_folder(path: Path) -> None:
    """Make the folder that --out names, or say why nothing can be written there."""
    if path.exists() and not path.is_dir():
        raise FsrError(f"{path} is a file. Give --out a folder.")
    path.mkdir(parents=True, exist_ok=True)
    if not os.access(path, os.W_OK):
        raise FsrError(f"{path} cannot be written to. Give --out another folder.")


@dataclass(frozen=True)
class ResultsFolder:
    """Each result has a name. `name`.json says what its files were made from."""

    path: Path
    provenance: Mapping[str, Any]
    overwrite: bool = False
    figure_width: float | None = None
    """In inches. None leaves each figure at the width that suits it."""

    @property
    def corpus(self) -> str:
        """The corpus's name, as every table and figure shows it."""
        name: str = self.provenance["corpus"]["name"]
        return shown_name(one_line(name), self.provenance["corpus"]["synthetic"])

    @property
    def source_note(self) -> str:
        return f"Corpus: {self.corpus}. {self.provenance.get('remark', '')}".strip()

    def claim(self, names: Collection[str]) -> Self:
        """Fail now, before the slow work, if these results could not or must not be written.

        Those of other choices are copied aside, so that trying out settings loses nothing.
        """
        prepare_folder(self.path)
        for name in () if self.overwrite else names:
            self._protect(name)
        kept = {self._keep_aside(name) for name in names if not self.overwrite}
        for aside in sorted(filter(None, kept)):
            logging.getLogger(__name__).warning("note: The earlier results are kept in %s.", aside)
        return self

    def write_record(self, name: str, findings: Mapping[str, Any]) -> None:
        """Call this first, so that an interrupted run still recognises its own files."""
        record = {"format": FORMAT_VERSION, "result": name, **self.provenance, **findings}
        text = json.dumps(record, indent=2, ensure_ascii=False) + "\n"
        # A corpus may be called after a folder whose name is not Unicode. This escapes it for JSON.
        write_atomically(self.path / f"{name}.json", text.encode(errors="backslashreplace"))

    def record_of_same_run(self, name: str) -> dict[str, Any]:
        """The earlier record, if corpus, settings, engine and versions are all the same."""
        record = self._read_record(name)
        same = all(record.get(key) == value for key, value in self.provenance.items())
        return record if same else {}

    def _keep_aside(self, name: str) -> Path | None:
        record = self._read_record(name)
        theirs, ours = ([run.get(key) for key in _CHOICES] for run in (record, self.provenance))
        if not record or theirs == ours:
            return None
        run = json.dumps([record["corpus"], theirs], sort_keys=True)
        aside = self.path / "earlier" / sha256(run.encode()).hexdigest()[:8]
        aside.mkdir(parents=True, exist_ok=True)
        for file in self._files(name):
            shutil.copy2(file, aside)
        if (pictures := self.path / f"{name}-mistakes").is_dir():
            shutil.copytree(pictures, aside / pictures.name, dirs_exist_ok=True)
        return aside

    def _files(self, name: str) -> Iterator[Path]:
        paths = (self.path / f"{name}{part}.{kind}" for part in _PARTS for kind in _KINDS)
        return filter(Path.exists, paths)

    def _protect(self, name: str) -> None:
        existing = next(self._files(name), None)
        if existing is None:
            return
        record = self._read_record(name)
        ours, theirs = self.provenance["corpus"], record.get("corpus")
        if theirs is None:
            found = f"{existing} exists, and nothing says which corpus it came from."
        elif theirs["fingerprint"] == ours["fingerprint"]:
            return
        elif (
            theirs["synthetic"] and ours["synthetic"] and theirs["recordings"] < ours["recordings"]
        ):
            return  # The whole synthetic corpus may follow a quick try.
        elif "reading" in self.provenance.keys() - record.keys() and theirs == ours | {
            "fingerprint": theirs["fingerprint"]
        }:
            return  # Up to 0.2.0, fingerprints were made otherwise. Such results are kept aside.
        elif theirs["name"] == ours["name"]:
            found = f"{existing} holds results from other recordings named {theirs['name']!r}."
        else:
            found = f"{existing} holds results from another corpus, {theirs['name']!r}."
        raise FsrError(f"{found} Give --out another folder, or add --overwrite.")

    def _read_record(self, name: str) -> dict[str, Any]:
        try:
            record = json.loads((self.path / f"{name}.json").read_bytes())
        except (FileNotFoundError, ValueError):
            return {}
        is_ours = isinstance(record, dict) and record.get("format") == FORMAT_VERSION
        return record if is_ours and record.get("result") == name else {}
