"""Save timed words in the files that annotators and players open."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

from fsr.core.errors import FsrError
from fsr.core.storage import together
from fsr.io.annotations import tier_of, write_elan, write_subtitles, write_textgrid
from fsr.io.captioned_video import Caption, write_captioned
from fsr.io.colour import VIDEO_SUFFIXES
from fsr.models.words import Word
from fsr.text.letters import SPACE

SUFFIXES = (".eaf", ".TextGrid", ".srt", ".vtt", ".mp4")
_LINGERING = 1.0  # Seconds for which a drawn word stays after its end.


def save_words(
    words: Sequence[Word], out: Path | str, recording: Path | str | None = None, seconds: float = 0
) -> None:
    """The suffix of `out` chooses the format. `recording` is the file whose times these are."""
    out, spelled = Path(out), [part for word in words for part in _parted(word)]
    video = require_format(out, Path(recording) if recording else None)
    if not spelled:
        raise FsrError(f"There is no word to write to {out}.")
    spans = tier_of((word.letters[0].start, word.letters[-1].end, word.text) for word in spelled)
    letters = tier_of((one.start, one.end, one.letter) for word in spelled for one in word.letters)
    tiers = {"words": spans, "letters": letters}
    pairs = list(zip(spans, spelled, strict=True))
    if marks := [span._replace(text=word.marks) for span, word in pairs if word.marks]:
        tiers["marks"] = marks
    with together(out.parent) as draft:
        match (file := draft / out.name).suffix.lower():
            case ".eaf":
                write_elan(file, tiers, video, out.parent)
            case ".textgrid":
                write_textgrid(file, tiers, seconds)
            case ".mp4" if video:
                write_captioned(file, video, partial(_caption, spelled))
            case _:
                write_subtitles(file, [span._replace(text=w.marked("\n")) for span, w in pairs])


def require_format(out: Path, recording: Path | None) -> Path | None:
    """Refuse what cannot be written. Returns the recording if it is a video."""
    if out.suffix.lower() not in map(str.lower, SUFFIXES):
        raise FsrError(f"{out} names no format. End it in one of {', '.join(SUFFIXES)}.")
    if recording and out.exists() and recording.exists() and out.samefile(recording):
        raise FsrError(f"{out} is the recording itself. Choose another name.")
    video = recording if recording and recording.suffix.lower() in VIDEO_SUFFIXES else None
    if out.suffix.lower() == ".mp4" and not video:
        raise FsrError(
            f"Letters are drawn only into a video, and {recording or 'none'} is given. "
            "Write .srt or .vtt, to play beside your own video."
        )
    return video


def _parted(phrase: Word) -> list[Word]:
    """Its words, each with the phrase's marks."""
    runs = groupby(phrase.letters, lambda one: one.letter == SPACE)
    parts = [tuple(letters) for is_space, letters in runs if not is_space]
    texts = phrase.text.split() if parts[1:] else [phrase.text]
    return [
        replace(phrase, text=text, letters=own) for text, own in zip(texts, parts, strict=False)
    ]


def _caption(words: Sequence[Word], seconds: float) -> Caption:
    begun = bisect_right(words, seconds, key=lambda word: word.letters[0].start)
    if not begun or seconds > (word := words[begun - 1]).letters[-1].end + _LINGERING:
        return Caption()
    now = bisect_right(word.letters, seconds, key=lambda letter: letter.end)
    parts = word.letters[:now], word.letters[now : now + 1], word.letters[now + 1 :]
    before, current, after = ("".join(one.letter for one in part) for part in parts)
    return Caption(before, current, after, word.marks)
