"""What a model keeps of its training frames: enough to know a copy, too little to show a hand."""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import Self

import numpy as np
from pydantic import ConfigDict, PositiveInt, field_validator

from fsr.core.errors import FsrError
from fsr.core.phrases import counted, some_of
from fsr.core.settings import SettingsTable
from fsr.corpus.copies import find_copies
from fsr.corpus.fingerprint import Fingerprint, from_bytes, in_rows
from fsr.prepare.leaks import FEWEST_SHARED, OVERLAP

_MOST_FRAMES = 2**15


class TrainingFrames(SettingsTable):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    sample: bytes = b""
    """Frames of fingerprints. They are sorted, since their order would show the hand's motion."""
    one_in: PositiveInt = 1
    """Of a large corpus, it keeps one frame in so many."""

    @field_validator("sample")
    @classmethod
    def _holds_whole_frames(cls, sample: bytes) -> bytes:
        return from_bytes(sample).tobytes()

    def with_more(self, fingerprints: Sequence[Fingerprint]) -> Self:
        old, new = from_bytes(self.sample), in_rows(fingerprints)[:: self.one_in]
        step = ceil((len(old) + len(new)) / _MOST_FRAMES) or 1
        kept = sorted(set(map(bytes, np.concatenate([old, new])[::step])))
        return type(self)(sample=b"".join(kept), one_in=self.one_in * step)

    def require_unseen(self, tested: Mapping[str, Fingerprint]) -> list[str]:
        """Refuse a recording that is mostly training frames. Returns a lesser leak as a caveat."""
        groups = ["test"] * len(tested) + ["train"]
        *holders, _ = find_copies([*tested.values(), from_bytes(self.sample)], groups)
        copies, overlaps = [], []
        for (name, frames), found in zip(tested.items(), holders, strict=True):
            # One frame of many may agree by chance, and must not count for all that were not kept.
            if 2 * len(found) * self.one_in > len(frames) and len(found) >= min(2, len(frames)):
                copies.append(name)
            elif len(found) >= FEWEST_SHARED:
                overlaps.append(name)
        refuse_learnt(copies)
        leak = f"The model has learnt from frames of {some_of(overlaps, 2)}, {OVERLAP}."
        return [leak] if overlaps else []


def refuse_learnt(ids: Sequence[str]) -> None:
    if ids:
        raise FsrError(
            f"The model has learnt from {counted(len(ids), 'test recording')}, which would "
            f"flatter it: {some_of(ids, 3)}. Take them out of the test split."
        )
