"""The wheel, installed, must work with no checkout in sight."""

import os
import subprocess
import sys
import tomllib
import warnings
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


def requirements(extras, **machine):
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    groups = project["dependencies"], *(project["optional-dependencies"][e] for e in extras)
    needed = (Requirement(line) for group in groups for line in group)
    return [one for one in needed if not one.marker or one.marker.evaluate(machine)]


def test_the_image_pins_every_dependency_within_its_range():
    lines = (CHECKOUT / "docker" / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pairs = (line.split("==") for line in lines if not line.startswith("#"))
    pins = {canonicalize_name(name): version for name, version in pairs}
    extras = "air", "cluster", "exr", "realsense", "video", "webcam"
    for needed in requirements(extras, sys_platform="linux"):
        assert pins[canonicalize_name(needed.name)] in needed.specifier, needed


@pytest.mark.parametrize(("processor", "is_current"), [("x86_64", False), ("arm64", True)])
def test_a_mac_is_asked_only_for_what_has_wheels_for_it(processor, is_current):
    needed = requirements(["webcam"], sys_platform="darwin", platform_machine=processor)
    numba = [one.specifier for one in needed if one.name == "numba"]
    assert all("0.62.1" in allowed for allowed in numba)
    assert all("0.63.0" in allowed for allowed in numba) == is_current
    assert any(one.name == "ai-edge-litert" for one in needed) == is_current


def test_a_deprecation_that_our_code_meets_fails_its_test():
    with pytest.raises(DeprecationWarning):
        warnings.warn("old", DeprecationWarning, stacklevel=1)


def test_the_opencv_that_numpy_2_1_cannot_import_is_excluded():
    (opencv,) = (one for one in requirements([]) if "opencv" in one.name)
    assert list(opencv.specifier.filter(["4.10.0.82", "4.10.0.84"])) == ["4.10.0.84"]
