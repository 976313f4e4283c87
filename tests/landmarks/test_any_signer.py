"""What real people do and the default synthetic signers do not, in simulation."""

import json
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

from fsr.corpus.records import Corpus, Recording
from fsr.recognizer import Recognizer
from fsr.synthetic import idle, session, spell
from tests.brief import BRIEF
from tests.corpus.scenes import open_source
from tests.landmarks.takes import points


@pytest.fixture
def stored(tmp_path):
    def store(*parts):
        np.save(path := tmp_path / f"{len(list(tmp_path.iterdir()))}.npy", np.concatenate(parts))
        return path

    return store


def letter_accuracy(recognizer, words, signer):
    read = (recognizer.recognize(spell(word, signer).as_landmarks()).text for word in words)
    return 1 - sum(map(Levenshtein.distance, words, read)) / len("".join(words))


def streamed(recognizer, source, **options):
    return [word.text for word in recognizer.recognize_words(source, **options)]


def lowered(hand, pixels, frames=12):
    """The hand on its way down from the frame `hand`."""
    return hand + np.linspace(0, pixels, frames)[:, None, None] * [0, 1, 0]


@pytest.mark.parametrize(("signer", "least"), [("slow", 0.9), ("shaky", 0.9), ("fast", 0.65)])
def test_single_letters_teach_words_at_any_pace(of_single_letters, signer, least):
    words = ["PLAN", "SALON", "OPAL", "LAS", "NASA", "POLAN", "SPAN", "ALPS"]
    assert letter_accuracy(of_single_letters, words, signer) >= least


@pytest.mark.parametrize("signer", ["VII", "shaky"])
def test_moving_letters_are_told_from_their_still_shapes(of_single_letters, signer):
    """Blind to movement, it would read at most one of each pair."""
    pairs = [("SĄ", "SA"), ("PĄS", "PAS"), ("ŁAN", "LAN"), ("PŁAS", "PLAS"), ("NÓP", "NOP")]
    right = [[letter_accuracy(of_single_letters, [w], signer) == 1 for w in pair] for pair in pairs]
    assert sum(map(all, right)) >= 3


def test_a_long_unsteady_hold_is_one_letter(of_single_letters):
    for letter, signer in product("ALNOPS", ["slow", "shaky"]):
        assert len(of_single_letters.recognize(spell(letter, signer).as_landmarks()).letters) == 1


def test_a_single_letter_is_not_doubled(of_single_letters):
    for word in "ALA", "ANA", "APA", "LASA":
        read = of_single_letters.recognize(spell(word, "V").as_landmarks()).text
        assert len(read) >= 3 and all(a != b for a, b in pairwise(read))


def moved(start, end, frames, arc=0):
    """Eased from one frame to another, and bent by `arc` on the way."""
    share = np.sin(np.linspace(0, np.pi / 2, frames))[:, None, None] ** 2
    return start + share * (end - start) + 4 * share * (1 - share) * arc


def palm_length(hand):
    return np.linalg.norm(hand[9] - hand[0])


@pytest.mark.parametrize("letter", "LNP")
def test_a_slow_signer_may_double_a_letter_by_making_it_again(of_single_letters, stored, letter):
    first, second = points("A")[0], points(letter)[0]
    away = first - second + palm_length(second) * np.array([1.5, 1, 0])
    start = [first] * 90, moved(first, second, 10), [second] * 90
    path = stored(*start, moved(second, second, 12, away), [second] * 90)
    assert of_single_letters.recognize(path).text == f"A{letter}{letter}"


def test_a_doubled_letter_may_slide_as_soon_as_it_is_made(of_single_letters, stored):
    right = 0
    for (x, y), side in product(["NP", "NS", "PN", "PS", "SN", "SP"], [-1, 1]):
        first, second = points(x)[0], points(y)[0]
        slid = second + palm_length(second) * np.array([1.2 * side, 0, 0])
        moves = moved(first, second, 5), [second] * 2, moved(second, slid, 8)
        word = of_single_letters.recognize(stored([first] * 10, *moves, [slid] * 10))
        right += word.text == x + y + y
    assert right >= 8  # Of 12.


def test_waiting_on_the_first_and_last_letter_hides_no_quick_one(of_single_letters, stored):
    word = points("PLAN")
    assert of_single_letters.recognize(stored(word[[0] * 60], word, word[[-1] * 60])).text == "PLAN"


def test_still_pictures_are_enough_to_train_on_and_to_read(stored):
    pictures = (
        Recording(letter + signer, signer, (letter,), "train", open_source(stored(frames[:1])))
        for signer in ("I", "II", "III")
        for letter in "ABLW"
        for frames in [points(letter, signer)]
    )
    recognizer = Recognizer.train(Corpus("pictures", tuple(pictures), True), settings=BRIEF)
    assert recognizer.recognize(spell("WALB", "VI").as_landmarks()).text == "WALB"
    assert recognizer.recognize(stored(points("L")[:1])).text == "L"


def test_a_corpus_at_60_frames_a_second_gives_the_same_model(tmp_path):
    def trained(fps):
        (folder := tmp_path / str(fps)).mkdir()
        for letter in "AW":
            np.save(folder / f"{letter}.npy", points(letter).repeat(fps // 30, axis=0))
        rows = "path,signer,label,split\nA.npy,I,A,train\nW.npy,I,W,train\n"
        (folder / "manifest.csv").write_text(rows)
        (folder / "corpus.toml").write_text(f"[camera]\nfps = {fps}\n")
        return Recognizer.train(folder, settings={"improved": {"steps": 10}}).model.arrays()

    np.testing.assert_equal(trained(60), trained(30))


def test_either_hand_needs_no_flag(of_single_letters, stored):
    left = [640, 0, 0] + points("ŁAPS") * [-1, 1, 1]
    assert of_single_letters.recognize(stored(left)).text == "ŁAPS"


@pytest.mark.parametrize("kind", ["resting", "waving"])
def test_an_idle_hand_is_no_word(of_single_letters, kind):
    sources = [idle(kind, "VI", seed).as_landmarks() for seed in range(10)]
    assert sum(bool(of_single_letters.recognize(source).text) for source in sources) <= 1
    assert sum(len(streamed(of_single_letters, source)) for source in sources) <= 1


def test_plain_output_marks_what_is_unsure(fsr, of_single_letters, stored, tmp_path):
    of_single_letters.save(tmp_path / "m.fsr")
    frames = points("PLAN")
    assert fsr("recognize --model m.fsr", stored(frames)).out == "PLAN\n"
    (tmp_path / "words.txt").write_text("sos\n")
    listed = fsr("recognize --model m.fsr --lexicon words.txt", stored(frames))
    assert listed.out == "SOS\t(doubtful; not in the list)\n"
    frames[1:4] = np.nan
    assert fsr("recognize --model m.fsr", stored(frames)).out == "PLAN\t(no hand in 3 frames)\n"
    details = json.loads(fsr("recognize --json --model m.fsr", stored(frames)).out)
    assert (details["doubtful"], details["frames_without_hand"]) == (False, 3)


@pytest.mark.parametrize(
    ("option", "needed"), [("--n-best", "--json"), ("--pause", "--continuous")]
)
def test_an_option_without_effect_is_noted(fsr, model, stored, option, needed):
    line = f"recognize {option} 2 --model", model, stored(points("WAL"))
    assert f"{option} has no effect without {needed}" in fsr(*line).err
    assert "no effect" not in fsr(*line, needed).err


def test_a_word_may_start_with_the_letter_that_was_held(of_single_letters):
    words = ["NAP", "PAL", "LAP", "ALP", "PLAN"]
    source = session(words, "VI", lower=False).as_landmarks()
    assert streamed(of_single_letters, source) == words
    assert streamed(of_single_letters.with_dictionary(words), source) == words


def test_a_slow_signer_s_letters_are_no_pauses(of_single_letters):
    source = spell("PLAN", "slow").as_landmarks()
    assert streamed(of_single_letters, source) == ["PLAN"]
    assert len(streamed(of_single_letters, source, pause=1)) > 1


@pytest.mark.parametrize("leaves_the_picture", [False, True])
def test_a_short_word_may_be_spelled_lower(landmark_recognizer, stored, leaves_the_picture):
    high, low = points("BAL"), points("WA") + np.array([0, 220, 0])
    way = np.linspace(high[-1], low[0], 12) * (np.nan if leaves_the_picture else 1)
    assert streamed(landmark_recognizer, stored(high, way, low)) == ["BAL", "WA"]
    assert streamed(landmark_recognizer, stored(low, np.linspace(low[-1], high[0], 12), high)) == [
        "WA",
        "BAL",
    ]


@pytest.mark.parametrize("pixels", [0, 60, 160, 300])
def test_a_recording_is_cut_alike_as_a_stream(landmark_recognizer, stored, pixels):
    word = points("WAL")
    up, down = lowered(word[0], pixels)[::-1], lowered(word[-1], pixels)
    path = stored(up[[0] * 10], up, word, down, down[[-1] * 5])
    alone, (in_stream,) = (
        landmark_recognizer.recognize(path),
        landmark_recognizer.recognize_words(path),
    )
    assert alone.text == "WAL"
    assert [replace(one, confidence=0) for one in in_stream.letters] == [
        replace(one, confidence=0) for one in alone.letters
    ]


def test_a_letter_that_moves_far_down_is_not_the_way_down():
    recordings = tuple(
        Recording(
            f"{s}{letter}{take}", s, (letter,), "train", spell(letter, s, take).as_landmarks()
        )
        for s in ("I", "III")
        for letter in "ANŃP"
        for take in range(2)
    )
    recognizer = Recognizer.train(Corpus("synthetic", recordings, True), settings=BRIEF)
    for word in "PAŃ", "NAP":
        source = spell(word, "VI").as_landmarks()
        assert [recognizer.recognize(source).text] == streamed(recognizer, source) == [word]


@pytest.mark.parametrize("lost", [slice(None, 16), slice(-16, None), slice(18, 29)])
def test_a_word_that_lost_frames_is_one_word_and_marked(landmark_recognizer, stored, lost):
    word = points("WALB")
    word[lost] = np.nan
    path = stored(word)
    (in_stream,) = landmark_recognizer.recognize_words(path)
    assert landmark_recognizer.recognize(path).frames_without_hand == len(word[lost])
    assert "no hand in" in in_stream.marked()


@pytest.mark.parametrize("pixels", [90, 300], ids=["near the edge", "far"])
def test_a_hand_that_is_seen_to_come_and_go_has_lost_nothing(landmark_recognizer, stored, pixels):
    word = points("WAL")
    up, down = (lowered(hand, pixels, frames=4) for hand in word[[0, -1]])
    away = np.full_like(word[:20], np.nan)
    path = stored(away, up[::-1], word, down, away)
    words = [landmark_recognizer.recognize(path), *landmark_recognizer.recognize_words(path)]
    assert [word.frames_without_hand for word in words] == [0, 0]


def test_a_word_ended_by_the_caller_does_not_repeat_its_held_letter(landmark_recognizer):
    stream, word = landmark_recognizer.stream(), points("WAL")
    assert not any(stream.push(frame).word for frame in word)
    assert stream.end_word().text == "WAL"
    assert not any(stream.push(frame).partial for frame in word[[-1, -2] * 60])
    assert stream.finish() is None
