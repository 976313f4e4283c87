"""Tell the user how recordings are read, where nobody has stated it."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from fsr.core.notes import say_once
from fsr.core.phrases import counted
from fsr.corpus.description import CorpusDescription, Origin
from fsr.corpus.files import FileSource
from fsr.corpus.sources import Source
from fsr.prepare.resolving.findings import setting


def announce(sources: Sequence[FileSource], trained: CorpusDescription | None = None) -> None:
    """Print each conflict, and each assumption that can change an answer, with its key."""
    assumed: Counter[tuple[str, object, Origin]] = Counter()
    for source in sources:
        for note in source.notes:
            say_once(f"note: {note}")
        value_of = source.description.value_of
        assumed.update((key, value_of(key), source.origins[key]) for key in source.assumed)
    for (key, value, origin), count in assumed.items():
        table, _, name = key.rpartition(".")
        whom = f" for {counted(count, 'recording')}" if len(sources) > 1 else ""
        why = ", as in the model's training" if trained and trained.value_of(key) == value else ""
        remedy = f"State {name} {f'under [{table}] ' if table else ''}in corpus.toml"
        if origin == "marked":
            why, remedy = "", 'Check its line in corpus.toml, and remove the "# assumed"'
        elif key == "camera.fps" and sources[0].content is not None:
            remedy = "Give fps"
        say_once(f"note: {setting(key, value)} is assumed{whom}{why}. {remedy} to settle it.")


def say_doubts(name: Path, source: Source) -> None:
    """Of a recording that was given alone, once it has been read."""
    for doubt in source.doubts():
        say_once(f"note: {name}: {doubt.text}")


def how_settled(sources: Sequence[FileSource]) -> dict[str, str]:
    """For each key that the user has not stated, in words."""
    settled: dict[str, set[tuple[str, object]]] = {}
    for source in sources:
        for key, origin in source.origins.items():
            if origin != "stated":
                settled.setdefault(key, set()).add((origin, source.description.value_of(key)))
    words = {}
    for key, ways in settled.items():
        is_assumed = any(origin != "read" for origin, _ in ways)
        words[key] = "assumed" if is_assumed else "from the files"
        if len({value for _, value in ways}) > 1:
            words[key] += "; differs between recordings"
    return words
