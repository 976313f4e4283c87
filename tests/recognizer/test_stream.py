import cloudpickle
import numpy as np
import pytest

from fsr.core.errors import FsrError
from fsr.synthetic import session, spell

WORDS = ["BAL", "WA", "L", "ALBA"]


@pytest.mark.parametrize("lower", [True, False], ids=["hand lowered", "hand held"])
def test_each_word_of_a_long_recording_is_found(recognizer, lower):
    source = session(list(map(tuple, WORDS)), "VI", lower=lower)
    words = list(recognizer.recognize_words(source))
    assert [word.text for word in words] == WORDS
    for word, (first, end) in zip(words, source.spans, strict=True):
        # After a pause, a word starts halfway through the slow move to its first letter.
        assert word.letters[0].first_frame == pytest.approx(first, abs=12)
        # Nothing shows where a lone letter ends and the pause on it begins.
        if lower or len(word.letters) > 1:
            assert word.letters[-1].end_frame == pytest.approx(end, abs=8)


def test_partial_results_grow_and_a_dropped_frame_changes_nothing(recognizer):
    stream, frames = recognizer.stream(), list(spell(tuple("WALB"), "VI").frames())
    frames[20] = np.full_like(frames[20], np.nan)
    updates = [stream.push(frame) for frame in frames]
    assert list(dict.fromkeys(u.partial for u in updates)) == ["", "W", "WA", "WAL", "WALB"]
    assert not any(update.word for update in updates)
    assert stream.finish().text == "WALB"
    assert stream.finish() is None


def test_memory_does_not_grow_with_the_recording(recognizer):
    front_end = recognizer.input_for(recognizer.card.description).front_end
    hands = list(front_end.hands(session([tuple("BAL")], "VI")))
    stream, sizes, words = recognizer.stream(), [], []
    for _ in range(6):
        words += [update.word.text for update in map(stream.push_hand, hands) if update.word]
        sizes.append(len(cloudpickle.dumps(stream)))
    assert words == ["BAL"] * 6
    assert sizes[-1] < sizes[0] + 100


def test_a_drifting_hand_loses_no_letter(recognizer):
    stream = recognizer.stream()
    for frame, depth in enumerate(spell(tuple("BAWL")).frames()):
        stream.push(np.roll(depth, 2 * frame, axis=1))  # About 12 cm a second.
    assert stream.finish().text == "BAWL"


@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_raw_millimetres_are_refused(recognizer, dtype):
    with pytest.raises(FsrError, match=r"depth \* 0.001"):
        recognizer.stream().push(np.full((424, 512), 900, dtype))
