"""Each file is read back by another library than the one that wrote it."""

import html
from fractions import Fraction

import numpy as np
import pytest

from fsr.core.errors import FsrError
from fsr.models.words import Letter, Word
from fsr.recognizer import save_words

TYPED = '<i>{Ł}\\N"&-->'
WORDS = [
    Word("AB", 0.9, (Letter("A", 3, 9, 0.1, 0.3, 0.9), Letter("B", 9, 15, 0.3, 0.5, 0.9))),
    Word(TYPED, 0.2, (Letter("Ł", 30, 45, 1.0, 1.5, 0.2),), doubtful=True),
]
TIERS = {
    "words": [(0.1, 0.5, "AB"), (1, 1.5, TYPED)],
    "letters": [(0.1, 0.3, "A"), (0.3, 0.5, "B"), (1, 1.5, "Ł")],
    "marks": [(1, 1.5, "doubtful")],
}
CUES = [(0.1, 0.5, "AB"), (1, 1.5, f"{TYPED}\n(doubtful)")]


def test_elan_gets_tiers_and_the_video(tmp_path):
    from speach import elan

    save_words(WORDS, out := tmp_path / "notes" / "a.eaf", video := tmp_path / "my clip.mp4")
    read = elan.read_eaf(out)
    assert {
        tier.ID: [(one.from_ts.sec, one.to_ts.sec, one.text) for one in tier] for tier in read
    } == TIERS
    assert (read.media_url, read.relative_media_url) == (video.as_uri(), "./../my clip.mp4")


def test_praat_gets_tiers_as_long_as_the_recording(tmp_path):
    from textgrid import TextGrid

    save_words(WORDS, out := tmp_path / "a.TextGrid", seconds=2)
    read = TextGrid.fromFile(out)
    assert {
        tier.name: [(one.minTime, one.maxTime, one.mark) for one in tier if one.mark]
        for tier in read
    } == TIERS
    assert read.maxTime == 2


def shown(text):
    assert "<i>" not in text
    return text.replace("\N{WORD JOINER}", "")


def test_subtitles_keep_text_as_text(tmp_path):
    import srt
    import webvtt

    save_words(WORDS, tmp_path / "a.srt")
    cues = srt.parse((tmp_path / "a.srt").read_text("utf-8"))
    assert [
        (c.start.total_seconds(), c.end.total_seconds(), shown(c.content)) for c in cues
    ] == CUES
    save_words(WORDS, tmp_path / "a.vtt")
    assert [
        (float(c.start[-6:]), float(c.end[-6:]), html.unescape(shown(c.raw_text)))
        for c in webvtt.read(str(tmp_path / "a.vtt"))
    ] == CUES


def test_letters_are_drawn_below_each_picture_at_its_own_time(tmp_path):
    av = pytest.importorskip("av")
    import cv2

    times = [0, 200, 270, 400, 3000]
    with av.open(str(video := tmp_path / "clip.mkv"), "w") as container:
        stream = container.add_stream("ffv1")
        encoder = stream.codec_context
        encoder.width, encoder.height, encoder.time_base = 161, 121, Fraction(1, 1000)
        for milliseconds in times:
            frame = av.VideoFrame.from_ndarray(np.full((121, 161, 3), 100, np.uint8), "rgb24")
            frame.pts = milliseconds
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    save_words(WORDS, out := tmp_path / "drawn.mp4", video)
    player, found, lit = cv2.VideoCapture(str(out)), [], []
    while (picture := player.read()[1]) is not None:
        assert abs(picture[:115].mean() - 100) < 4
        band = picture[120:].astype(int)
        found.append(player.get(cv2.CAP_PROP_POS_MSEC))
        yellow = np.nonzero(band[..., 2] - band[..., 0] > 90)[1]
        lit.append("AB"[int(yellow.mean() > 80)] if len(yellow) else "")
    assert found == pytest.approx(times, abs=1)
    assert lit == ["", "A", "A", "B", ""]
    with pytest.raises(FsrError, match="recording itself"):
        save_words(WORDS, out, out)
