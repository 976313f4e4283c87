"""Manifests as text, and what they are read as."""

import numpy as np

from fsr.core.errors import FsrError
from fsr.corpus.manifest import read_manifest
from fsr.prepare.opening import open_corpus
from tests.io.hands import hand
from tests.prepare.corpora import HEADER


def corpus_of(folder, manifest, description=None):
    (folder / "manifest.csv").write_bytes(manifest.encode())
    if description is not None:
        (folder / "corpus.toml").write_bytes(description.encode())
    return open_corpus(folder)


def rows_of(folder, manifest=None):
    if manifest is not None:
        (folder / "manifest.csv").write_bytes(manifest.encode())
    rows, faults = read_manifest(folder / "manifest.csv")
    if faults:
        raise FsrError(faults[0])
    return [row[:4] for row in rows]


def labelled(folder, *labels):
    rows = "".join(f"{number},I,{label},train\n" for number, label in enumerate(labels))
    return [letters for _, _, letters, _ in rows_of(folder, HEADER + rows)]


def record(folder, *names):
    for seed, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        np.save(folder / name, hand(seed=seed))
