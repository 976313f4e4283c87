"""`check`, `train` and `evaluate` on synthetic landmarks, as many as Google's corpus has."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.processes import time_process
from benchmarks.timing import Timing
from fsr.core.workers import Workers
from fsr.corpus.rows import COLUMNS, MANIFEST
from fsr.synthetic import spell
from fsr.synthetic.alphabet import LETTERS
from fsr.text.spreadsheet import write_csv

_SEQUENCES, _SIGNERS, _TESTED = 67_000, 94, 9
_STYLES = ("I", "II", "III", "IV", "V", "VI")
_PIECES, _PIECE_LETTERS, _PIECES_A_SEQUENCE = 30, 4, 3
_NOISE_PIXELS = 1


def measure_large(quick: bool, workers: Workers) -> Iterator[Timing]:
    most = _SEQUENCES // 100 if quick else _SEQUENCES
    for count in most // 10, most:
        with TemporaryDirectory() as name:
            write_corpus((folder := Path(name)) / "corpus", count, workers)
            for task in "check", "train --out m.fsr", "evaluate --model m.fsr":
                title = f"`fsr {task.split()[0]}`, {count:,} sequences"
                yield time_process(title, f"fsr {task} --corpus corpus", folder, cache=folder)


def write_corpus(folder: Path, count: int, workers: Workers) -> None:
    folder.mkdir(parents=True)
    write = partial(_write_signer, folder, max(1, count // _SIGNERS))
    rows = workers.processes.map(write, range(_SIGNERS))
    write_csv(folder / MANIFEST, COLUMNS, [row for own in rows for row in own])


def _write_signer(folder: Path, count: int, signer: int) -> list[tuple[str, str, str, str]]:
    """Simulating each sequence would take an hour, so they are joined from the signer's words."""
    random, style, rows = np.random.default_rng(signer), _STYLES[signer % len(_STYLES)], []
    words = ["".join(random.permutation(list(LETTERS))[:_PIECE_LETTERS]) for _ in range(_PIECES)]
    pieces = [spell(word, style, seed=signer).as_landmarks().landmarks() for word in words]
    for take in range(count):
        chosen = random.choice(_PIECES, _PIECES_A_SEQUENCE, replace=False)
        points = np.concatenate([pieces[number] for number in chosen])
        points += _NOISE_PIXELS * random.standard_normal(points.shape, np.float32)
        np.save(folder / (path := f"{signer}-{take}.npy"), points)
        label = "".join(words[number] for number in chosen)
        rows.append((path, f"{signer}", label, "test" if signer < _TESTED else "train"))
    return rows
