"""These need the real videos, and FSR_HAND_MODEL or the model in the user's own cache."""

import numpy as np
import pytest

from fsr.core.errors import FsrError
from fsr.frontends.landmarks.tracking.weights import VARIABLE, find_model
from tests.corpus.scenes import open_source

try:
    MODEL = find_model()  # Before the tests get a cache of their own.
except FsrError:
    pytest.skip("no hand model", allow_module_level=True)
pytest.importorskip("ai_edge_litert")
pytest.importorskip("av")


# In the last, MediaPipe follows the resting hand if it is told to find one.
@pytest.mark.parametrize("name", ["fluent1_BEAR", "fluent2_OHIO", "slow0_BE"])
def test_the_points_are_mediapipes(real_data, monkeypatch, capfd, name):
    monkeypatch.setenv(VARIABLE, str(MODEL))
    own = open_source(real_data / f"asl-videos/{name}.mp4").landmarks()
    stored = np.load(real_data / f"asl-landmarks/words/{name.replace('_', '/')}.npy")
    palms = np.linalg.norm(stored[:, 9] - stored[:, 0], axis=1)
    apart = np.linalg.norm(own - stored, axis=2).mean(axis=1) / palms
    assert np.nanmedian(apart) < 0.05
    # The stored points have collapsed in the first three frames of OHIO.
    assert np.isfinite(palms).sum() - np.sum(apart < 0.5) <= 3
    assert capfd.readouterr().err == ""
