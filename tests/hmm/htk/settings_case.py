"""What HTK 3.4.1 made of the parity corpus with the settings that go beyond the paper.

`python -m tests.hmm.htk.settings_case` runs HTK again and rewrites `fixtures/settings/`.
"""

import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np

from fsr.core.workers import Workers
from fsr.hmm.grammar import LetterNgram
from fsr.hmm.htk.engine import HtkEngine
from fsr.hmm.htk.export import model_files
from fsr.hmm.htk.model_sets import read_model_set
from fsr.hmm.htk.scoring import HRESULTS, scoring_files
from fsr.hmm.models import ModelSet, flat_model, linear_transitions
from fsr.models.examples import Example
from tests.glides import ready_recipe
from tests.hmm.htk import parity_case
from tests.hmm.htk.parity_case import WORDS, load_tracks

FIXTURES = parity_case.FIXTURES / "settings"
GRAMMARS = parity_case.GRAMMARS | {"ngram": LetterNgram(WORDS, weight=3)}
_ALL = {"mixtures": 2, "deltas": True, "embedded_passes": 2, "insertion_penalty": -15}
RECIPES = {
    "mixtures": ready_recipe().vary(states=3, mixtures=3),
    "together": ready_recipe().vary(topology="B1", states=4, **_ALL),
    "letters": ready_recipe().vary(states=3, units="letters", insertion_penalty=4),
    "letters-together": ready_recipe().vary(states=3, units="letters", **_ALL),
}
EDITS = "AT 4 2 0.3 {(A,B).transP}\nTI middle {(A,C).state[3]}\nMU 2 {B.state[2].mix}\n"
"""An arc that leads backwards, a tied state, and states with unequal numbers of Gaussians."""


def load_corpus():
    """CB occurs only within words, A is also spelled alone, and one word is too short."""
    transitions, test = load_tracks()
    train = [example for example in transitions if example.letters != ("C", "B")]
    train += [Example("word", "I", *pair) for pair in zip(WORDS * 2, test, strict=False)]
    train += [Example("alone", "I", ("A",), track[:5]) for track in test[::4]]
    return [*train, Example("short", "II", WORDS[1], test[1][::5])], test


def uneven_models():
    """One Gaussian is far narrower than the rest, and one model is shorter."""
    ones, arcs = np.ones(2, np.float32), linear_transitions([0.5] * 15)
    long = flat_model(arcs, ones, ones)
    variances = np.random.default_rng(0).uniform(1, 2, (30, 2)).astype(np.float32)
    variances[0] = 1e-9
    gconsts = np.log(2 * np.pi * variances).sum(axis=1)
    weights = np.float32([[0.7, 0.3], [0.1, 0.9], [0.45, 0.55]] * 5)
    long = replace(long, means=variances + 1, variances=variances, gconsts=gconsts, weights=weights)
    short = replace(long, transitions=linear_transitions([0.5]), weights=weights[:1])
    short = replace(short, means=long.means[2:4], variances=variances[2:4], gconsts=gconsts[2:4])
    return ModelSet.of({("A",): long, ("B",): short})


def run(command, files):
    """What a tool prints, and the file `out` if it writes one."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        for file, text in files.items():
            (folder / file).write_text(text)
        printed = subprocess.check_output(command.split(), cwd=folder, text=True)
        return printed, (folder / "out").read_bytes() if (folder / "out").exists() else b""


def edited_by_hhed(models, edits):
    files = model_files(models) | {"edits": edits}
    return run("HHEd -B -H models.mmf -w out edits models.list", files)[1]


def counted_by_hresults(answers):
    """H, D, S and I of each answer."""
    references = [("", tuple(reference)) for reference, _ in answers]
    files = scoring_files(references, [tuple(hypothesis) for _, hypothesis in answers])
    printed, _ = run(HRESULTS.replace("HResults", "HResults -f"), files)
    return re.findall(r"\.rec:.*H=\s*(\d+), D=\s*(\d+), S=\s*(\d+), I=\s*(\d+)", printed)


def random_answers(count):
    random = Random(0)

    def word(shortest):
        return "".join(
            random.choices("ABCDEFGHIJKL"[: random.randint(2, 12)], k=random.randint(shortest, 14))
        )

    return [(word(1), word(0)) for _ in range(count)]


def _record_decoding(name, model, test):
    for network, grammar in GRAMMARS.items():
        with TemporaryDirectory() as kept:
            model.best_paths(test, grammar, HtkEngine(kept), Workers(1))
            shutil.copy(
                Path(kept, "decode-1/batch-1/result.mlf"), FIXTURES / f"{name}-{network}.mlf"
            )


def record():
    FIXTURES.mkdir(exist_ok=True)
    train, test = load_corpus()
    for name, recipe in RECIPES.items():
        model = replace(recipe, engine=HtkEngine()).fit(train, Workers(1))
        (FIXTURES / f"{name}.binary").write_bytes(edited_by_hhed(model.hmms, ""))
        _record_decoding(name, model, test)
        if name == "letters":
            (path := FIXTURES / "edited.binary").write_bytes(edited_by_hhed(model.hmms, EDITS))
            hmms = replace(read_model_set(path), insertion_penalty=model.hmms.insertion_penalty)
            _record_decoding("edited", replace(model, hmms=hmms), test)
    split = edited_by_hhed(uneven_models(), "MU 5 {*.state[2-16].mix}\n")
    (FIXTURES / "split.binary").write_bytes(split)
    answers = random_answers(400)
    rows = zip(answers, counted_by_hresults(answers), strict=True)
    (FIXTURES / "hresults.csv").write_text("".join(f"{','.join(a + n)}\n" for a, n in rows))


if __name__ == "__main__":
    record()
