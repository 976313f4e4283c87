"""Build the ready ASL model from openly licensed stills. Its card says which they are."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from fsr.cli.command import command
from fsr.cli.options import WorkerOptions

if TYPE_CHECKING:
    from fsr.corpus.records import Corpus

_DRAWN = 0.2  # Of the stills. A take weighs about five times as much as a still in training.
_VIEWS, _VIEW_RADIANS = 3, (0.25, 0.25, 0)  # The camera may stand higher, or to one side.
_STEPS = 4000
_D_AS_Z = 0.3  # Learners often draw Z with the hand of D.


@command()
def build_asl_model(
    *,
    data: Annotated[Path, "Corpus of the open ASL stills, as landmarks."],
    out: Annotated[Path | None, "File to write (default: the one in the package)."] = None,
    seed: Annotated[int, "Of the composed takes and of training (default: 0)."] = 0,
    workers: WorkerOptions,
) -> None:
    """Train the model that `--model asl` names."""
    from fsr.models.model_file import READY_MODELS
    from fsr.recognizer import Recognizer

    with workers.open() as pool:
        settings = {"improved": {"seed": seed, "steps": _STEPS}}
        recognizer = Recognizer.train(training_corpus(data, seed), settings=settings, workers=pool)
    recognizer.save(out := out or READY_MODELS["asl"])
    print(f"Wrote {out}, of {out.stat().st_size / 1e6:.1f} MB.")


def training_corpus(data: Path, seed: int) -> "Corpus":
    """The stills from a few sides, and takes of J and Z that are drawn with some of them."""
    import numpy as np
    from scipy.spatial.transform import Rotation

    from devtasks.moving_letters import FPS, drawn_j, drawn_z
    from fsr import make_corpus, open_corpus

    random, takes = np.random.default_rng(seed), []
    for one in [*open_corpus(data)] * _VIEWS:
        (still,), letter, drawn = one.array(), one.label, []
        # The stills of J show any moment of its turn, so J is drawn from I, where it starts.
        if letter not in "JZ":
            drawn.append((still[None], letter))
        if letter == "I" and random.random() < _DRAWN:
            drawn.append((drawn_j(still, random), "J"))
        if random.random() < _DRAWN * {"Z": 1, "D": _D_AS_Z}.get(letter, 0):
            drawn.append((drawn_z(still, random), "Z"))
        view = Rotation.from_rotvec(random.normal(0, _VIEW_RADIANS)).as_matrix()
        takes += [(points @ view, label, one.signer) for points, label in drawn]
    name = "open ASL stills, with synthetic J and Z"
    return make_corpus(*zip(*takes, strict=True), fps=FPS, description={"name": name})
