"""The recordings of the data folder, and the corpora that are made of them."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.real.answers import Letters
from fsr.evaluation.published import ACRONYMS

LANDMARKS = 'input = "landmarks"\n'
KINECT_1 = '[camera]\npreset = "kinect1"\n'

_PAPER_LETTERS = "ABCEILMNOPRSTUWY"
_FRAME_NUMBERS = {"train": range(100, 280), "test": range(310, 400)}
_TAKES, _RUN_FRAMES, _HOLD_FRAMES = 10, (6, 9), np.linspace(10, 70, 8).astype(int)
_PIXELS = 150  # The Flemish points lie between −1 and 1.


class Row(NamedTuple):
    id: str
    path: Path
    signer: str
    letters: Letters
    split: str


def letters_of(label: str) -> Letters:
    """A digraph stands in brackets, or between spaces."""
    if " " in label:
        return tuple(label.split())
    return tuple(letter.strip("[]") for letter in re.findall(r"\[\w+\]|\w", label))


def read_manifest(folder: Path) -> list[Row]:
    with (folder / "manifest.csv").open(encoding="utf-8", newline="") as file:
        return [
            Row(
                row["path"],
                folder / row["path"],
                row["signer"],
                letters_of(row["label"]),
                row["split"],
            )
            for row in csv.DictReader(file)
        ]


def write_corpus(folder: Path, rows: Iterable[Row], description: str) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "corpus.toml").write_text(description, encoding="utf-8")
    with (folder / "manifest.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["path", "signer", "label", "split"])
        writer.writerows((row.path, row.signer, " ".join(row.letters), row.split) for row in rows)
    return folder


def with_points(row: Row, points: np.ndarray, folder: Path) -> Row:
    path = (folder / row.id).with_suffix(".npy")
    path.parent.mkdir(parents=True, exist_ok=True)
    np.save(path, points.astype(np.float32))
    return row._replace(path=path)


def flemish_stills(table: Path, folder: Path) -> Iterator[Row]:
    with table.open(encoding="utf-8", newline="") as file:
        _, *lines = csv.reader(file)
    for number, (signer, label, *values) in enumerate(lines):
        points = (np.array(values, float).reshape(1, 21, 2) + 2) * _PIXELS
        row = Row(f"{signer}/{label}/{number}", table, signer, (label,), "train")
        yield with_points(row, points, folder)


def spliced_words(signer: Path, folder: Path) -> Iterator[Row]:
    """The paper's transitions and acronyms, each letter a run of real frames from `dataset5`."""
    random = np.random.default_rng(0)
    words = {"train": [*map("".join, permutations(_PAPER_LETTERS, 2))], "test": ACRONYMS.split()}
    for split, spelled in words.items():
        frames = _frames_by_letter(signer, split)
        for word in spelled:
            for take in range(_TAKES):
                lengths = random.integers(*_RUN_FRAMES, size=len(word), endpoint=True)
                lengths[1:-1] *= 2  # An inner letter belongs to two transitions.
                runs = [_run(frames[a], n, random) for a, n in zip(word, lengths, strict=True)]
                yield _linked(f"{split}/{word}/{take}", word, split, runs, folder)


def held_letters(signer: Path, folder: Path) -> Iterator[Row]:
    random = np.random.default_rng(0)
    for letter, frames in _frames_by_letter(signer, "test").items():
        for length in _HOLD_FRAMES:
            run = _run(frames, length, random)
            yield _linked(f"held/{letter}/{length}", letter, "test", [run], folder)


def _frames_by_letter(signer: Path, split: str) -> dict[str, list[Path]]:
    def frames(letter: str) -> list[Path]:
        files = (signer / letter.lower()).glob("depth_*.png")
        numbered = {int(file.stem.rpartition("_")[2]): file for file in files}
        return [numbered[number] for number in _FRAME_NUMBERS[split] if number in numbered]

    return {letter: frames(letter) for letter in _PAPER_LETTERS}


def _run(frames: list[Path], length: int, random: np.random.Generator) -> list[Path]:
    return frames[random.integers(len(frames) - length + 1) :][:length]


def _linked(name: str, word: str, split: str, runs: Sequence[list[Path]], folder: Path) -> Row:
    (folder / name).mkdir(parents=True)
    for number, frame in enumerate(frame for run in runs for frame in run):
        (folder / name / f"{number}.png").symlink_to(frame)
    return Row(name, folder / name, "A", tuple(word), split)
