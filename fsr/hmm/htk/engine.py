"""The engine that runs HTK's tools, and its decoding by HParse and HVite."""

import re
from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import Self

from fsr.core.arrays import Floats
from fsr.core.phrases import some_of
from fsr.core.workers import Workers
from fsr.hmm.engine import Hypothesis, Segment
from fsr.hmm.grammar import Grammar
from fsr.hmm.htk.export import HPARSE, decoding_files, hvite_command
from fsr.hmm.htk.names import letters_of
from fsr.hmm.htk.scoring import scoring_files
from fsr.hmm.htk.template_files import Templates, read_templates
from fsr.hmm.htk.tools import EMBEDDED_TOOLS, HtkError, Tools, Workspace, find_tools, workspace
from fsr.hmm.htk.training import HtkTrainer
from fsr.hmm.models import ModelSet
from fsr.io.htk.labels import Label, read_labels
from fsr.io.htk.models import Hmm
from fsr.io.htk.parameters import TICKS_PER_SECOND
from fsr.text.letters import Letters

_TICKS_A_FRAME = round(TICKS_PER_SECOND / 30)
_SEQUENCES_A_BATCH = 500


class HtkEngine:
    """With `keep`, every step's files and command lines stay in that folder."""

    name = "htk"

    def __init__(self, keep: Path | str | None = None, templates: Templates | None = None) -> None:
        self.templates = templates or read_templates()
        self._tools = find_tools()
        self._keep = Path(keep).absolute() if keep else None
        self._references: Sequence[tuple[str, Letters]] = ()
        with workspace(self._tools, None, "version") as space:
            version = re.search(r"^HVite\s+(\S+)", space.run("HVite -V"), re.MULTILINE)
        self.version = version[1] if version else "unknown"

    def require_trainable(self, prototype: Hmm, origin: Path, is_embedded: bool) -> None:
        if is_embedded and not self._tools.keys() >= set(EMBEDDED_TOOLS):
            self._tools |= find_tools(EMBEDDED_TOOLS)

    def with_references(self, references: Sequence[tuple[str, Letters]]) -> Self:
        engine = copy(self)
        engine._references = references
        return engine

    def trainer(self, title: str) -> HtkTrainer:
        return HtkTrainer(self._tools, self._new_folder(f"train-{title}"))

    def decode(
        self, models: ModelSet, grammar: Grammar, sequences: Sequence[Floats], workers: Workers
    ) -> list[Hypothesis]:
        files, keep = decoding_files(models, grammar, self.templates), self._new_folder("decode")
        decoding = _Decoding(self._tools, keep, files, hvite_command(models), models.units)
        present = [(number, frames) for number, frames in enumerate(sequences) if len(frames)]
        batches = list(enumerate(map(dict, workers.batches(present, _SEQUENCES_A_BATCH)), start=1))
        found: dict[int, Hypothesis] = {}
        try:
            for some in workers.stream(decoding.run, batches, "Running HVite"):
                found |= some
        except HtkError as error:
            if edited := list(map(str, self.templates.edited_grammars)):
                raise HtkError(f"{error} Check your edit of {some_of(edited)}.") from error
            raise
        hypotheses = [found.get(number, Hypothesis()) for number in range(len(sequences))]
        if keep and self._references:
            letters = [hypothesis.letters for hypothesis in hypotheses]
            for name, text in scoring_files(self._references, letters).items():
                Workspace(keep, self._tools, kept=True).write(name, text)
        return hypotheses

    def _new_folder(self, title: str) -> Path | None:
        """A kept folder that no earlier or concurrent step has used."""
        if self._keep is None:
            return None
        self._keep.mkdir(parents=True, exist_ok=True)
        for number in count(1):
            with suppress(FileExistsError):
                (folder := self._keep / f"{title}-{number}").mkdir()
                break
        return folder


@dataclass(frozen=True)
class _Decoding:
    tools: Tools
    keep: Path | None
    files: dict[str, bytes]
    command: str
    units: Sequence[Letters]

    def run(self, batch: tuple[int, dict[int, Floats]]) -> dict[int, Hypothesis]:
        number, sequences = batch
        with workspace(self.tools, self.keep, f"batch-{number}") as space:
            for name, content in self.files.items():
                space.write(name, content)
            names = space.write_sequences("test.scp", sequences)
            if "grammar" in self.files:
                space.make(HPARSE, "network.slf", lambda *_: None)
            results = space.make(self.command, "result.mlf", partial(_read_results, names))
        pairs = zip(sequences, results, strict=True)
        return {own: hypothesis_of(labels, self.units) for own, labels in pairs if labels}


def _read_results(names: Sequence[str], path: Path, printed: str) -> list[list[Label]]:
    """HVite leaves out a sequence that no path fits. Any other that is missing is a KeyError."""
    unfit = re.findall(r"^File: data/(\w+)\.htk\s+No tokens survived", printed, re.MULTILINE)
    results: dict[str, list[Label]] = {name: [] for name in unfit} | read_labels(path)
    return [results[name] for name in names]


def hypothesis_of(labels: Sequence[Label], units: Sequence[Letters] = ()) -> Hypothesis:
    """The path in HVite's model-level labels. `units` are needed only if their names are long."""
    segments = (
        Segment(
            letters_of(name, units) or (),
            round(start / _TICKS_A_FRAME),
            round(end / _TICKS_A_FRAME),
        )
        for start, end, name, _ in labels
    )
    return Hypothesis(tuple(segments), sum(label.score for label in labels))
