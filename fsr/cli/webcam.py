"""Tasks that find hands in video and photographs."""

from pathlib import Path
from typing import Annotated

from fsr.cli.command import command
from fsr.cli.data import Overwrite, show_corpus
from fsr.cli.hand_model import HandModelOption
from fsr.cli.options import WorkerOptions
from fsr.cli.recognition import SideOption
from fsr.core.errors import FsrError
from fsr.core.phrases import counted, some_of


@command()
def get_hand_model() -> None:
    """Fetch the weights that find hands in video. This is needed once.

    fsr downloads Google's MediaPipe wheel (36 MB), keeps two networks from it, and installs
    and runs nothing else of it.
    """
    from fsr.frontends.landmarks.tracking.weights import (
        CREDIT,
        RELEASE,
        cached_model,
        fetch_model,
        holds_googles_weights,
    )

    if not holds_googles_weights(out := cached_model()):
        print(f"Downloading {RELEASE}. It will not be installed.", flush=True)
        fetch_model(out)
    print(f"The hand model is in {out}, and its digests are right.", CREDIT, sep="\n")


@command()
def landmarks(
    path: Annotated[Path, "A video, a photograph, a folder of frames, or a corpus of these."],
    *,
    out: Annotated[Path, "A .npy file or, for a corpus, a folder."],
    side: SideOption = None,
    overwrite: Overwrite = False,
    weights: HandModelOption,
    workers: WorkerOptions,
) -> None:
    """Write the spelling hand's landmarks: (frames, 21, 3) in pixels, with NaN for no hand."""
    from fsr.corpus.camera import USUAL_FPS, is_same_rate
    from fsr.corpus.rows import MANIFEST
    from fsr.prepare.export import write_landmarks, write_track
    from fsr.prepare.opening import open_corpus

    if not (path / MANIFEST).is_file():
        seen, fps = write_track(path, out, side, overwrite=overwrite)
        print(f"Wrote {out}: {counted(len(seen), 'frame')}, {seen.sum():,} with a hand.")
        if len(seen) > 1 and not is_same_rate(fps, USUAL_FPS):
            print(f"To read it, set fps = {fps:g} under [camera] in a corpus.toml beside it.")
        return
    if side:
        raise FsrError("In a corpus, the manifest's column side chooses. Leave out --side.")
    corpus = open_corpus(path)
    with workers.open() as pool:
        seen_in = write_landmarks(corpus, out, pool, overwrite=overwrite)
    print(f"Wrote the landmarks of {counted(sum(map(len, seen_in.values())), 'frame')} to {out}")
    show_corpus(corpus)
    if empty := [name for name, frames in seen_in.items() if not frames.any()]:
        print(f"No hand is found in {counted(len(empty), 'recording')}: {some_of(empty)}")
