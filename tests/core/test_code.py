"""Nothing cached outlives the code that made it. Each test edits a copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import fsr


@pytest.fixture
def run(tmp_path):
    package = Path(fsr.__file__).parent
    shutil.copytree(package, tmp_path / "fsr", ignore=shutil.ignore_patterns("__pycache__"))
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name}

    def printed(program):
        command = [sys.executable, "-B", "-c", program]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).strip()

    return printed


def edit(file, old, new):
    text = file.read_text("utf-8")
    assert old in text
    file.write_text(text.replace(old, new), "utf-8")


def test_a_kernel_is_compiled_again_when_one_that_it_calls_changes(run, tmp_path):
    header = "from fsr.core.jit import kernel\n"
    (tmp_path / "fsr/inner.py").write_text(f"{header}@kernel\ndef inner():\n    return 1\n")
    outer = f"{header}from fsr.inner import inner\n@kernel\ndef outer():\n    return inner()\n"
    (tmp_path / "fsr/outer.py").write_text(outer)
    program = "from fsr.outer import outer; print(outer(), sum(outer.stats.cache_hits.values()))"
    assert [run(program), run(program)] == ["1 0", "1 1"]
    edit(tmp_path / "fsr/inner.py", "return 1", "return 2")
    assert run(program) == "2 0"


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("frontends/landmarks/skeleton.py", "PALM_METRES = 0.09", "PALM_METRES = 0.1"),
        ("synthetic/motion.py", "_SWAY * np.sin", "2 * _SWAY * np.sin"),
    ],
)
def test_features_are_extracted_again_when_their_code_changes(run, tmp_path, file, old, new):
    program = """
from fsr.frontends.landmarks.front_end import LandmarkFrontEnd
from fsr.synthetic import spell
store, source = LandmarkFrontEnd(3, 0.25).store, spell("AL").as_landmarks()
print(store.load(source).sum(), store.extract(source).sum())
"""
    before, _ = run(program).split()
    edit(tmp_path / "fsr" / file, old, new)
    cached, fresh = run(program).split()
    assert cached == fresh != before


def test_wording_and_plumbing_are_no_part_of_a_cache_key(run, tmp_path):
    (file := tmp_path / "fsr/halving.py").write_text(
        "from fsr.core.errors import FsrError\n"
        "def half(x):\n"
        "    'Divide.'\n"
        "    if x < 0:  # Too low.\n"
        "        raise FsrError(f'{x} is negative.')\n"
        "    return x / 2\n"
    )
    program = "from fsr.core.code import code_digest; print(code_digest('fsr.halving'))"
    before = run(program)
    edit(file, "'Divide.'", "'Halve\\nit.'")
    edit(file, "Too low", "Below zero")
    edit(file, "{x} is negative", "Give more than {x}")
    edit(tmp_path / "fsr/core/errors.py", "class FsrError", "ADDED = 1\nclass FsrError")
    assert run(program) == before
    edit(file, "x < 0", "x < 1")
    assert run(program) != before
