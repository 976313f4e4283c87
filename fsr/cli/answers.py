"""Print the words of one recording or of many, and save them where `--out` says."""

import json
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from annotated_types import Ge

from fsr.core.errors import FsrError
from fsr.core.workers.progress import waiting

if TYPE_CHECKING:
    from fsr.corpus.sources import Source
    from fsr.models.words import Word

_NAME = "{name}"


@dataclass(frozen=True, kw_only=True)
class AnswerOptions:
    json: Annotated[bool, "Print each word as JSON, with its letters' times and confidence."] = (
        False
    )
    out: Annotated[
        Path | None,
        "Also write a file: .eaf (ELAN), .TextGrid, .srt, .vtt, or .mp4 with the letters drawn in. "
        "For several recordings, give a folder for .eaf files, or a name such as 'out/{name}.srt'.",
    ] = None
    overwrite: Annotated[bool, "Replace that file if it exists."] = False
    jobs: Annotated[int | None, "Cores to use (default: all).", Ge(1)] = None

    def give(
        self,
        recordings: Mapping[Path, "Source | FsrError"],
        words_of: Callable[[Path, "Source"], Iterator["Word"]],
        plain: Callable[["Word"], str],
        *,
        is_one: bool,
        is_synthetic: bool,
    ) -> None:
        """Of several recordings each line has its path, and one that fails stops no other."""
        from fsr.core.workers import Workers

        files = self._files(list(recordings), is_one)
        busy = waiting if is_one else nullcontext

        def answer(path: Path, show: Callable[[str], object]) -> None:
            if isinstance(source := recordings[path], FsrError):
                raise source
            words, coming = [], words_of(path, source)
            while True:
                with busy(f"Reading {path.name}"):
                    if (word := next(coming, None)) is None:
                        break
                named = {} if is_one else {"path": str(path)}
                details = named | asdict(word) | {"synthetic_model": is_synthetic}
                line = "\t".join([*named.values(), plain(word)])
                show(json.dumps(details, ensure_ascii=False) if self.json else line)
                words.append(word)
            if path in files:
                from fsr.models.annotating import save_words

                with busy(f"Writing {files[path].name}"):
                    save_words(words, files[path], path, source.stated_seconds)

        def attempt(path: Path) -> tuple[list[str], FsrError | None]:
            lines: list[str] = []
            try:
                answer(path, lines.append)
            except FsrError as error:
                return lines, error
            return lines, None

        if is_one:
            answer(next(iter(recordings)), lambda line: print(line, flush=True))
            return
        failures = 0
        with Workers(self.jobs, progress=True) as workers:
            outcomes = workers.stream(attempt, list(recordings), "Reading")
            for (lines, error), path in zip(outcomes, recordings, strict=True):
                print(*lines, sep="\n", end="\n" * bool(lines), flush=True)
                if error:
                    failures += 1
                    named = f"{error}" if path.name in str(error) else f"{path}: {error}"
                    print(f"error: {named}", file=sys.stderr)
        if failures:
            raise FsrError(f"{failures:,} of {len(recordings):,} recordings gave no answer.")

    def _files(self, paths: Sequence[Path], is_one: bool) -> dict[Path, Path]:
        """Checked before any work. An existing file may hold a person's corrections."""
        if not self.out:
            return {}
        from fsr.models.annotating import require_format

        pattern = str(self.out if self.out.suffix else self.out / f"{_NAME}.eaf")
        if not (is_one or _NAME in pattern):
            raise FsrError(
                f"{self.out} can hold only one recording. Give --out a folder, or a name such as "
                f"'out/{_NAME}{self.out.suffix}'."
            )
        files = {path: Path(pattern.replace(_NAME, name)) for path, name in _names(paths).items()}
        for path, file in files.items():
            require_format(file, path)
            if file.exists() and not self.overwrite:
                raise FsrError(f"{file} exists. Choose another name, or add --overwrite.")
        return files


def _names(paths: Sequence[Path]) -> dict[Path, str]:
    """Each path below the folder that all share, without its suffix unless that sets it apart."""
    whole = {path: Path(os.path.abspath(path)) for path in paths}  # noqa: PTH100
    shared = os.path.commonpath([one.parent for one in whole.values()])
    names = {path: one.relative_to(shared) for path, one in whole.items()}
    stems = Counter(name.with_suffix("") for name in names.values())
    return {
        path: str(name if stems[name.with_suffix("")] > 1 else name.with_suffix(""))
        for path, name in names.items()
    }
