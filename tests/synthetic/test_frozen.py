"""The corpus is fixed. A change here would make results on it incomparable."""

import numpy as np
import pytest

from fsr.synthetic import synthetic_corpus

# Frames; then, of what is nearer than 0.8 m in the middle frame: pixels, mean row, mean column
# and mean depth in millimetres.
PINNED = {
    "train/I/YO/0": (16, 7976, 253.93, 176.83, 663.02),
    "train/II/MU/4": (15, 4848, 281.14, 143.18, 634.08),
    "test/III/NCBIR/9": (85, 8631, 269.46, 158.87, 695.16),
    "test/IV/ASL/2": (35, 6894, 279.56, 178.66, 702.84),
    "dev/VI/WIR/1": (45, 6669, 279.52, 149.51, 662.14),
}


def statistics(source):
    frames = list(source.frames())
    frame = frames[len(frames) // 2]
    rows, columns = np.nonzero((frame > 0) & (frame < 0.8))
    return len(frames), len(rows), rows.mean(), columns.mean(), 1000 * frame[rows, columns].mean()


@pytest.mark.parametrize("path", PINNED)
def test_frames_are_the_pinned_ones(path):
    (recording,) = (r for r in synthetic_corpus().recordings if r.id == path)
    assert statistics(recording.source) == pytest.approx(PINNED[path], rel=1e-3)
