import tracemalloc

import cv2
import numpy as np
import pytest

from fsr.core import limits
from fsr.io.depth import arrays
from tests import writers as w
from tests.corpus import scenes as s

STACKS = {
    "first.npy": np.save,
    "channel.npy": lambda f, x: np.save(f, x[np.newaxis, ..., np.newaxis]),
    "last.npy": lambda f, x: np.save(f, np.dstack([*x])),
    "reversed.npy": lambda f, x: np.save(f, np.asfortranarray(np.dstack([*x]))),
    "a.npz": np.savez,
    "a.mat": lambda f, x: w.hdf5_mat(f, depth=np.dstack([*x])),
    "a.bin": lambda f, x: x.tofile(f),
    "lzw.tif": lambda f, x: cv2.imwritemulti(f, list(x)),
}


@pytest.mark.parametrize("name", STACKS)
def test_a_stack_is_never_held_whole(tmp_path, monkeypatch, name):
    # The last block would have three frames, which with these negative values pass for x, y, z.
    frames = np.tile(s.scene(13), (31, 2, 2)).astype(np.int16)
    frames[:, :20] = -1
    frames[:, -1, -1] = 1000 + np.arange(len(frames))
    STACKS[name](str(tmp_path / name), frames)
    monkeypatch.setattr(arrays, "_BLOCK_BYTES", 10 * frames[0].nbytes)
    monkeypatch.setattr(limits, "LOADED_BYTES", frames.nbytes // 2)
    source = s.open_crops(tmp_path / name, frames={"width": 128, "height": 96, "dtype": "int16"})
    next(source.frames())  # Imports the reader.
    tracemalloc.start()
    try:
        for found, written in zip(source.frames(), frames, strict=True):
            assert np.array_equal(found, s.metres(written.clip(0)))
        assert tracemalloc.get_traced_memory()[1] < frames.nbytes / 2
    finally:
        tracemalloc.stop()
