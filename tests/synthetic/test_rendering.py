import os
import subprocess
import sys

import numpy as np
import pytest

from fsr.core.workers import Workers
from fsr.synthetic import sensor, spell
from fsr.synthetic.raycast import draw_limbs
from fsr.synthetic.sensor import record

LIMBS = {
    "slanted": [[0.1, 0.02, 0.7, 0.02], [0.16, -0.05, 0.76, 0.01]],
    "thick end first": [[0.01, 0, 0.7, 0.03], [0.01, 0, 0.75, 0.01]],
    "thin end first": [[0.01, 0, 0.75, 0.03], [0.01, 0, 0.7, 0.01]],
    "level": [[0.1, 0, 0.7, 0.02], [-0.1, 0, 0.7, 0.02]],
    "corner to corner": [[0.2, 0.2, 0.6, 0.01], [-0.2, -0.2, 0.8, 0.05]],
    "partly out of view": [[0.2, 0.2, 0.7, 0.03], [0.3, 0.25, 0.7, 0.03]],
}


@pytest.mark.parametrize("limb", LIMBS.values(), ids=LIMBS)
def test_a_limb_looks_like_many_balls_along_its_axis(limb):
    rays = np.linspace(0.3, -0.3, 120, dtype=np.float32)
    depth = np.full((120, 120), 9, np.float32)
    spans = np.tile(np.int32([120, 0]), (120, 1))
    draw_limbs(depth, spans, np.array([limb], np.float32), rays, rays)

    directions = np.stack([*np.meshgrid(rays, rays), np.ones((120, 120))], axis=-1)
    balls = np.linspace(*limb, 1000)
    squares = (directions**2).sum(axis=-1, keepdims=True)
    closest = directions @ balls[:, :3].T
    chords = closest**2 - squares * ((balls[:, :3] ** 2).sum(axis=1) - balls[:, 3] ** 2)
    expected = np.where(chords > 0, (closest - np.sqrt(chords.clip(0))) / squares, 9).min(axis=-1)
    assert (expected < 9).sum() > 50
    assert np.abs(depth - expected).max() < 1e-4
    rows, columns = np.nonzero(depth < 9)
    assert np.all((spans[rows, 0] <= columns) & (columns < spans[rows, 1]))


def test_the_sensor_adds_noise_dropouts_and_flying_pixels():
    ball = [[0, 0.3, 0.85, 0.1], [0, 0.301, 0.85, 0.1]]
    frames = np.array(list(record(np.tile(ball, (30, 1, 1, 1)), np.random.default_rng(0))))
    front = frames[:, 72:92, 245:265]
    noise = np.ma.masked_equal(front, 0).std(axis=0).mean()
    assert 0.001 < noise < 0.002
    assert 0 < (front == 0).mean() < 0.01
    around = frames[:, 20:135]
    assert ((around > 0.9) & (around < 2.0)).sum(axis=(1, 2)).min() > 10


def test_frames_are_whole_millimetres_as_a_png_would_hold_them():
    for frame in spell("PO").frames():
        assert frame.shape == (424, 512) and frame.flags.c_contiguous
        millimetres = np.rint(frame * 1000).astype(np.uint16)
        assert frame.tobytes() == (millimetres.astype(np.float32) * np.float32(0.001)).tobytes()


def test_frames_do_not_depend_on_order_or_thread():
    def render(source):
        return hash(b"".join(frame.tobytes() for frame in source.frames()))

    sources = [spell("UM", signer, take) for signer in ("I", "II") for take in (0, 1)]
    with Workers(3) as workers:
        threaded = workers.map(render, sources[::-1])[::-1]
    assert threaded == [render(source) for source in sources]
    assert len(set(threaded)) == len(sources)


def test_the_wall_reads_as_it_would_if_measured_pixel_by_pixel(monkeypatch):
    quickly = np.array([*spell("UM").frames()])
    scene, spans = sensor._still_scene()
    whole_rows = np.full_like(spans, (0, sensor.COLUMNS))
    monkeypatch.setattr(sensor, "_still_scene", lambda: (scene, whole_rows))
    assert np.array_equal(quickly, [*spell("UM").frames()])


def test_frames_are_the_same_from_new_kernels_and_from_cached_ones(tmp_path):
    code = (
        "import zlib, fsr.synthetic\n"
        "print(*map(zlib.crc32, fsr.synthetic.session('MUW CRY').frames()))"
    )
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    new, cached = (
        subprocess.check_output([sys.executable, "-c", code], env=environment) for _ in range(2)
    )
    assert len(new.split()) > 100 and new == cached
