import os
import subprocess
import sys

import numpy as np
import pytest

from fsr.io.htk.parameters import encode_parameters
from tests.landmarks.takes import points


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("line", ["--list", "check --quick"])
def test_output_that_nobody_reads_ends_a_task_quietly(line, unbuffered):
    reading, writing = os.pipe()
    os.close(reading)
    run = subprocess.run(
        [sys.executable, "-m", "fsr", *line.split()],
        env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
        stdout=writing,
        stderr=subprocess.PIPE,
    )
    os.close(writing)
    assert (run.returncode, run.stderr) == (141, b"")


def test_a_task_runs_without_any_output(fsr, monkeypatch, tmp_path):
    (tmp_path / "AB.htk").write_bytes(encode_parameters(np.eye(3, dtype=np.float32)))
    with monkeypatch.context() as patch:
        patch.setattr("sys.stdout", None)
        assert fsr("index . --train {label}").status == 0
    assert (tmp_path / "manifest.csv").exists()


@pytest.mark.parametrize(
    ("paths", "shown"),
    [("a.npy", ["Reading a.npy", "Writing a.eaf"]), ("a.npy b.npy", ["Reading"])],
)
def test_answers_reach_a_file_while_the_terminal_shows_progress(fsr, monkeypatch, paths, shown):
    for take, path in enumerate(paths.split()):
        np.save(path, points("PAN", "I", take))
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    outcome = fsr("recognize --model asl --out notes", paths)
    assert (outcome.status, len(outcome.out.splitlines())) == (0, len(paths.split()))
    assert all(step in outcome.err for step in shown)
