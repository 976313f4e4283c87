"""From a recording's path back to its row in a manifest, which alone may say it is mirrored."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from fsr.core.errors import FsrError
from fsr.corpus.files import FileSource
from fsr.corpus.governing import normal_path
from fsr.corpus.manifest import MANIFEST, survey_corpus
from fsr.corpus.records import Corpus, Recording


def manifests_above(path: Path) -> Iterator[Path]:
    parents = normal_path(path).parents
    return filter(Path.is_file, (parent / MANIFEST for parent in parents))


def find_listed(path: Path) -> tuple[Corpus, Recording] | None:
    """The nearest corpus above `path` that lists it, and its recording there."""
    for manifest in manifests_above(path):
        with suppress(FsrError):  # A recording can be read before its manifest is right.
            corpus, _ = survey_corpus(manifest.parent)
            if recording := listed_at(corpus, path):
                return corpus, recording
    return None


def listed_at(corpus: Corpus, *paths: Path) -> Recording | None:
    wanted = {path.resolve() for path in paths}
    for recording in corpus.recordings:
        if isinstance(recording.source, FileSource) and recording.source.path.resolve() in wanted:
            return recording
    return None
