"""An ordinary Firefox, driven by WebDriver BiDi. Playwright needs a newer one than Debian has."""

import asyncio
import json
import os
import shutil
import subprocess
import time
from contextlib import ExitStack, contextmanager

import aiohttp

from tests.live.performer import PATIENCE_SECONDS

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
_PREFERENCES = {
    "app.normandy.enabled": False,
    "app.update.auto": False,
    "app.update.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "services.settings.server": "data:,",
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
    "media.navigator.permission.disabled": True,
    "media.navigator.streams.fake": True,
}


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"Waited in vain for {what}"
        time.sleep(0.1)


class Tab:
    def __init__(self, run, socket):
        self._run, self._socket = run, socket
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        self._run(self._socket.send_json({"id": 1, "method": method, "params": params}))
        answer = self._run(self._socket.receive_json(timeout=PATIENCE_SECONDS))
        assert answer["type"] == "success", answer
        return answer["result"]

    def open(self, url):
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def evaluate(self, expression):
        target = {"context": self.context}
        answer = self.send(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        return answer["result"].get("value")

    def see(self, text):
        wait_for(lambda: text in self.evaluate("document.body.innerText"), text)

    def type(self, keys):
        actions = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        keyboard = {"type": "key", "id": "keyboard", "actions": actions}
        self.send("input.performActions", context=self.context, actions=[keyboard])


@contextmanager
def firefox_tab(profile):
    profile.mkdir()
    lines = [f'user_pref("{name}", {json.dumps(value)});' for name, value in _PREFERENCES.items()]
    (profile / "user.js").write_text("\n".join(lines))
    command = [FIREFOX, "--headless", "--no-remote", "--remote-debugging-port=0", "--profile"]
    # It stops Firefox at any connection that would leave this computer.
    environment = os.environ | {"MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1", "HOME": str(profile)}
    with ExitStack() as stack:
        process = stack.enter_context(subprocess.Popen([*command, profile], env=environment))
        stack.callback(process.terminate)
        announced = profile / "WebDriverBiDiServer.json"
        wait_for(lambda: announced.exists() and announced.stat().st_size, "Firefox")
        run = stack.enter_context(asyncio.Runner()).run
        session, socket = run(_connect(json.loads(announced.read_text())["ws_port"]))
        stack.callback(lambda: run(session.close()))
        yield Tab(run, socket)


async def _connect(port):
    session = aiohttp.ClientSession()
    return session, await session.ws_connect(f"ws://127.0.0.1:{port}/session")
