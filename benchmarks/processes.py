"""Time a whole process, and find its peak memory."""

import os
import shlex
import subprocess
import sys
from functools import partial
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage

from benchmarks.timing import Timing, seconds_of
from fsr.core.errors import FsrError

CHECKOUT = Path(__file__).parent.parent
_BYTES_A_MEMORY_UNIT = 1 if sys.platform == "darwin" else 1024


def time_process(
    title: str, line: str, folder: Path, cache: Path | None = None, checkout: Path = CHECKOUT
) -> Timing:
    """Run `python -m line` in `folder`, with `cache` in the place of the user's."""
    changes = {"PYTHONPATH": str(checkout), **({"FSR_CACHE": str(cache)} if cache else {})}
    # A process inherits its parent's peak memory, so a small one stands between.
    command = [sys.executable, "-m", __name__, sys.executable, "-m", *shlex.split(line)]
    run = subprocess.run(
        command, cwd=folder, env=os.environ | changes, capture_output=True, text=True
    )
    if run.returncode:
        raise FsrError(f"{line} failed:\n{run.stderr[-2000:]}")
    seconds, memory = map(float, run.stdout.split())
    return Timing(title, seconds, remark=f"{memory / 1e9:.2f} GB")


if __name__ == "__main__":
    print(seconds_of(partial(subprocess.check_call, sys.argv[1:], stdout=subprocess.DEVNULL)))
    print(getrusage(RUSAGE_CHILDREN).ru_maxrss * _BYTES_A_MEMORY_UNIT)
