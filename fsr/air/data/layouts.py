"""Find the samples in a folder, and their labels, writers and splits from its layout."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from natsort import natsorted

from fsr.air.data import scans
from fsr.air.data.points import STROKE_SUFFIXES, TRAIL_ENDING, Axes, read_stroke
from fsr.air.data.samples import Dataset, Sample, Writing, is_scan
from fsr.air.data.unipen import UNIPEN_SUFFIXES, read_unipen
from fsr.air.generated import LATIN
from fsr.core.errors import FsrError
from fsr.core.storage import folder_name
from fsr.corpus.splits import SPLIT_NAMES, Split
from fsr.io.folders import is_system_file
from fsr.text.spreadsheet import read_text

SCRIPTS = {"latin": "0123456789", "bengali": "০১২৩৪৫৬৭৮৯", "devanagari": "०१२३४५६७८९"}

_SPLITS: dict[str, Split] = {**SPLIT_NAMES, "t10k": "test"}
_SPLIT_WORD = re.compile(rf"(?<![a-z])({'|'.join(_SPLITS)})(?:set|data)?(?![a-z])")
_SCRIPT_NAMES = {"bangla": "bengali", "bengali": "bengali", "devanagari": "devanagari"}
_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_DIGIT_OF_WORD = dict(zip(_NUMBER_WORDS, LATIN, strict=True))
_IDX_FILE = re.compile(r"images.idx3")
_STRING_FILE = re.compile(r"\d+_(\d{2,})")


def open_dataset(
    folder: Path | str, *, y_up: bool = False, mirrored: bool = False, script: str | None = None
) -> Dataset:
    """Read every sample under `folder`. `script` says whose numerals the labels 0–9 stand for."""
    folder = Path(folder)
    if not folder.is_dir():
        raise FsrError(f"{folder} is not a folder. Give the folder that holds the digits.")
    if script not in (None, *SCRIPTS):
        raise FsrError(f"The script is {script!r}. Choose from {', '.join(SCRIPTS)}.")
    files = list_files(folder)
    axes = Axes(y_up, mirrored)
    samples = [
        *_leap_trails(folder, files, axes),
        *_archives(folder, files),
        *_class_folders(folder, files, axes),
    ]
    if not samples:
        raise FsrError(
            f"{folder} holds no labelled digits. Lay them out as train/DIGIT/NAME.csv, .npy or "
            ".png, or give a folder of IDX, NPZ or UNIPEN files."
        )
    if len(kinds := {is_scan(sample.writing): sample.path for sample in samples}) > 1:
        raise FsrError(
            f"{folder} holds both strokes ({kinds[False]}) and scans ({kinds[True]}). "
            "Give the folder of one data set."
        )
    samples = _settle_splits(folder, samples)
    name = folder_name(folder)
    script = script or _script_of(folder, [name, *set(map(_top_folder, samples))])
    numerals = dict(zip(LATIN, SCRIPTS[script], strict=True))
    relabelled = (replace(s, label=tuple(numerals.get(x, x) for x in s.label)) for s in samples)
    return Dataset(name, tuple(relabelled))


def list_files(folder: Path) -> list[Path]:
    """Relative paths in natural order, without hidden and system files. Links are followed."""
    return [Path(name) for name in natsorted(_names(folder, "", {folder.resolve()}))]


def _names(folder: Path, prefix: str, above: set[Path]) -> Iterator[str]:
    for entry in list(os.scandir(folder)):
        if is_system_file(entry.name):
            continue
        if not entry.is_dir():
            yield prefix + entry.name
        elif (target := Path(entry).resolve()) not in above:
            yield from _names(Path(entry), f"{prefix}{entry.name}/", above | {target})


def _leap_trails(folder: Path, files: list[Path], axes: Axes) -> Iterator[Sample]:
    """`WRITER_eight_TAKE_trail.json`, without those that a `not_right` file lists."""
    rejected = {
        line.rpartition("/")[2].rpartition("_")[0]
        for file in files
        if file.name == "not_right"
        for line in read_text(folder / file).split()
    }
    for file in files:
        take = file.name.removesuffix(TRAIL_ENDING)
        if take == file.name or take in rejected:
            continue
        writer, word, *_ = [*take.split("_"), ""]
        if word not in _DIGIT_OF_WORD:
            raise FsrError(f"{folder / file} names no digit. Name it as in A_eight_1_trail.json.")
        label, stroke = (_DIGIT_OF_WORD[word],), read_stroke(folder / file, axes)
        yield Sample(file.as_posix(), label, stroke, _split_in(file.parts), writer)


def _archives(folder: Path, files: list[Path]) -> Iterator[Sample]:
    """Files that hold many samples."""
    for file in files:
        suffix = file.suffix.lower()
        if not (suffix in UNIPEN_SUFFIXES or suffix == ".npz" or _IDX_FILE.search(file.name)):
            continue
        name = file.as_posix()
        split = _split_in(re.split(r"[-_./]", name))
        if suffix in UNIPEN_SUFFIXES:
            yield from read_unipen(folder / file, name, split)
            continue
        images, labels = (scans.read_npz if suffix == ".npz" else scans.read_idx)(folder / file)
        names = [f"{name}:{number}" for number in range(len(images))]
        inks = scans.as_scans(list(images), names) if names else []
        for where, label, ink in zip(names, labels, inks, strict=True):
            yield Sample(where, (str(label),), ink, split)


def _class_folders(folder: Path, files: list[Path], axes: Axes) -> Iterator[Sample]:
    """`[SPLIT/][WRITER/]CLASS/NAME`, or ISI-Air's strings, `LENGTH/INDEX_DIGITS`."""
    inside = [f for f in files if len(f.parts) > 1 and f.parts[-2].lower() not in _SPLITS]
    strokes = [file for file in inside if file.suffix.lower() in STROKE_SUFFIXES]
    images = [file for file in inside if file.suffix.lower() in scans.IMAGE_SUFFIXES]
    writings: list[Writing]
    # A preview beside each stroke, or a few notes beside the images, are not samples.
    if len(strokes) * 2 >= len(images):
        chosen, writings = strokes, [read_stroke(folder / file, axes) for file in strokes]
    else:
        greys = [scans.read_image(folder / file) for file in images]
        chosen, writings = images, scans.as_scans(greys, [str(folder / f) for f in images])

    strings = [_string_of(file) for file in chosen]
    are_strings = all(strings)
    writers = ["/".join(p for p in f.parts[:-2] if p.lower() not in _SPLITS) for f in chosen]
    several = len(set(writers)) > 1
    root = folder.resolve().name
    if _split_in([root]) == "dev":  # That says nothing about the splits inside it.
        root = ""
    for file, writing, string, writer in zip(chosen, writings, strings, writers, strict=True):
        name = unicodedata.normalize("NFC", file.parts[-2].strip())
        label = tuple(string) if are_strings else (_DIGIT_OF_WORD.get(name.lower(), name),)
        split = _split_in([root, *file.parts[:-2]])
        yield Sample(file.as_posix(), label, writing, split, writer if several else "")


def _string_of(file: Path) -> str:
    match = _STRING_FILE.fullmatch(file.stem)
    return match[1] if match and str(len(match[1])) == file.parts[-2] else ""


def _split_in(words: Sequence[str]) -> Split | None:
    """The last that is named. Within train or test, Dev and Val are people."""
    named = [_SPLITS[word] for word in map(str.lower, reversed(words)) if word in _SPLITS]
    return min(named, key=lambda split: split == "dev", default=None)


def _settle_splits(folder: Path, samples: list[Sample]) -> list[Sample]:
    """Keep what the user has set apart for testing out of training, whatever lies beside it."""
    if not {"train", "test"} <= {sample.split for sample in samples}:
        samples = _split_by_longer_names(samples)
    splits = {sample.split for sample in samples}
    if {"train", None} <= splits:
        stray = min(sample.path for sample in samples if not sample.split)
        raise FsrError(f"{folder / stray} is in neither train nor test. Move it to one.")
    if "test" in splits:
        return [sample if sample.split else replace(sample, split="train") for sample in samples]
    return samples


def _split_by_longer_names(samples: list[Sample]) -> list[Sample]:
    """By top folders such as `Train_data` and `test set`. One such name alone may be a writer's."""
    found = {top: _SPLIT_WORD.search(top.lower()) for top in set(map(_top_folder, samples))}
    splits = {top: _SPLITS[match[1]] for top, match in found.items() if match}

    def assign(sample: Sample) -> Sample:
        top = _top_folder(sample)
        if sample.split in ("train", "test") or top not in splits:
            return sample
        first, _, rest = sample.writer.partition("/")
        return replace(sample, split=splits[top], writer=rest if first == top else sample.writer)

    return list(map(assign, samples)) if {"train", "test"} <= set(splits.values()) else samples


def _top_folder(sample: Sample) -> str:
    return sample.path.partition("/")[0]


def _script_of(folder: Path, names: list[str]) -> str:
    """The script that the folder's name, or those of the folders in it, speak of."""
    words = {word for name in names for word in re.split(r"[\W_]", name.lower())}
    found = sorted({_SCRIPT_NAMES[word] for word in words if word in _SCRIPT_NAMES})
    if len(found) > 1:
        raise FsrError(f"{folder} holds {' and '.join(found)} numerals. Give the folder of one.")
    return found[0] if found else "latin"
