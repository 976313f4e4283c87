import numpy as np
import pytest

from fsr.live.frames import Frame, SteadyClock
from fsr.live.prompt import Flaw, Phase, Prompt
from tests.live.signer import look, spelled


def steady(times, place=lambda seconds: seconds):
    clock = SteadyClock()
    hands = (None if place(t) is None else np.full((21, 3), place(t), np.float32) for t in times)
    return [due for one in zip(times, hands, strict=True) for due in clock.push(Frame(*one, None))]


@pytest.mark.parametrize("rate", [7, 24, 30, 60])
def test_any_uneven_rate_becomes_thirty_frames_a_second(rate):
    jitter = np.random.default_rng(0).uniform(-0.4, 0.4, 2 * rate - 1)
    frames = steady([5, *(5 + (np.arange(1, 2 * rate) + jitter) / rate), 7])
    assert [frame.points[0, 0] for frame in frames] == pytest.approx(5 + np.arange(61) / 30)


def test_no_hand_is_invented_where_it_was_lost():
    frames = steady([0, 0.1, 0.2], lambda seconds: None if seconds == 0.1 else 1)
    assert [frame.points is not None for frame in frames] == [1, 1, 0, 0, 0, 1, 1]


def test_a_day_in_a_hidden_tab_is_one_gap():
    assert [frame.follows_gap for frame in steady([0, 86_400, 86_400.04])] == [False, True, False]


def test_a_clock_that_steps_back_starts_anew():
    assert len(steady([9, 0, 1 / 30])) == 3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"jpeg": "AAAA"}, "picture cannot be read"),
        ({"jpeg": ""}, "picture cannot be read"),
        ({"width": 160}, "picture cannot be read"),
        ({"width": 640}, "picture cannot be read"),
        ({"width": 60_000}, "Check the width"),
        ({"seconds": "nan"}, "Check the seconds"),
        ({"do": "fly"}, "Check the request"),
    ],
)
def test_a_bad_picture_gets_a_message_and_the_next_is_read(caller, change, message):
    assert message in caller.ask(**look(0) | change)["fault"]
    assert caller.ask(**look(1)) == {"hand": None}


@pytest.mark.parametrize(
    ("shown", "stall", "flaw"),
    [
        (lambda word: [*word, *[None] * 30], 0, None),
        (lambda word: [*word, *[None] * 30], 0.5, Flaw.GAP),
        (lambda word: [*word[:5], *[None] * 30], 0, Flaw.LOST),
        (lambda word: [*word, *[word[-1]] * 300], 0, Flaw.LATE),
        (lambda word: [*[word[0]] * 30, *[None] * 30], 0, Flaw.FEW_SHAPES),
    ],
)
def test_a_word_that_was_cut_short_is_not_kept(shown, stall, flaw):
    clock, prompt = SteadyClock(), Prompt(tuple("LAB"), countdown=0, letter_seconds=1)
    for number, points in enumerate(shown(spelled("LAB"))):
        for frame in clock.push(Frame(number / 30 + stall * (number > 20), points, None)):
            if prompt.phase is not Phase.OVER:
                prompt.push(frame)
    assert (prompt.phase, prompt.flaw()) == (Phase.OVER, flaw)
