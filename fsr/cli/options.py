"""Options that several tasks share. The library is imported late, so that help comes at once."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING, Annotated, Literal

from annotated_types import Ge

from fsr.cli.hand_model import HandModelOption
from fsr.core.errors import FsrError
from fsr.core.locks import reserved

if TYPE_CHECKING:
    from fsr.core.workers import Workers
    from fsr.corpus.description import CorpusDescription
    from fsr.corpus.records import Corpus
    from fsr.experiments import Output
    from fsr.models.settings import Settings

SettingsFile = Annotated[Path | None, "TOML file with any parameter of a recipe."]


@dataclass(frozen=True, kw_only=True)
class CorpusOptions:
    corpus: Annotated[Path | None, "Corpus folder (default: the synthetic corpus)."] = None
    quick: Annotated[bool, "Use a small part of the synthetic corpus."] = False
    weights: HandModelOption

    def open(
        self, trained: "CorpusDescription | None" = None, workers: "WorkerOptions | None" = None
    ) -> "Corpus":
        if self.corpus is None:
            from fsr.synthetic import synthetic_corpus

            return synthetic_corpus(quick=self.quick)
        if self.quick:
            raise FsrError("--quick shortens the synthetic corpus only. Leave it or --corpus out.")
        from fsr.prepare.opening import open_corpus

        with (workers or WorkerOptions()).here() as pool:
            return open_corpus(self.corpus, trained, pool)


@dataclass(frozen=True, kw_only=True)
class WorkerOptions:
    jobs: Annotated[int | None, "Cores to use (default: all).", Ge(1)] = None
    scheduler: Annotated[str | None, "Address of a Dask scheduler to run the work on."] = None

    def open(self) -> "Workers":
        from fsr.core.workers import Workers

        return Workers(self.jobs, scheduler=self.scheduler, progress=True)

    def here(self) -> "Workers":
        """This machine's cores, whatever the scheduler."""
        return replace(self, scheduler=None).open()


@dataclass(frozen=True, kw_only=True)
class LookOptions:
    columns: Annotated[
        Literal["1", "2"] | None, "Make every figure 1 or 2 columns wide (default: as suits each)."
    ] = None
    style: Annotated[str | None, "A matplotlib style for the figures: its name, or its file."] = (
        None
    )
    format: Annotated[
        tuple[Literal["svg", "eps", "pdf", "png"], ...], "Also save figures in this format."
    ] = ()

    def open(self, out: Path = Path(), overwrite: bool = False) -> "Output":
        from fsr.experiments.output import Output

        columns = int(self.columns) if self.columns else None
        return Output(out, overwrite, columns, self.style, self.format)


@dataclass(frozen=True, kw_only=True)
class OutputOptions:
    out: Annotated[Path, "Folder for the results (default: results)."] = Path("results")
    overwrite: Annotated[bool, "Replace earlier results, also of other data, and keep no copy."] = (
        False
    )
    look: LookOptions

    def open(self) -> "Output":
        return self.look.open(self.out, self.overwrite)


@dataclass(frozen=True, kw_only=True)
class ModelOutput:
    out: Annotated[Path, "File to write the model to."]
    overwrite: Annotated[bool, "Replace the file if it exists."] = False

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Fail before training, also in a read-only folder, and keep other runs from the file."""
        if self.out.is_dir():
            raise FsrError(f"{self.out} is a folder. Give --out a file name, such as model.fsr.")
        with reserved(self.out):
            if self.out.exists() and not self.overwrite:
                raise FsrError(f"{self.out} exists. Choose another name, or add --overwrite.")
            yield


def show_inferred(description: "CorpusDescription", reasons: Mapping[str, str]) -> None:
    """What corpus.toml leaves out, and what was taken for it."""
    stated = description.stated()
    for key, why in reasons.items():
        is_one = key in stated and "differs" not in why
        value = f" = {shorten(json.dumps(stated[key]), 50)}" if is_one else ""
        if not why.startswith("assumed"):  # Opening has printed those.
            print(f"Inferred: {key}{value} ({why})")


def open_settings(path: Path | None) -> "Settings":
    from fsr.core.settings import read_settings
    from fsr.models.settings import Settings

    return read_settings(path, Settings)
