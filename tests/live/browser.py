"""Chromium with a file as its camera, and no way out of this computer."""

import re
import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.live.performer import PATIENCE_SECONDS

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--use-fake-device-for-media-stream",
]


def launch(playwright, camera_file):
    """The file is `.mjpeg`, which plays at 30 frames a second, again and again."""
    camera = f"--use-file-for-fake-video-capture={camera_file}"
    return playwright.chromium.launch(executable_path=CHROMIUM, args=[*_FLAGS, camera])


@contextmanager
def watched_page(context):
    """It fails its test if a script fails, or if anything is loaded from elsewhere."""
    expect.set_options(timeout=1000 * PATIENCE_SECONDS)
    context.set_default_timeout(1000 * PATIENCE_SECONDS)
    page, errors, hosts = context.new_page(), [], set()
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
    yield page
    assert (errors, hosts - {None}) == ([], {"127.0.0.1"})


def see(page, text):
    expect(page.get_by_text(text).filter(visible=True).first).to_be_visible()


def press(page, button):
    """By the key that it shows."""
    found = page.get_by_role("button", name=re.compile(f"^{button}"))
    expect(found).to_be_enabled()
    page.keyboard.press(found.locator("kbd").inner_text().replace("⌫", "Backspace"))
