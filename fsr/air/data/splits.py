"""Which samples are for training and which for testing, as the names of their folders say."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fsr.air.data.samples import Sample, Split
from fsr.core.errors import FsrError

SPLITS: dict[str, Split] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("test", "testing", "t10k"), "test"),
}
_SPARE = ("dev", "val", "valid", "validation")
"""Folders that are neither trained nor tested on."""
NOT_WRITERS = {*SPLITS, *_SPARE}
_PART_WORD = re.compile(rf"(?<![a-z])({'|'.join(sorted(NOT_WRITERS))})(?:set|data)?(?![a-z])")


def split_in(words: Sequence[str]) -> Split | None:
    return next((SPLITS[w.lower()] for w in reversed(words) if w.lower() in SPLITS), None)


def settle_splits(folder: Path, samples: list[Sample]) -> list[Sample]:
    """Keep what the user has set apart for testing out of training, whatever lies beside it."""
    if parts := _parts_by_longer_names(samples):
        samples = [_into_part(sample, parts) for sample in samples]
    splits = {sample.split for sample in samples}
    strays = {
        sample.path
        for sample in samples
        if not sample.split
        and top_folder(sample) not in parts
        and set(_SPARE).isdisjoint(sample.path.lower().split("/"))
    }
    if "train" in splits and strays:
        raise FsrError(f"{folder / min(strays)} is in neither train nor test. Move it to one.")
    if "test" in splits:
        return [replace(s, split="train") if s.path in strays else s for s in samples]
    return samples


def _parts_by_longer_names(samples: list[Sample]) -> dict[str, str]:
    """Top folders such as `Train_data` and `test set`, with the word that marks each.

    Only a pair counts, since one such name alone may be a writer's.
    """
    if {"train", "test"} <= {sample.split for sample in samples}:
        return {}
    found = {top: _PART_WORD.search(top.lower()) for top in set(map(top_folder, samples))}
    parts = {top: match[1] for top, match in found.items() if match}
    return parts if {"train", "test"} <= {SPLITS.get(word) for word in parts.values()} else {}


def _into_part(sample: Sample, parts: dict[str, str]) -> Sample:
    top = top_folder(sample)
    if sample.split or top not in parts:
        return sample
    first, _, rest = sample.writer.partition("/")
    writer = rest if first == top else sample.writer
    return replace(sample, split=SPLITS.get(parts[top]), writer=writer)


def top_folder(sample: Sample) -> str:
    return sample.path.partition("/")[0]
