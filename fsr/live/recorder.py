"""One signer's recording of an alphabet or a list: what is missing, and what comes next."""

from collections import defaultdict, deque
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from pydantic import ValidationError

from fsr.core.errors import FsrError
from fsr.core.storage import write_atomically
from fsr.corpus.manifest import ManifestRow, signer_key
from fsr.live.folder import CorpusFolder
from fsr.live.frames import Frame
from fsr.live.lists import read_alphabet, read_words
from fsr.live.prompt import Flaw, Phase, Prompt
from fsr.live.requests import RecordingPlan
from fsr.live.takes import RecordedTake, listed_takes, save_take
from fsr.text.letters import Letters, compose, format_label, format_words, parse_word

_PLAN = "live-plan.json"
_MOST_LABELS = 1000
# Some words, such as UR, hardly change the hand. They must not be refused for ever.
_MOST_DOUBTS = 2


class _Wanted(NamedTuple):
    letters: Letters
    replaces: str | None = None
    doubts: int = 0


def last_plan(folder: CorpusFolder) -> RecordingPlan:
    """The one that was last recorded by, so that another day begins where this one ends."""
    with suppress(OSError, ValidationError):
        return RecordingPlan.model_validate_json((folder.path / _PLAN).read_bytes())
    return RecordingPlan()


class Recorder:
    """A `retake` records all of the plan's letters anew, and is not remembered as the last plan."""

    def __init__(self, folder: CorpusFolder, plan: RecordingPlan, *, retake: bool = False) -> None:
        self._folder, self._plan, self._is_retake = folder, plan, retake
        self._signer = " ".join(compose(plan.signer).split())
        if not (any(map(str.isalnum, self._signer)) and self._signer.isprintable()):
            raise FsrError("Type a name for the signer, with at least one letter or digit.")
        self._words = (read_alphabet if plan.kind == "letters" else read_words)(plan.text)
        if len(self._words) > _MOST_LABELS:
            raise FsrError(f"The list has over {_MOST_LABELS:,} entries. Record it in parts.")
        self._queue = self._retakes(self._words if retake else [])
        self._prompt: Prompt | None = None
        self._last: _Wanted | None = None
        self._remark = ""

    def start(self) -> None:
        """Go on after a pause, or else record what is missing."""
        own = self._own_takes()
        self._queue = self._queue or deque(
            _Wanted(word)
            for turn in range(self._plan.takes)  # In rounds, so that a letter's takes differ.
            for word in self._words
            if len(own[word]) <= turn
        )
        with self._folder.held():  # A folder that cannot be written fails before the first take.
            if not self._is_retake:
                plan = self._plan.model_copy(update={"video": False})  # Consent is never stored.
                write_atomically(self._folder.path / _PLAN, plan.model_dump_json().encode())
        self._remark = ""
        self._ask()

    def pause(self) -> None:
        self._prompt = None

    def skip(self) -> None:
        if self._prompt:
            self._remark = f"Skipped {format_label(self._queue.popleft().letters)}."
            self._ask()

    def redo(self) -> None:
        """Record the last take again."""
        if self._last:
            self._queue.appendleft(self._last)
            self._last = None
            self.start()

    def record_again(self, label: str) -> None:
        """Record all of the signer's takes of it anew."""
        self._queue = self._retakes(list(filter(None, [parse_word(label)])))
        self.start()

    def refresh(self, remark: str) -> None:
        """After a take was removed, moved or brought back, other takes are missing."""
        self._queue, self._prompt, self._last, self._remark = deque(), None, None, remark

    def takes(self) -> list[ManifestRow]:
        """The signer's, in any split. One whose file was deleted is missing."""
        signer = signer_key(self._signer)
        rows = listed_takes(self._folder)
        return [row for row in rows if signer_key(row.signer) == signer and row.path.exists()]

    def push(self, frames: Sequence[Frame]) -> dict[str, object]:
        for frame in frames:
            if prompt := self._prompt:
                prompt.push(frame)
                if prompt.phase is Phase.OVER:
                    self._finish(prompt)
                    return self.shown()
        return self._shown_prompt()

    def shown(self) -> dict[str, object]:
        own, labels = self._own_takes(), format_words(self._words)
        tiles = [
            {"label": label, "text": format_label(word), "takes": len(own[word])}
            for label, word in zip(labels, self._words, strict=True)
        ]
        plan = self._plan
        missing = sum(max(plan.takes - len(own[word]), 0) for word in self._words)
        is_alphabet = plan.kind == "letters"
        retakes = (format_label(one.letters) for one in self._queue if one.replaces)
        recorder = {
            "signer": self._signer,
            "split": plan.split,
            "video": plan.video,
            "tiles": tiles,
            "wanted": plan.takes,
            "missing": missing,
            "seconds": missing * (plan.countdown + plan.letter_seconds) if is_alphabet else None,
            "queued": len(self._queue),
            "retakes": list(dict.fromkeys(retakes)),
            "last": self._last and format_label(self._last.letters),
            "remark": self._remark,
        }
        return {"recorder": recorder, **self._shown_prompt()}

    def _shown_prompt(self) -> dict[str, object]:
        if not self._prompt:
            return {"prompt": None}
        return {"prompt": {"text": format_label(self._queue[0].letters), **self._prompt.shown()}}

    def _retakes(self, words: Sequence[Letters]) -> deque[_Wanted]:
        own, wanted = self._own_takes() if words else {}, []
        for word in words:
            missing = [None] * (self._plan.takes - len(own[word]))
            wanted += [(turn, _Wanted(word, id)) for turn, id in enumerate([*own[word], *missing])]
        return deque(one for _, one in sorted(wanted, key=lambda pair: pair[0]))

    def _ask(self) -> None:
        plan, letters = self._plan, self._queue[0].letters if self._queue else ()
        self._prompt = Prompt(letters, plan.countdown, plan.letter_seconds) if letters else None

    def _finish(self, prompt: Prompt) -> None:
        self.pause()  # It stays so if the take cannot be saved.
        (letters, replaces, doubts), flaw = self._queue[0], prompt.flaw()
        text = format_label(letters)
        if flaw and not (flaw is Flaw.FEW_SHAPES and doubts == _MOST_DOUBTS):
            self._queue[0] = _Wanted(letters, replaces, doubts + (flaw is Flaw.FEW_SHAPES))
            self._remark = f"{flaw}, so {text} comes again."
        else:
            take = RecordedTake(self._signer, letters, self._plan.split, prompt.frames())
            saved = save_take(self._folder, take, video=self._plan.video, replaces=replaces)
            self._queue.popleft()
            self._last = _Wanted(letters, saved)
            self._remark = f"Saved {text}." + (f" {flaw} again: look at it." if flaw else "")
        self._ask()

    def _own_takes(self) -> dict[Letters, list[str]]:
        own = defaultdict(list)
        for row in self.takes():
            if row.split == self._plan.split:
                own[row.letters].append(row.id)
        return own
