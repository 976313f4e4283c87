"""A small corpus and what HTK 3.4.1 made of it.

`python -m tests.hmm.htk.parity_case` runs HTK on it again and rewrites `fixtures/`.
"""

import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from fsr.core.workers import Workers
from fsr.hmm.grammar import Dictionary, FreeSpelling
from fsr.hmm.htk.engine import HtkEngine
from fsr.hmm.htk.names import htk_name
from fsr.models.examples import Example
from tests.glides import Glides, ready_recipe

FIXTURES = Path(__file__).parent / "fixtures"
RECIPES = {
    topology: ready_recipe().vary(topology=topology, states=states)
    for topology, states in {"B1": 5, "B2": 4, "B3": 5}.items()
}
WORDS = [tuple(word) for word in ("AB", "CAB", "BACA", "ABCBA")]
GRAMMARS = {"free": FreeSpelling(), "acronyms": Dictionary(WORDS)}


def load_tracks():
    with np.load(FIXTURES / "tracks.npz") as stored:
        tracks = [(name.split("-"), stored[name]) for name in stored.files]
    train = [
        Example("extra", "I", tuple(name[1]), track) for name, track in tracks if name[0] == "train"
    ]
    return train, [track for name, track in tracks if name[0] == "test"]


def record():
    glides = Glides(noise=0.25)
    tracks = {f"train-{''.join(e.letters)}-{n}": e.values for n, e in enumerate(glides.examples())}
    tracks |= {f"test-{n}": glides.track(word) for n, word in enumerate(WORDS * 3)}
    np.savez_compressed(FIXTURES / "tracks.npz", **tracks)
    train, test = load_tracks()
    for topology, recipe in RECIPES.items():
        with TemporaryDirectory() as folder:
            kept = Path(folder)
            engine = HtkEngine(kept)
            model = replace(recipe, engine=engine).fit(train, Workers(1))
            names = map(htk_name, model.hmms.units)
            texts = (next(kept.glob(f"*/{name}/HRest-out/{name}")).read_text() for name in names)
            (FIXTURES / f"{topology}.mmf").write_text("".join(texts))
            for number, (network, grammar) in enumerate(GRAMMARS.items(), start=1):
                model.best_paths(test, grammar, engine, Workers(1))
                result = kept / f"decode-{number}" / "batch-1" / "result.mlf"
                shutil.copy(result, FIXTURES / f"{topology}-{network}.mlf")


if __name__ == "__main__":
    record()
