"""Training by HCompV, HInit, HRest, HHEd and HERest."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partialmethod
from pathlib import Path

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.workers import Workers
from fsr.hmm.engine import LEAST_WEIGHT, Models, Stage, TakesOf, Utterance
from fsr.hmm.htk.export import model_files
from fsr.hmm.htk.names import htk_name
from fsr.hmm.htk.tools import HtkError, Tools, Workspace, workspace
from fsr.hmm.models import ModelSet, flat_model, linear_transitions
from fsr.io.htk.label_writer import format_labels
from fsr.io.htk.models import Hmm, format_floor, format_models, read_floor, read_models
from fsr.text.letters import Letters

# Errors that mean the data cannot fill the model, for which the recipe has a fallback.
_UNTRAINABLE = {2126, 2127, 2222, 2226}
_SKIPPED = re.compile(r"WARNING \[-7324\].*?data/r(\d+)\.htk")


def herest_command(models: str, out: str) -> str:
    """One pass from the file `models` into the folder `out`."""
    options = f"-m 1 -w {LEAST_WEIGHT / 1e-5:g} -I train.mlf -S train.scp"
    return f"HERest {options} -H vFloors -H {models} -M {out} models.list"


@dataclass(frozen=True)
class HtkTrainer:
    tools: Tools
    keep: Path | None

    def variance_floor(self, sequences: Iterable[Floats], fraction: float) -> Floats:
        sequences = list(sequences)
        if fraction == 0:  # HCompV then writes no floor.
            return np.zeros(sequences[0].shape[1], np.float32)
        with workspace(self.tools, self.keep, "floor") as space:
            _prepare_hcompv(space, sequences)
            command = f"HCompV -f {fraction} -S train.scp -M hcompv proto"
            return space.make(command, "hcompv/vFloors", lambda path, _: read_floor(path))

    def flat_start(self, sequences: Iterable[Floats], floor: Floats) -> tuple[Floats, Floats]:
        with workspace(self.tools, self.keep, "flat-start") as space:
            _prepare_hcompv(space, list(sequences))
            command = f"HCompV -m -v {floor.min():e} -S train.scp -M hcompv proto"
            model = space.make(command, "hcompv/proto", lambda path, _: read_models(path)["proto"])
        return model.means[0], np.maximum(model.variances[0], floor)

    def _train(
        self, tool: str, unit: Letters, start: Hmm, sequences: Sequence[Floats], floor: Floats
    ) -> Hmm | None:
        name, before, after = htk_name(unit), f"{tool}-in", f"{tool}-out"
        with workspace(self.tools, self.keep, name) as space:
            space.write(f"{before}/{name}", format_models({name: start}))
            space.write("vFloors", format_floor(floor))
            space.write_sequences("train.scp", dict(enumerate(sequences)))
            command = f"{tool} -m 1 -H vFloors -S train.scp -M {after} {before}/{name}"
            try:
                return space.make(command, f"{after}/{name}", lambda p, _: read_models(p)[name])
            except HtkError as error:
                if error.code in _UNTRAINABLE:
                    return None
                raise

    def _train_each(
        self, tool: str, starts: Models, takes: TakesOf, floor: Floats
    ) -> dict[Letters, Hmm]:
        return {
            unit: model
            for unit, start in starts.items()
            if (model := self._train(tool, unit, start, takes[unit], floor))
        }

    initialise = partialmethod(_train_each, "HInit")
    reestimate = partialmethod(_train_each, "HRest")

    def embed(
        self,
        models: ModelSet,
        utterances: Sequence[Utterance],
        stages: Sequence[Stage],
        floor: Floats,
        workers: Workers,
    ) -> tuple[ModelSet, set[int]]:
        with workspace(self.tools, self.keep, "embedded") as space:
            write_embedded_input(space, models, utterances, floor)
            source, steps = "models.mmf", []
            for mixtures, passes in stages:
                if mixtures > models.mixtures:
                    out, states = f"mix{mixtures}", f"2-{models.gaussians.shape[1] + 1}"
                    space.write(f"{out}.hed", f"MU {mixtures} {{*.state[{states}].mix}}\n")
                    steps.append((f"HHEd -H {source} -M {out} {out}.hed models.list", out))
                    source = f"{out}/models.mmf"
                for number in range(1, passes + 1):
                    out = f"mix{mixtures}-pass{number}"
                    steps.append((herest_command(source, out), out))
                    source = f"{out}/models.mmf"

            def read(path: Path, printed: str) -> tuple[dict[str, Hmm], list[str]]:
                is_last = path == space.folder / source
                return read_models(path) if is_last else {}, _SKIPPED.findall(printed)

            made = [
                space.make(command, f"{out}/models.mmf", read)
                for command, out in workers.announce(steps, "Running HERest")
            ]
        trained = ModelSet.of({unit: made[-1][0][htk_name(unit)] for unit in models.units})
        return trained, {int(number) for _, skipped in made for number in skipped}


def write_embedded_input(
    space: Workspace, models: ModelSet, utterances: Sequence[Utterance], floor: Floats
) -> None:
    for name, text in model_files(models).items():
        space.write(name, text)
    space.write("vFloors", format_floor(floor))
    names = space.write_sequences("train.scp", dict(enumerate(one.frames for one in utterances)))
    labels = (map(htk_name, utterance.units) for utterance in utterances)
    space.write("train.mlf", format_labels(dict(zip(names, labels, strict=True))))


def _prepare_hcompv(space: Workspace, sequences: Sequence[Floats]) -> None:
    ones = np.ones(sequences[0].shape[1], np.float32)
    space.write_sequences("train.scp", dict(enumerate(sequences)))
    model = flat_model(linear_transitions([0.5]), 0 * ones, ones)
    space.write("proto", format_models({"proto": model}))
