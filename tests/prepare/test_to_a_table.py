"""From a folder to Table 4 in two commands."""

import csv
import tomllib
import unicodedata
from itertools import permutations

import numpy as np
import pytest

from fsr.corpus.description import CorpusDescription
from fsr.io.htk.parameters import encode_parameters
from tests.engines import needs_htk
from tests.pages import examples

LETTERS = ["Ż", "SZ", "7"]


def record(path, word, rng):
    """Features that glide from each letter's corner of the space to the next one's."""
    corners = np.eye(3)[[LETTERS.index(letter) for letter in word]]
    steps = [np.linspace(*corners[n : n + 2], 16) for n in range(len(word) - 1)]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encode_parameters(rng.normal(np.vstack(steps), 0.03)))


@pytest.mark.parametrize("engine", ["builtin", pytest.param("htk", marks=needs_htk)])
def test_the_documented_commands_with_awkward_names(tmp_path, fsr, monkeypatch, engine):
    home = tmp_path.joinpath(*["a long name, ż " * 12 + "x"] * 6)
    rng = np.random.default_rng(0)
    for take in range(5):
        for pair in permutations(LETTERS, 2):
            label = unicodedata.normalize("NFD", "-".join(pair).lower())
            record(home / f"recordings/transitions/NA/{label}/{take}.htk", pair, rng)
    record(home / "recordings/acronyms/NA/SZ-Ż-7_1.htk", ["SZ", "Ż", "7"], rng)
    monkeypatch.chdir(home)
    monkeypatch.setenv("FSR_ENGINE", engine)
    for line in examples("docs/your-data.md", "sh"):
        outcome = fsr(line.removeprefix("fsr "))
        assert outcome.status == 0, outcome.err
    rows = csv.DictReader((home / "results/table4-hypotheses.csv").read_text("utf-8").splitlines())
    answers = {row["system"]: (row["signer"], row["hypothesis"]) for row in rows}
    assert answers["B2"] == ("NA", "SZ Ż 7")


def test_the_documented_descriptions_are_valid():
    first, second = (
        CorpusDescription.model_validate(tomllib.loads(example)).camera.build()
        for example in examples("docs/your-data.md", "toml")
    )
    assert (first.focal_length, second.focal_length) == (575, 476)
