"""Which split each sample is in, as the names of its folders say."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fsr.air.data.samples import Sample
from fsr.core.errors import FsrError
from fsr.corpus.splits import SPLIT_NAMES, Split

SPLITS: dict[str, Split] = {**SPLIT_NAMES, "t10k": "test"}
_SPLIT_WORD = re.compile(rf"(?<![a-z])({'|'.join(SPLITS)})(?:set|data)?(?![a-z])")


def split_in(words: Sequence[str]) -> Split | None:
    """The last that is named. Within train or test, Dev and Val are people."""
    named = [SPLITS[word] for word in map(str.lower, reversed(words)) if word in SPLITS]
    return min(named, key=lambda split: split == "dev", default=None)


def settle_splits(folder: Path, samples: list[Sample]) -> list[Sample]:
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
    found = {top: _SPLIT_WORD.search(top.lower()) for top in set(map(top_folder, samples))}
    splits = {top: SPLITS[match[1]] for top, match in found.items() if match}

    def assign(sample: Sample) -> Sample:
        top = top_folder(sample)
        if sample.split in ("train", "test") or top not in splits:
            return sample
        first, _, rest = sample.writer.partition("/")
        return replace(sample, split=splits[top], writer=rest if first == top else sample.writer)

    return list(map(assign, samples)) if {"train", "test"} <= set(splits.values()) else samples


def top_folder(sample: Sample) -> str:
    return sample.path.partition("/")[0]
