"""The main path in Firefox, with its made-up camera."""

import pytest

from fsr.live.app import App
from fsr.live.server import serving
from fsr.prepare.opening import open_corpus
from tests.live.firefox import FIREFOX, firefox_tab
from tests.live.signer import BRIEF, held

BACKSPACE, ENTER = "\ue003", "\ue007"


@pytest.mark.skipif(not FIREFOX, reason="Firefox is not on PATH")
def test_from_nothing_to_a_word(performer, folder, tmp_path):
    def fill(selector, keys):
        tab.evaluate(f"document.querySelector('{selector}').focus()")
        tab.evaluate("document.activeElement.select?.()")
        tab.type(keys)

    app = App(folder, lambda: performer, settings=BRIEF)
    with serving(app) as address, firefox_tab(tmp_path / "profile") as tab:
        tab.open(address)
        tab.see("78 takes missing")
        tab.see("No hand in view")
        tab.evaluate("document.querySelector('#plan details').open = true")
        fill("#preset", "J")  # Just A B L O W
        for name, value in {"takes": "1", "countdown": "0", "signer": "Ann"}.items():
            fill(f"[name={name}]", value + ENTER)
        tab.see("5 takes missing")
        fill("[name=video]", ENTER * 2)
        tab.see("Signer Ann · for training · no video")
        performer.obeys("ABLOW", folder)
        tab.type(" ")
        tab.see("All is recorded")
        assert not tab.evaluate("document.querySelector('[name=video]').checked")
        performer.holds(None)
        for shown in "5 takes of 5 letters", "training takes read right", "Any spelling":
            tab.type(" ")
            tab.see(shown)
        performer.performs(held("W")[:24])
        tab.see("% sure")
        assert tab.evaluate("document.querySelector('#words strong').textContent") == "W"
        tab.type(BACKSPACE)
        assert tab.evaluate("document.querySelector('#words').children.length") == 0
    assert [(one.signer, *one.letters) for one in open_corpus(folder).recordings] == [
        ("Ann", letter) for letter in "ABLOW"
    ]
    assert performer.real_times[:50] == sorted(set(performer.real_times[:50]))
