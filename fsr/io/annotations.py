"""Write timed text for ELAN, Praat and video players."""

import html
import mimetypes
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Interval(NamedTuple):
    """In milliseconds, as ELAN and subtitles count."""

    start: int
    end: int
    text: str


Tiers = Mapping[str, Sequence[Interval]]


def tier_of(spans: Iterable[tuple[float, float, str]]) -> list[Interval]:
    """From seconds. No format allows intervals that overlap or have no length."""
    tier: list[Interval] = []
    for start, end, text in spans:
        first = max(round(1000 * start), tier[-1].end if tier else 0)
        tier.append(Interval(first, max(round(1000 * end), first + 1), text))
    return tier


def write_elan(file: Path, tiers: Tiers, video: Path | None, folder: Path) -> None:
    """The link to `video` also holds when it is moved along with the file, from `folder`."""
    from pympi import Eaf

    document = Eaf(author="fsr")
    document.remove_tier("default")
    if video:
        relative = None
        with suppress(ValueError):  # They are on different drives.
            relative = f"./{Path(os.path.relpath(video, folder)).as_posix()}"
        kind = mimetypes.guess_type(video.name)[0] or "video/*"
        document.add_linked_file(video.absolute().as_uri(), relative, kind)
    for name, intervals in tiers.items():
        document.add_tier(name)
        for interval in intervals:
            document.add_annotation(name, *interval)
    document.to_file(str(file))


def write_textgrid(file: Path, tiers: Tiers, seconds: float) -> None:
    from praatio.textgrid import IntervalTier, Textgrid

    end = max(seconds, *(tier[-1].end / 1000 for tier in tiers.values() if tier))
    grid = Textgrid(0, end)
    for name, intervals in tiers.items():
        entries = [(one.start / 1000, one.end / 1000, one.text) for one in intervals]
        grid.addTier(IntervalTier(name, entries, 0, end))
    grid.save(str(file), format="long_textgrid", includeBlankSpaces=True)


def write_subtitles(file: Path, cues: Sequence[Interval]) -> None:
    """SRT or WebVTT, by the suffix."""
    from pysubs2 import SSAEvent, SSAFile

    kind, subtitles = file.suffix.lower()[1:], SSAFile()
    for cue in cues:
        text = html.escape(cue.text, quote=False) if kind == "vtt" else cue.text
        # SRT has no escapes. An invisible joiner keeps players from taking text for a tag.
        text = re.sub(r"[<{\\]|-(?=->)", "\\g<0>\N{WORD JOINER}", text)
        subtitles.append(SSAEvent(cue.start, cue.end, text))
    subtitles.save(str(file), format_=kind, keep_ssa_tags=True)
