"""The tasks behind `invoke TASK` and `fsr TASK`."""

from invoke import Collection, Task

from fsr import __version__
from fsr.cli import (
    air,
    comparing,
    data,
    htk,
    inspection,
    live,
    reading,
    recognition,
    tables,
    webcam,
)
from fsr.cli.command import handle_os_errors
from fsr.cli.help import use_typed_help
from fsr.cli.overview import Overview

use_typed_help()

namespace = Collection(
    *(
        member
        for module in (
            tables,
            comparing,
            data,
            webcam,
            inspection,
            recognition,
            reading,
            htk,
            live,
            air,
        )
        for member in vars(module).values()
        if isinstance(member, Task)
    )
)


def main() -> None:
    with handle_os_errors():
        Overview(name="fsr", binary="fsr", version=__version__, namespace=namespace).run()
