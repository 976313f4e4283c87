"""The wheel, installed, must work with no checkout in sight."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from fsr import __version__

CHECKOUT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    (wheel,) = WheelBuilder(str(CHECKOUT)).build(directory=str(folder), versions=["standard"])
    options = ["--quiet", "--no-deps", "--no-index", "--no-compile", "--target", folder / "site"]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, wheel], check=True)
    return folder / "site"


def run_outside(installed, *words):
    environment = {**os.environ, "PYTHONPATH": str(installed)}
    return subprocess.check_output(words, cwd=installed.parent, env=environment, text=True)


def files_in(folder):
    paths = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {path.relative_to(folder) for path in paths if path.is_file()}


def test_the_wheel_holds_the_package_and_its_templates(installed):
    expected = files_in(CHECKOUT / "fsr")
    for name in ("htk_templates", "grammars"):
        expected |= {name / path for path in files_in(CHECKOUT / name)}
    assert files_in(installed / "fsr") >= {path for path in expected if path.name[0] != "."}
    assert {path.name for path in installed.iterdir() if path.suffix != ".dist-info"} <= {
        "bin",
        "Scripts",
        "fsr",
    }


def test_the_installed_package_renders_its_templates(installed):
    script = (
        "import fsr; from fsr.hmm.htk.templates import prototype, render;"
        "print(fsr.__file__); print(prototype('B2', 2, 1).transitions[1].tolist());"
        "print(render('acronyms.gram', words=['PO', 'NATO']).split())"
    )
    assert run_outside(installed, sys.executable, "-c", script).splitlines() == [
        str(installed / "fsr" / "__init__.py"),
        "[0.0, 0.5, 0.5, 0.0]",
        "['(', 'PO', '|', 'NATO', ')']",
    ]


def test_the_installed_program_has_the_users_tasks_alone(installed):
    (program,) = installed.glob("[bS]*/fsr*")
    assert run_outside(installed, program, "--version").split() == ["fsr", __version__]
    listing = run_outside(installed, program, "--list")
    assert "reproduce-table4" in listing
    assert "image-build" not in listing


def test_every_dependency_is_pinned_within_its_range():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lines = (CHECKOUT / ".ci" / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pairs = (line.split("==") for line in lines if not line.startswith("#"))
    pins = {canonicalize_name(name): version for name, version in pairs}
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for needed in map(Requirement, group):
            if needed.name != "fsr":
                assert pins[canonicalize_name(needed.name)] in needed.specifier, needed


def test_the_opencv_that_numpy_2_1_cannot_import_is_excluded():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    (opencv,) = (Requirement(line) for line in project["dependencies"] if "opencv" in line)
    assert list(opencv.specifier.filter(["4.10.0.82", "4.10.0.84"])) == ["4.10.0.84"]
