"""Read-only folders and full disks. Files block the folders, since root may write anywhere."""

import errno
import os
import re
import runpy
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numba
import numpy as np
import pytest
from invoke import Exit

from fsr.cli.command import command, handle_os_errors
from fsr.core import jit
from fsr.core.cache import remember
from fsr.core.storage import together, write_atomically
from fsr.hmm.htk.tools import Workspace
from fsr.io.htk.parameters import encode_parameters
from tests.pages import CHECKOUT

resource = pytest.importorskip("resource")
needs_full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="no /dev/full")


@contextmanager
def no_room():
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.fixture
def new_kernel(tmp_path, monkeypatch):
    """Define a kernel as a new process would, in a read-only install and home."""
    (blocked := tmp_path / "__pycache__").touch()
    (source := tmp_path / "doubling.py").write_text("def double(x):\n    return 2 * x\n")
    monkeypatch.setattr(jit, "_BESIDE_THE_CODE", blocked / "kernels")
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(blocked))
    for name in "HOME", "XDG_CACHE_HOME":
        monkeypatch.setenv(name, str(blocked))
    monkeypatch.setenv("FSR_CACHE", str(tmp_path / "cache"))

    def define():
        jit._make_ready.cache_clear()
        return jit.kernel(runpy.run_path(str(source), run_name="__main__")["double"])

    return define


def test_kernels_of_a_read_only_install_are_kept_in_the_cache(new_kernel, tmp_path):
    assert new_kernel()(2) == 4
    again = new_kernel()
    assert again(3) == 6 and again.stats.cache_hits
    assert Path(again.stats.cache_path).is_relative_to(tmp_path / "cache")


@pytest.mark.parametrize("cache", ["", "~nobody-of-this-name/cache"])
def test_a_run_needs_no_writable_folder_at_all(new_kernel, monkeypatch, cache):
    monkeypatch.setenv("FSR_CACHE", cache)
    assert new_kernel()(2) == 4
    assert remember("test", "key", lambda: b"made") == b"made"


def test_a_kernel_runs_though_its_cache_is_full(new_kernel):
    with no_room():
        assert new_kernel()(2) == 4


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "spoil",
    [lambda _: b"", lambda it: it[:20], lambda it: bytes(len(it)), lambda _: b"Other text."],
)
def test_a_kernel_that_a_crash_spoilt_is_compiled_again(new_kernel, tmp_path, suffix, spoil):
    new_kernel()(2)
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(spoil(file.read_bytes()))
    assert new_kernel()(2) == 4
    assert (again := new_kernel())(2) == 4 and again.stats.cache_hits


def test_damage_inside_a_kernel_s_file_names_the_folder_to_delete(new_kernel, tmp_path):
    @command()
    def double():
        """Double two."""
        new_kernel()(2)

    new_kernel()(2)
    (file,) = tmp_path.rglob("*.nbc")
    file.write_bytes(file.read_bytes()[:2] + b"\xff.")
    with pytest.raises(Exit) as failure:
        double.body(None)
    assert f"in {file.parent} (" in failure.value.message


def test_a_failed_write_names_the_file_and_leaves_the_old_one(tmp_path):
    (path := tmp_path / "table.csv").write_bytes(b"old")
    with pytest.raises(OSError) as failure, no_room():
        write_atomically(path, b"new")
    assert failure.value.filename == str(path)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"old")


@needs_full_device
def test_a_full_disk_under_htk_names_the_file(tmp_path):
    (tmp_path / "proto").symlink_to("/dev/full")
    with pytest.raises(OSError, match=r"No space left.*proto"):
        Workspace(tmp_path, {}, kept=False).write("proto", "~o")


def test_a_task_says_where_the_disk_is_full(fsr, monkeypatch):
    def fill(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Path, "write_bytes", fill)
    outcome = fsr("export-htk --out exported --model", CHECKOUT / "tests/stored/0.1.0/improved.fsr")
    assert (outcome.status, outcome.err.count("\n")) == (1, 1)
    assert re.match(r"error: exported/\S+: No space left on device. Make room", outcome.err)


def test_a_failed_copy_names_its_target(capsys):
    with pytest.raises(SystemExit), handle_os_errors():
        raise OSError(errno.ENOSPC, "No space left", "table4.csv", None, "earlier/table4.csv")
    assert "table4.csv to earlier/table4.csv: No space left" in capsys.readouterr().err


@needs_full_device
@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("line", ["--list", "index . --train {label}"])
def test_output_to_a_full_disk_gets_a_message(tmp_path, line, unbuffered):
    (tmp_path / "AB.htk").write_bytes(encode_parameters(np.eye(3, dtype=np.float32)))
    with Path("/dev/full").open("w") as full:
        run = subprocess.run(
            [sys.executable, "-m", "fsr", *line.split()],
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
            cwd=tmp_path,
            stdout=full,
            stderr=subprocess.PIPE,
            text=True,
        )
    (message,) = (line for line in run.stderr.splitlines() if not line.startswith("note: "))
    assert run.returncode == 1
    assert message.startswith("error: standard output: No space left on device.")


def test_a_full_disk_is_named_when_another_library_writes(tmp_path):
    with pytest.raises(OSError, match="No space") as failure, together(tmp_path):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    assert failure.value.filename == str(tmp_path)
