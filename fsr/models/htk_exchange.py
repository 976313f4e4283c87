"""Hand a model's HMMs to HTK's tools for more training, and take them back."""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import numpy as np

from fsr.core.errors import FsrError
from fsr.hmm.builtin import variance_floor
from fsr.hmm.grammar import SILENCE, can_spell, speller
from fsr.hmm.htk.model_sets import read_model_set
from fsr.hmm.htk.scripts import script_opening
from fsr.hmm.htk.tools import Workspace
from fsr.hmm.htk.training import herest_command, write_embedded_input
from fsr.models.examples import Example
from fsr.models.hmm_model import HmmModel, observe
from fsr.models.model_file import ModelCard
from fsr.models.paper_training import utterance_of


def export_training(
    card: ModelCard, model: HmmModel, examples: Sequence[Example], folder: Path
) -> int:
    """Write all that HERest needs, and `reestimate.sh`. Returns how many examples could serve."""
    lengths = dict(zip(model.hmms.units, model.hmms.lengths.tolist(), strict=True))
    units, spell, utterances = set(lengths), speller(lengths), []
    for example in examples:
        frames = observe(model.transform, np.asarray(example.values)).values
        if len(frames) and can_spell(example.letters, units):
            utterances.append(utterance_of(frames, spell(example.letters), lengths))
    if not utterances:
        raise FsrError(
            "No train recording shows a hand and has a label that the model can spell. Give a "
            "corpus like the one that it was trained on."
        )
    settings = card.settings.paper
    floor = variance_floor((one.frames for one in utterances), settings.variance_floor)
    floor = np.maximum(floor, np.float32(settings.minimum_variance))
    folder.mkdir(parents=True, exist_ok=True)
    space, command = Workspace(folder, {}, kept=True), herest_command("models.mmf", "new")
    write_embedded_input(space, model.hmms, utterances, floor)
    space.write("reestimate.sh", f"{script_opening()}mkdir -p new\n{command}\n")
    return len(utterances)


def import_models(
    card: ModelCard, model: HmmModel, path: Path | str, model_list: Path | str | None = None
) -> tuple[ModelCard, HmmModel]:
    """`model` with the HMMs of an HTK model file in the place of its own."""
    path, own = Path(path), model.hmms
    hmms = read_model_set(path, model_list, own.units)
    if (width := hmms.means.shape[1]) != own.means.shape[1]:
        raise FsrError(
            f"{path} has {width} features a frame, but the model makes {own.means.shape[1]}. "
            "Give the model from which these were exported."
        )
    if (SILENCE in hmms.units) != (SILENCE in own.units):
        raise FsrError(
            f"Either {path} or the model has a model of silence, sil, but not both, so their units "
            "differ. Give the model from which these were exported, and keep its sil."
        )
    caveat = (
        f"The HMMs were imported from {path.name}. Neither the settings nor the list of training "
        "recordings say what was done to them outside fsr."
    )
    record = card.record | {"imported": sha256(path.read_bytes()).hexdigest()}
    card = card.model_copy(update={"caveats": (*card.caveats, caveat), "record": record})
    hmms = replace(hmms, insertion_penalty=own.insertion_penalty)
    return card, replace(model, hmms=hmms, warnings=())
