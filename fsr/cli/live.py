"""The task that serves the page."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from time import sleep
from typing import Annotated

from annotated_types import Ge, Le

from fsr.cli.command import command
from fsr.cli.hand_model import HandModelOption
from fsr.cli.options import SettingsFile, open_settings
from fsr.cli.recognition import ModelCode


@command()
def live(
    *,
    model: Annotated[
        Path | None, "asl, or a model from train or air-train (default: the page's newest)."
    ] = None,
    recipe: ModelCode = None,
    corpus: Annotated[Path, "Folder to record in, new or old (default: webcam-corpus)."] = Path(
        "webcam-corpus"
    ),
    port: Annotated[int, "Port (default: 8642; 0 for any free one).", Ge(0), Le(65535)] = 8642,
    hand_model: HandModelOption,
    settings: SettingsFile = None,
) -> None:
    """Serve a page on this computer that records, trains and reads with your webcam."""
    from fsr.core.extras import import_extra

    import_extra("aiohttp", "webcam", "This serves a page")
    from fsr.frontends.landmarks.tracking import HandFollower, open_networks
    from fsr.live.app import App
    from fsr.live.server import serving

    new_tracker = partial(HandFollower, open_networks())
    app = App(corpus, new_tracker, model=model, recipe=recipe, settings=open_settings(settings))
    with serving(app, port) as address, suppress(KeyboardInterrupt):
        print(f"Open {address} in your browser.")
        print(f"Takes and models are saved in {corpus}. Ctrl+C stops.", flush=True)
        while True:
            sleep(3600)  # Unlike waiting for a thread, this hears Ctrl+C on Windows too.
