"""Download the wheel of Google's that holds the hand model."""

import html
import os
import re
import subprocess
import sys
from http.client import HTTPException
from importlib.util import find_spec
from pathlib import Path
from urllib import request
from urllib.parse import unquote, urljoin, urlsplit

RELEASE = "mediapipe==0.10.21"
# The weights are the same in every wheel. Naming one lets any Python on any machine fetch it.
_PLATFORM = "manylinux_2_28_x86_64"
WHEEL = f"mediapipe-0.10.21-cp312-cp312-{_PLATFORM}.whl"

_INDEX_VARIABLES = ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL")
_MOST_BYTES = 64 * 2**20
_SECONDS_TO_WAIT = 60


class DownloadError(Exception):
    """The message is the reason, in one line."""


def download_wheel(folder: Path) -> Path:
    """By pip if it is there, since it knows the user's index, proxy and certificates."""
    if find_spec("pip"):
        _run_pip(folder)
    else:
        (folder / WHEEL).write_bytes(_fetch_from_index())
    return next(folder.glob("*.whl"))


def _run_pip(folder: Path) -> None:
    options = ["--no-deps", "--only-binary=:all:", "--disable-pip-version-check"]
    options += ["--platform", _PLATFORM, "--python-version", "3.12", "--dest", str(folder)]
    command = [sys.executable, "-m", "pip", "download", *options, RELEASE]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        raise DownloadError(done.stderr.strip().rpartition("\n")[2].removeprefix("ERROR: "))


def _fetch_from_index() -> bytes:
    named = filter(None, map(os.environ.get, _INDEX_VARIABLES))
    index = urlsplit(next(named, "https://pypi.org/simple"))
    host = index.netloc.rpartition("@")[2]
    passwords = request.HTTPPasswordMgrWithDefaultRealm()
    if index.username:
        passwords.add_password(None, host, unquote(index.username), unquote(index.password or ""))
    opener = request.build_opener(request.HTTPBasicAuthHandler(passwords))
    address = f"{index.scheme}://{host}{index.path.rstrip('/')}/mediapipe/"
    try:
        with opener.open(address, timeout=_SECONDS_TO_WAIT) as page:
            listing = page.read(_MOST_BYTES).decode(errors="replace")
        if not (link := re.search(f"href=[\"']([^\"']*{re.escape(WHEEL)}[^\"']*)", listing)):
            raise DownloadError(f"{host} does not list it")
        address = urljoin(page.url, html.unescape(link[1]))
        with opener.open(address, timeout=_SECONDS_TO_WAIT) as wheel:
            return bytes(wheel.read(_MOST_BYTES))
    except (OSError, HTTPException, ValueError) as error:
        raise DownloadError(f"{host}: {getattr(error, 'reason', error)}") from error
