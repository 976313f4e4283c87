"""The page in Chromium."""

import re
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from threading import Event
from urllib.parse import urljoin, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from fsr.live.app import App
from fsr.live.server import serving
from fsr.models.settings import ImprovedSettings, Settings
from fsr.prepare.opening import open_corpus
from fsr.recognizer import Recognizer
from tests.live.browser import CHROMIUM, launch, press, see, watched_page
from tests.live.performer import STALL
from tests.live.signer import (
    BRIEF,
    away,
    held,
    in_the_air,
    raised_and_lowered,
    record,
    spelled,
    write_camera_file,
)
from tests.pages import CHECKOUT

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")

NAME = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    camera_file = write_camera_file(tmp_path_factory.mktemp("camera") / "signer.mjpeg")
    with sync_playwright() as playwright, launch(playwright, camera_file) as browser:
        yield browser


@pytest.fixture
def page(browser):
    with browser.new_context(permissions=["camera"]) as context, watched_page(context) as page:
        yield page


@pytest.fixture
def served(page, folder, performer):
    """The first server's page is opened. A later one takes over its port, as after a restart."""
    ports = [0]

    @contextmanager
    def serve(model=None, settings=BRIEF):
        app = App(folder, lambda: performer, model=model, settings=settings)
        with serving(app, ports[-1]) as address:
            if not ports[-1]:
                page.goto(address)
            ports.append(urlsplit(address).port)
            expect(page.locator("main")).to_be_visible()
            yield app
        see(page, "The server has stopped")

    return serve


def choose(page, text, signer="Ann", kind="letters", takes="1"):
    page.get_by_role("button", name="1 Record").click()
    page.get_by_label("What to record").select_option(f"My own {kind}")
    page.locator("#own-list textarea").fill(text)
    page.locator("#plan details").evaluate("details => details.open = true")
    for label, value in ("Takes of each", takes), ("Countdown", "0"), ("Seconds a", "0.6"):
        page.get_by_label(label).fill(value)
    name_signer(page, signer)


def name_signer(page, signer):
    page.locator("[name=signer]").fill(signer)
    page.keyboard.press("Enter")
    see(page, f"Signer {signer} ·")


def record_all(page, performer, letter="A"):
    performer.holds(held(letter)[0])
    press(page, "Start")
    see(page, "All is recorded")


def listed(folder):
    return [(r.signer, "".join(r.letters), r.split) for r in open_corpus(folder).recordings]


def expect_answers(page, *texts):
    expect(page.locator(".answers strong")).to_have_text(list(texts)[::-1])


def test_from_nothing_to_a_word(page, served, performer, folder):
    with served():
        see(page, "78 takes missing")
        see(page, "No hand in view")
        choose(page, "a b l", NAME, takes="2")
        see(page, "6 takes missing")
        press(page, "Start")
        see(page, "Show your hand")
        expect(page.locator("#cue-text")).to_have_text("A")
        performer.obeys("ABL", folder)
        see(page, "All is recorded")
        expect(page.locator("#joints")).to_have_attribute("d", re.compile(r"^(M[^M]+){21}$"))
        performer.holds(None)
        press(page, "Redo L")
        expect(page.locator("#cue-text")).to_have_text("L")
        performer.holds(held("L", 6)[0])
        see(page, "All is recorded")
        assert listed(folder) == [(NAME, letter, "train") for letter in "ABLABL"]
        assert open_corpus(folder).recordings[-1].id.startswith("takes/0007")

        performer.holds(None)
        press(page, "Go on to Train")
        see(page, "6 takes of 3 letters")
        press(page, "Train")
        see(page, "of 3 unseen takes read right")
        assert page.locator("#signers option").all_text_contents() == [NAME]

        press(page, "Go on to Read")
        see(page, "Any spelling can be read")
        performer.performs(spelled("LAB"))
        expect_answers(page, "LAB")
        press(page, "Clear")
        expect_answers(page)

        page.reload()
        page.get_by_role("button", name="1 Record").click()
        see(page, "No take is missing")
        see(page, f"Signer {NAME} · for training")
    assert performer.real_times[:50] == sorted(set(performer.real_times[:50]))
    assert performer.rgb[10, 10, 1] > 200  # The first bar is white, unless it is mirrored.


def test_the_ready_model_is_offered_and_improved_by_a_few_takes(page, served, performer, folder):
    with served() as app:
        see(page, "it has a ready ASL model")
        page.keyboard.press("3")
        assert app.models.speller is None
        press(page, "Use the ready ASL model")
        see(page, "Any spelling can be read")
        press(page, "Improve the model")
        see(page, "26 takes missing")
        choose(page, "L W")
        performer.obeys("LW", folder)
        press(page, "Start")
        see(page, "All is recorded")
        performer.holds(None)
        press(page, "Go on to Train")
        expect(page.get_by_label("Start from")).to_have_value("ready")
        press(page, "Train")
        see(page, "2 of 2 training takes read right")
        press(page, "Go on to Read")
        see(page, "model-1.fsr knows A B C D")
        performer.performs(spelled("LW"))
        expect_answers(page, "LW")
        page.get_by_text("Word list", exact=True).click()
        page.get_by_label("Words that you will spell").fill("cat\ndog")
        page.get_by_role("button", name="Use this list").click()
        see(page, "from a list of 2 words")
        performer.performs(spelled("LW"))
        see(page, "Not in the list")


def test_a_refused_camera_missing_models_and_bad_fields_are_explained(page, served, performer):
    page.context.clear_permissions()
    page.context.grant_permissions([])
    with served():
        see(page, "The camera was refused")
        page.context.grant_permissions(["camera"])
        press(page, "Try again")
        see(page, "No hand in view")
        for key, text in ("2", "too little"), ("4", "needs an air-writing"), ("3", "no model yet"):
            page.keyboard.press(key)
            see(page, text)
    see(page, "with the same options")
    with served():
        press(page, "Go to Record")
        page.get_by_label("Takes of each").fill("")
        see(page, "Takes of each: type a whole number from 1 to 50.")
        page.get_by_label("Takes of each").fill("1")
        page.locator("[name=signer]").fill("")
        see(page, "Type a name for the signer")
        expect(page.get_by_role("button", name="Start")).to_be_disabled()


def test_a_server_that_hangs_is_named_and_gets_no_more_pictures(page, served, performer):
    free, sent = Event(), []
    performer.pose = lambda: free.wait() and held("A")[0]
    page.on("websocket", lambda socket: socket.on("framesent", lambda text: sent.append(text)))
    with served():
        try:
            see(page, "fsr does not answer")
            assert sum('"look"' in text for text in sent) == 2
            page.keyboard.press("3")
            see(page, "Loading the model and the word list")
        finally:
            free.set()
        expect(page.locator("#waiting")).to_be_hidden()
        expect(page.locator("#bones")).to_have_attribute("d", re.compile("M"))


@pytest.mark.skipif(not find_spec("av"), reason="needs the extra webcam")
def test_each_signer_agrees_to_video_for_themselves(page, served, performer, folder):
    box, sign = page.get_by_label("Save video too"), page.locator("#filming")
    with served():
        choose(page, "A")
        page.get_by_text("Ann agrees to be filmed").click()
        expect(sign).to_have_text("● Video of Ann is saved")
    with served():
        expect(box).to_be_checked()
        record_all(page, performer)
        name_signer(page, "Bob")
        expect(box).not_to_be_checked()
        expect(sign).to_be_hidden()
        box.click()
        box.click()
        record_all(page, performer)  # Space does not tick the box again.
        box.click()
        expect(sign).to_be_visible()
        page.reload()
        see(page, "no video, only the hand's points")
        expect(box).not_to_be_checked()
    assert [file.name for file in folder.glob("videos/*")] == ["0001_Ann_A.mp4"]


def test_a_word_that_was_cut_short_comes_again_and_its_split_stays_in_sight(
    page, served, performer, folder
):
    with served():
        choose(page, "LAB", kind="words")
        page.get_by_label("Use them for").select_option("test")
        page.get_by_label("Use them for").focus()
        press(page, "Start")
        see(page, "Show your hand")
        performer.performs(held("L")[:30], away(30))
        see(page, "The hand showed too few letters, so LAB comes again.")
        performer.performs(spelled("LAB"), held("B")[: 146 - len(spelled("LAB"))])
        see(page, "Time ran out before the hand left the picture, so LAB comes again.")
        performer.performs(away(60), spelled("LAB"))
        see(page, "Saved LAB.")
        assert listed(folder) == [("Ann", "LAB", "test")]
        page.reload()
        see(page, "Signer Ann · for testing")
        expect(page.get_by_label("Use them for")).to_be_visible()


def test_train_asks_the_signer_of_a_bad_take_and_leaves_the_form(
    page, served, performer, caller, signer, folder
):
    record(caller, signer, folder, "AB", "ABAB", takes=2, signer="Ann")
    record(caller, signer, folder, "AB", "ABAA", takes=2, signer="Bob")
    before = [one.id for one in open_corpus(folder).recordings]
    with served():
        choose(page, "BA", "Ann", "words")
        page.get_by_label("Use them for").select_option("test")
        page.keyboard.press("2")
        press(page, "Train")
        expect(page.locator("#mistakes td")).to_have_text(["Bob", "B", "A", "1 of 1 take"])
        press(page, "Record A, B again, as Bob")
        see(page, "Bob, please record A, B again")
        see(page, "Signer Bob · for training")
        record_all(page, performer)
        after = open_corpus(folder).recordings
        assert [one.id for one in after if one.id in before] == before[:4]
        assert [(one.signer, one.split) for one in after[4:]] == [("Bob", "train")] * 4
        page.get_by_role("button", name="Back to the form").click()
        see(page, "Signer Ann · for testing")


def test_a_take_is_shown_moved_removed_and_brought_back(page, served, performer, folder):
    with served():
        choose(page, "A", takes="2")
        record_all(page, performer)
        page.get_by_role("button", name="A: 2 of 2").click()
        expect(page.locator(".take path").last).to_have_attribute("d", re.compile(r"^(M[^M]+){6}$"))
        page.get_by_role("button", name="Move to testing").first.click()
        see(page, "For testing")
        page.get_by_role("button", name="Remove").last.click()
        see(page, "2 takes missing")
        assert listed(folder) == [("Ann", "A", "test")]
        for missing in "1 take missing", "No take is missing":
            press(page, "Undo")
            see(page, missing)
        assert listed(folder) == [("Ann", "A", "train")] * 2


def test_a_deleted_take_and_a_damaged_model_do_not_stop_recording(
    page, served, performer, trained_folder
):
    (trained_folder / "takes/0010_signer1_L.npy").unlink()
    (trained_folder / "models/model-1.fsr").write_text("damaged")
    with served():
        see(page, "1 take missing")
        record_all(page, performer, "L")
        page.keyboard.press("3")
        see(page, "model-1.fsr is damaged")
    ids = [one.id for one in open_corpus(trained_folder).recordings]
    assert ids[-2:] == ["takes/0009_signer1_W.npy", "takes/0011_signer1_L.npy"]


def test_a_restart_says_what_it_has_ended(page, served, trained_folder):
    with served(settings=Settings(improved=ImprovedSettings(steps=10**6))):
        page.keyboard.press("2")
        press(page, "Train")
        see(page, "Learn from all takes")
        page.keyboard.press("1")
        page.get_by_role("button", name="L: 1 of 1").click()
        page.get_by_role("button", name="Record all again").click()
        see(page, "Show your hand")
    with served():
        see(page, "The retake of L was not finished. The old takes stay.")
        page.keyboard.press("2")
        see(page, "Training ended when the server stopped")


def test_keys_gaps_and_leaving_add_and_lose_no_word(page, served, performer, trained_folder):
    word = spelled("LAB")
    page.context.grant_permissions(["camera", "clipboard-read", "clipboard-write"])
    with served():
        see(page, "Any spelling can be read")
        performer.performs(word[:20], STALL, word[20:], away(40))
        expect_answers(page, "LAB")
        see(page, "Pictures were lost")

        # Time stands still while the test presses a key, or the held letter would end the word.
        with performer.paused_after(word):
            press(page, "End word")
            expect_answers(page, "LAB", "LAB")
            performer.holds(word[-1])
        performer.performs(word[[-1] * 30], then=lambda: performer.holds(None))
        performer.performs(away(40))
        expect_answers(page, "LAB", "LAB")
        expect(page.get_by_text("Pictures were lost")).to_have_count(1)
        with performer.paused_after(spelled("BAL")):
            page.keyboard.press("1")
            see(page, "Signer signer1")
        page.keyboard.press("3")
        expect_answers(page, "LAB", "LAB", "BAL")

        page.get_by_role("button", name="Copy").click()
        see(page, "Copied.")
        assert page.evaluate("navigator.clipboard.readText()") == "LAB LAB BAL"
        with page.expect_download() as saved:
            page.get_by_role("button", name="Save as text").click()
        lines = Path(saved.value.path()).read_text("utf-8").splitlines()
        assert len(lines) == 3 and re.match("LAB\t.*Pictures were lost", lines[0])


def test_the_word_list_that_is_shown_is_the_one_in_use(page, served, performer, trained, tmp_path):
    Recognizer.load(trained[1]["file"]).with_dictionary(["LAW", "BL"]).save(tmp_path / "listed.fsr")
    box = page.get_by_label("Words that you will spell")
    with served(tmp_path / "listed.fsr") as app:
        see(page, "from a list of 2 words")
        page.get_by_text("Word list", exact=True).click()
        expect(box).to_have_value(re.compile("LAW"))
        box.fill("")
        see(page, "not in use yet")
        page.get_by_role("button", name="Use this list").click()
        see(page, "Any spelling can be read")
        file = {"name": "words.txt", "mimeType": "text/plain", "buffer": b"bal\nla\nwal\n"}
        page.get_by_label("Or open a text file").set_input_files(file)
        see(page, "from a list of 3 words")
        elsewhere = urljoin(page.url, "icon.svg")
        for leave in page.reload, lambda: (page.goto(elsewhere), page.go_back()):
            leave()
            see(page, "from a list of 3 words")
            expect(box).to_have_value("bal\nla\nwal\n")
        performer.performs(spelled("LAB"))
        expect_answers(page, re.compile("^(BAL|LA|WAL)$"))
    assert not app.folder.path.exists()


@pytest.mark.skipif(not find_spec("torch"), reason="needs the extra air")
def test_a_finger_writes_its_digits_and_nothing_else(page, served, performer):
    with served(CHECKOUT / "tests/stored/0.2.0/air/model.npz"):
        see(page, "has learnt from synthetic")
        performer.performs(raised_and_lowered("2", 1))  # This model reads a mirrored 2 as 0.
        expect_answers(page, "2")
        seven = in_the_air("7")
        performer.performs(seven[:30], STALL, seven[30:], away(30))
        expect_answers(page, "2", "7")
        expect(page.get_by_text("Pictures were lost")).to_have_count(1)
