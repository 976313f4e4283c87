import csv
from itertools import pairwise, permutations

import numpy as np
import pytest

from fsr.frontends.depth.descriptors.names import ALL_FEATURES
from fsr.io.htk.parameters import encode_parameters
from fsr.text.letters import parse_label
from fsr.text.spreadsheet import write_csv


class MadeUpCorpus:
    """Ready features that glide from one letter's point to the next. Any model can tell them."""

    def __init__(self, folder, width, noise):
        self.folder, self.width, self.noise = folder, width, noise
        self.rows = []
        self.random = np.random.default_rng(0)

    def add(self, signer, label, split, *, performed=None, frames=16, takes=1):
        """`performed` is what the features show, if that is not the label."""
        points = [self._point(letter) for letter in parse_label(performed or label)]
        for _ in range(takes):
            track = np.vstack([np.linspace(a, b, frames) for a, b in pairwise(points)])
            track += self.random.normal(0, self.noise, track.shape)
            path = f"{len(self.rows)}.htk"
            (self.folder / path).write_bytes(encode_parameters(track.astype(np.float32)))
            self.rows.append([path, signer, label, split])
        write_csv(self.folder / "manifest.csv", ["path", "signer", "label", "split"], self.rows)
        return path

    def _point(self, letter):
        return np.random.default_rng(list(letter.encode())).normal(size=self.width)


@pytest.fixture
def make_corpus(tmp_path):
    def make(
        train=("I", "II"),
        test=("I", "II"),
        dev=(),
        *,
        letters=("A", "B", "C"),
        words=("ABC", "CAB", "BA"),
        named=False,
        name="Our lab",
        folder="corpus",
        noise=0.1,
    ):
        corpus = MadeUpCorpus(tmp_path / folder, len(ALL_FEATURES) if named else 6, noise)
        corpus.folder.mkdir()
        names = f"features = {list(ALL_FEATURES)}" if named else ""
        (corpus.folder / "corpus.toml").write_text(
            f"name = '{name}'\n{names}\ncamera.fps = 30", encoding="utf-8"
        )
        for signer in train:
            for pair in permutations(letters, 2):
                corpus.add(signer, " ".join(pair), "train", takes=3)
        for split, signers in (("test", test), ("dev", dev)):
            for signer in signers:
                for word in words:
                    corpus.add(signer, word, split)
        return corpus

    return make


@pytest.fixture
def read(tmp_path):
    """The rows of a CSV file among the results."""

    def rows(name, folder="results"):
        with (tmp_path / folder / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return rows
