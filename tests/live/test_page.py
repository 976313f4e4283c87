"""The page in Chromium. The camera repeats itself, so a busy machine only makes a test wait."""

import re
from importlib.util import find_spec
from threading import Event
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from fsr.live.server import serving
from fsr.prepare.opening import open_corpus
from tests.live.browser import CHROMIUM, launch
from tests.live.signer import held, in_the_air, spelled, write_camera_file
from tests.pages import CHECKOUT

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")

PATIENCE_MILLISECONDS = 120_000
NAME = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    camera_file = write_camera_file(tmp_path_factory.mktemp("camera") / "signer.mjpeg")
    with sync_playwright() as playwright, launch(playwright, camera_file) as browser:
        yield browser


@pytest.fixture
def page(browser):
    """It fails its test if a script fails, or if anything is loaded from elsewhere."""
    with browser.new_context(permissions=["camera"]) as context:
        context.set_default_timeout(PATIENCE_MILLISECONDS)
        page, errors, hosts = context.new_page(), [], set()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
        yield page
    assert (errors, hosts) == ([], {"127.0.0.1"})


def see(page, text):
    expect(page.get_by_text(text).filter(visible=True).first).to_be_visible()


def press(page, button):
    """By the key that it shows."""
    found = page.get_by_role("button", name=re.compile(f"^{button}"))
    expect(found).to_be_enabled()
    page.keyboard.press(found.locator("kbd").inner_text().replace("⌫", "Backspace"))


def test_from_nothing_to_a_word(page, app, signer, folder):
    with serving(app) as address:
        page.goto(address)
        see(page, "78 takes missing")
        see(page, "No hand in view")
        page.get_by_label("What to record").select_option("My own letters")
        page.get_by_label("Letters, with spaces").fill("a b l")
        page.get_by_text("More settings").click()
        for label, value in ("Takes of each", "2"), ("Countdown", "0.2"), ("Seconds a", "0.6"):
            page.get_by_label(label).fill(value)
        page.get_by_label("Signer").fill(NAME)
        page.keyboard.press("Enter")
        see(page, "6 takes missing")

        press(page, "Start")
        see(page, "Show your hand")
        expect(page.locator("#cue-text")).to_have_text("A")
        signer.obeys("ABL", folder)
        see(page, "All is recorded")
        expect(page.locator("#joints")).to_have_attribute("d", re.compile(r"^(M[^M]+){21}$"))
        signer.shows([])
        press(page, "Redo L")
        expect(page.locator("#cue-text")).to_have_text("L")
        signer.shows(held("L", 6))
        see(page, "All is recorded")
        takes = open_corpus(folder).recordings
        assert [(take.signer, *take.letters) for take in takes] == [(NAME, one) for one in "ABLABL"]
        assert takes[-1].id.startswith("takes/0007")

        press(page, "Go on to Train")
        see(page, "6 takes of 3 letters")
        press(page, "Train")
        see(page, "of 3 unseen takes read right")
        assert page.locator("#signers option").all_text_contents() == [NAME]

        signer.shows(spelled("LAB"))
        press(page, "Go on to Read")
        expect(page.locator("#words strong", has_text=re.compile("^LAB$")).first).to_be_visible()
        page.get_by_text("Word list").click()
        listed = {"name": "words.txt", "mimeType": "text/plain", "buffer": b"bal\nla\n"}
        page.get_by_label("Or open a text file").set_input_files(listed)
        see(page, "from a list of 2 words")
        see(page, "Not in the list")
        oldest = page.locator("#words li").last.element_handle()
        press(page, "Clear")
        oldest.wait_for_element_state("hidden")

        page.reload()
        page.get_by_role("button", name="1 Record").click()
        see(page, "No take is missing")
        expect(page.get_by_label("Signer")).to_have_value(NAME)


def test_a_refused_camera_missing_models_and_a_stopped_server_are_explained(page, app, signer):
    page.context.clear_permissions()
    page.context.grant_permissions([])
    with serving(app) as address:
        page.goto(address)
        see(page, "The camera was refused")
        page.context.grant_permissions(["camera"])
        press(page, "Try again")
        see(page, "No hand in view")
        for key, text in ("2", "too little"), ("4", "needs an air-writing"), ("3", "no model yet"):
            page.keyboard.press(key)
            see(page, text)
    see(page, "The server has stopped")
    with serving(app, urlsplit(address).port):
        see(page, "no model yet")
        signer.shows(held("A"))
        expect(page.locator("#bones")).to_have_attribute("d", re.compile("M"))
        press(page, "Go to Record")
        page.get_by_label("Signer").fill("")
        see(page, "Type a name for the signer")
        expect(page.get_by_role("button", name="Start")).to_be_disabled()


def test_pictures_are_dropped_while_the_server_is_busy(page, app, signer):
    free, sent = Event(), []
    signer.script = lambda: free.wait() and held("A")
    page.on("websocket", lambda socket: socket.on("framesent", lambda text: sent.append(text)))
    with serving(app) as address:
        try:
            page.goto(address)
            see(page, "78 takes missing")
            page.evaluate("""async () => {
                const video = document.querySelector("video");
                for (let frame = 0; frame < 20; frame++)
                    await new Promise((shown) => video.requestVideoFrameCallback(shown));
            }""")
            assert sum('"look"' in text for text in sent) == 2
        finally:
            free.set()
        expect(page.locator("#bones")).to_have_attribute("d", re.compile("M"))


@pytest.mark.skipif(not find_spec("torch"), reason="needs the extra air")
def test_a_finger_writes_a_digit(page, open_app, signer):
    signer.shows(in_the_air("2"))  # This model reads a mirrored 2 as 0.
    with serving(open_app(CHECKOUT / "tests/stored/0.2.0/air/model.npz")) as address:
        page.goto(address)
        expect(page.locator("#last-digits")).to_have_text("2")
        see(page, "has learnt from synthetic")
