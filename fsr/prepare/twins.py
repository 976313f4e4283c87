"""Of all that a pattern matches, choose the recordings, and not what only lies beside them."""

from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from fsr.core.errors import FsrError, QuestionError
from fsr.corpus.files import FileSource
from fsr.io.colour import COLOUR_SUFFIXES, VIDEO_SUFFIXES
from fsr.io.depth import STILL_SUFFIXES, suffix_of
from fsr.io.listing import is_sidecar, may_be_note
from fsr.io.series import prefer_depth

Skipped = dict[str, list[Path]]
"""Folders and files that may be recordings but were left out, by reason."""

_KINDS = ("depth", "landmarks", "features", "video", "note")
"""Where a pattern matches several of these, the first is meant."""
_BESIDE = 'are videos beside other data; to use them instead, set input = "video" in corpus.toml'
_ONE_FRAME = "matched as single frames; mark the frame's number with {frame}, or name their folder"
_OTHER_KIND = "hold another kind of recording than the rest"
_SAME_TAKE = "repeat a take that another file or folder holds"


class Candidate(NamedTuple):
    path: Path
    word: Hashable
    """Its signer and label."""
    take: str | None
    outcome: FileSource | FsrError


def choose_recordings(candidates: Sequence[Candidate], skipped: Skipped) -> list[Path]:
    """Those of one kind, with one for each take. Raises a question that they leave open."""
    kinds = {one.path: _kind(one) for one in candidates}
    found = [kind for kind in _KINDS if kind in kinds.values()]
    wanted = "video" if any(map(_is_stated_video, candidates)) else next(iter(found), None)
    kept: list[Candidate] = []
    failed: list[Candidate] = []
    for one in candidates:
        kind = kinds[one.path]
        if kind != "video" and suffix_of(one.path.name) in STILL_SUFFIXES and one.path.is_file():
            skipped[_ONE_FRAME] += [] if is_sidecar(str(one.path)) else [one.path]
        elif kind == wanted or not kind:
            (kept if kind else failed).append(one)
        elif suffix_of(one.path.name) in VIDEO_SUFFIXES:
            skipped[_BESIDE].append(one.path)
        elif kind != "video" and not may_be_note(one.path):
            skipped[_OTHER_KIND].append(one.path)
    if wanted != "video":
        kept = _named_as_depth(kept, skipped)
    takes: dict[Hashable, Path] = {}
    # A phone keeps a still beside a short video.
    for one in sorted(kept, key=lambda one: (not _is_video(one.path), one.path)):
        if takes.setdefault(_take(one), one.path) != one.path and not _is_colour(one.path):
            skipped[_SAME_TAKE].append(one.path)
    _report_failures(failed, takes, wanted, skipped)
    return list(takes.values())


def _kind(one: Candidate) -> str | None:
    if isinstance(one.outcome, FsrError):
        return None
    kind = one.outcome.description.input
    return "note" if kind == "features" and may_be_note(one.path) else kind


def _is_stated_video(one: Candidate) -> bool:
    origins = {} if isinstance(one.outcome, FsrError) else one.outcome.origins
    return origins.get("input") == "stated" and _kind(one) == "video"


def _take(one: Candidate) -> Hashable:
    name = one.path.stem if _is_colour(one.path) else one.path.name
    return one.word, one.path.parent, one.take or name


def _named_as_depth(kept: Sequence[Candidate], skipped: Skipped) -> list[Candidate]:
    """Without those that their names show to be an infrared or a mask's twin."""
    siblings: dict[Hashable, list[list[str]]] = {}
    for one in kept:
        siblings.setdefault(one.word, []).append([str(one.path)])
    named = {Path(path) for paths in siblings.values() for (path,) in prefer_depth(paths)}
    skipped[_SAME_TAKE] += (one.path for one in kept if one.path not in named)
    return [one for one in kept if one.path in named]


def _report_failures(
    failed: Sequence[Candidate],
    takes: Mapping[Hashable, Path],
    wanted: str | None,
    skipped: Skipped,
) -> None:
    reason = ""
    for one in failed:
        if _is_colour(one.path) and wanted not in ("video", None):
            continue
        has_twin = _take(one) in takes
        # Depth whose camera is not known yet must not lose its place to a colour twin.
        if isinstance(one.outcome, QuestionError) and not (has_twin and wanted == "depth"):
            raise one.outcome
        if not has_twin and (wanted in (None, "landmarks", "note") or not may_be_note(one.path)):
            reason = reason or f"cannot be read ({str(one.outcome).rstrip('.')})"
            skipped[reason].append(one.path)


def _is_video(path: Path) -> bool:
    return suffix_of(path.name) in VIDEO_SUFFIXES


def _is_colour(path: Path) -> bool:
    suffix = suffix_of(path.name)
    return suffix in COLOUR_SUFFIXES and suffix not in STILL_SUFFIXES
