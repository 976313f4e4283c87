"""Stop a task at each of its writes in turn, as Ctrl+C or a full disk would."""

import errno
import os
import shutil
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pytest

FULL_DISK = OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def contents(folder):
    return {str(f.relative_to(folder)): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


@contextmanager
def failing(folder, step, fault):
    """Raise `fault` at that write or renaming in `folder`. Yields the list of those attempted."""
    seen = []

    def counted(function):
        def call(path, *others):
            if Path(path).absolute().is_relative_to(folder):
                seen.append(path)
                if len(seen) == step:
                    raise fault
            return function(path, *others)

        return call

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "write_bytes", counted(Path.write_bytes))
        patch.setattr(Path, "rename", counted(Path.rename))
        patch.setattr(shutil, "move", counted(shutil.move))
        yield seen


def assert_all_old_or_all_new(run, folder, every=1):
    """`run` rewrites `folder`, and returns its outcome. The faults take turns."""
    old, outcomes = contents(folder), []
    shutil.copytree(folder, saved := folder.with_name("saved"))
    for number in count():
        step, fault = 1 + number * every, (KeyboardInterrupt(), FULL_DISK)[number % 2]
        with failing(folder, step, fault) as seen:
            outcome = run()
        if len(seen) < step:
            break
        assert outcome.status and ".fsr-draft" not in outcome.err
        outcomes.append(contents(folder))
        shutil.rmtree(folder)
        shutil.copytree(saved, folder)
    new = contents(folder)
    assert outcome.status == 0 and new != old and old in outcomes
    assert all(found in (old, new) for found in outcomes)
    return new
