"""Read models that HTK trained or edited, for the built-in engine."""

from collections.abc import Sequence
from pathlib import Path

from fsr.core.errors import FsrError
from fsr.hmm.grammar import SILENCE
from fsr.hmm.htk.names import letters_of
from fsr.hmm.models import ModelSet
from fsr.io.htk.models import Hmm, read_model_list, read_models
from fsr.text.letters import Letters


def read_model_set(
    path: Path | str, model_list: Path | str | None = None, units: Sequence[Letters] = ()
) -> ModelSet:
    """The models in an HTK model file, whose names spell their letters as `htk_name` does.

    Where whole models are tied, only `model_list` tells which stands for which. `units` are the
    letters behind any names that were too long to spell them.
    """
    models = read_models(Path(path))
    stored_names = read_model_list(Path(model_list)) if model_list else {n: n for n in models}
    found: dict[Letters, Hmm] = {}
    for name, stored_name in stored_names.items():
        if stored_name not in models:
            raise FsrError(f"{path} lacks the model {stored_name} of {model_list}. Add it.")
        unit, model = letters_of(name, units), models[stored_name]
        if unit is None or len(unit) > 2:
            raise FsrError(
                f"{path} has a model named {name}, which does not spell one letter or two. Name it "
                "as docs/htk.md says or, if it stands for several, give the model list too."
            )
        if model.transitions[0, -1]:
            raise FsrError(
                f"{path}: the model {stored_name} has an arc from its entry to its exit, but in "
                "fsr each model takes a frame. Remove the arc, or use HVite for these models."
            )
        found[unit] = model
    if SILENCE in found and max(map(len, found)) != 1:
        raise FsrError(
            f"{path} has a model named sil, which goes only with a model for each letter and none "
            "for transitions. Leave it out of the model list."
        )
    return ModelSet.of(found)
