"""Tasks that read recordings with a model."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from annotated_types import Ge, Le

from fsr.cli.answers import AnswerOptions
from fsr.cli.command import command
from fsr.cli.engines import EngineOptions
from fsr.cli.hand_model import HandModelOption
from fsr.cli.recognition import LanguageOptions, Mirrored, ModelCode, ModelFile, Pause, SideOption
from fsr.core.errors import FsrError

if TYPE_CHECKING:
    from fsr.corpus.description import Side
    from fsr.corpus.sources import Source
    from fsr.models.recognizer import Recognizer
    from fsr.models.words import Word
    from fsr.prepare.folders_of_recordings import Opened


@command()
def recognize(
    path: Annotated[
        tuple[Path, ...], "Recordings (videos, folders of frames, other files), or folders of them."
    ],
    *,
    model: ModelFile,
    recipe: ModelCode = None,
    language: LanguageOptions,
    answers: AnswerOptions,
    n_best: Annotated[
        int | None, "Spellings to list with --json (default: 5).", Ge(1), Le(100)
    ] = None,
    continuous: Annotated[bool, "Find each word of a long recording; print one a line."] = False,
    pause: Pause = None,
    mirrored: Mirrored = False,
    side: SideOption = None,
    weights: HandModelOption,
    engine: EngineOptions,
) -> None:
    """Print what is spelled in recordings."""
    from fsr.models.words import Word
    from fsr.prepare.assumptions import say_doubts

    if continuous and (engine.engine == "htk" or engine.keep_htk):
        raise FsrError("HVite cannot take frames one by one, so --continuous cannot use HTK.")
    if n_best and not answers.json:
        print("note: --n-best has no effect without --json.", file=sys.stderr)
    if pause is not None and not continuous:
        print("note: --pause has no effect without --continuous.", file=sys.stderr)
    recognizer, count = language.load(model, recipe), n_best or 5
    # The built-in engine refuses an edited grammar.
    opened = (replace(engine, engine="builtin") if continuous else engine).open()
    htk = opened if opened.name == "htk" else None

    def words_of(name: Path, source: "Source") -> Iterator[Word]:
        if continuous:
            words = recognizer.recognize_words(source, pause=pause, n_best=count)
        else:
            words = iter([recognizer.recognize(source, n_best=count, engine=htk)])
        first = next(words, Word())
        say_doubts(name, source)
        if not first.letters:
            raise FsrError(
                f"{name} shows no word: there is no hand for long enough, or it is resting or "
                "waving. `fsr inspect` shows in which frames a hand is found. "
                + source.no_hand_advice
            )
        yield first
        yield from words

    recordings, is_synthetic = _open(recognizer, path, mirrored, side), recognizer.card.synthetic
    if is_synthetic:
        print(f"note: {model} was trained on synthetic data.", file=sys.stderr)
    is_one = [*recordings] == [*path[:1]]
    answers.give(recordings, words_of, Word.marked, is_one=is_one, is_synthetic=is_synthetic)


@command()
def align(
    path: Annotated[tuple[Path, ...], "A recording of any length."] = (),
    *,
    model: ModelFile,
    recipe: ModelCode = None,
    text: Annotated[str | None, "The words that are spelled in it, in their order."] = None,
    text_file: Annotated[Path | None, "A file that holds that text."] = None,
    corpus: Annotated[Path | None, "Align each recording of a corpus with its label."] = None,
    answers: AnswerOptions,
    mirrored: Mirrored = False,
    side: SideOption = None,
    weights: HandModelOption,
) -> None:
    """Find the times of a known text's words and letters. Prints start, end, score and word."""
    from fsr.models.recognizer import Recognizer
    from fsr.prepare.assumptions import say_doubts
    from fsr.prepare.opening import open_corpus
    from fsr.text.letters import split_words
    from fsr.text.spreadsheet import read_text

    given = text or (text_file and read_text(text_file))
    if text and path[1:]:
        raise FsrError('Give one recording, and put a text of several words in quotes: "Anna Lee".')
    if (bool(corpus), len(path), bool(text) + bool(text_file)) not in ((False, 1, 1), (True, 0, 0)):
        raise FsrError("Give one recording and its --text or --text-file, or else only --corpus.")
    recognizer = Recognizer.load(model, recipe)
    if corpus:
        rows = {
            corpus / r.id: r for r in open_corpus(corpus, recognizer.card.description).recordings
        }
        recordings = {name: row.source for name, row in rows.items()}
    else:
        recordings = {path[0]: recognizer.open(path[0], mirrored=mirrored or None, side=side)}

    def words_of(name: Path, source: "Source") -> "Iterator[Word]":
        if corpus:
            yield from recognizer.align(source, split_words(rows[name].letters))
        else:
            say_doubts(name, source)
            yield from recognizer.align(source, given or "")

    is_synthetic = recognizer.card.synthetic
    answers.give(recordings, words_of, _timed, is_one=not corpus, is_synthetic=is_synthetic)


def _open(
    recognizer: "Recognizer", paths: Sequence[Path], mirrored: bool, side: "Side | None"
) -> "Opened":
    from fsr.prepare.folders_of_recordings import open_each
    from fsr.prepare.opening import open_recording

    open_one = partial(
        open_recording, trained=recognizer.card.description, mirrored=mirrored or None, side=side
    )
    return {name: one for path in paths for name, one in open_each(path, open_one).items()}


def _timed(word: "Word") -> str:
    start, end = word.letters[0].start, word.letters[-1].end
    return f"{start:.2f}\t{end:.2f}\t{word.confidence:.2f}\t{word.marked()}"
