"""One signer's recording of an alphabet or a list: what is missing, and what comes next."""

from collections import defaultdict, deque
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from pydantic import ValidationError

from fsr.core.errors import FsrError
from fsr.core.storage import write_atomically
from fsr.corpus.manifest import signer_key
from fsr.live.folder import CorpusFolder
from fsr.live.frames import Frame
from fsr.live.lists import read_alphabet, read_words
from fsr.live.prompt import Phase, Prompt
from fsr.live.requests import Plan
from fsr.live.takes import Take, listed_takes, save_take
from fsr.text.letters import Letters, compose, format_label, format_words, parse_word

_PLAN = "live-plan.json"
_MOST_LABELS = 1000


class _Wanted(NamedTuple):
    letters: Letters
    replaces: str | None = None


def last_plan(folder: CorpusFolder) -> Plan:
    """The one that was last recorded by, so that another day begins where this one ends."""
    with suppress(OSError, ValidationError):
        return Plan.model_validate_json((folder.path / _PLAN).read_bytes())
    return Plan()


class Recorder:
    def __init__(self, folder: CorpusFolder, plan: Plan) -> None:
        self._folder, self._plan = folder, plan
        self._signer = " ".join(compose(plan.signer).split())
        if not (any(map(str.isalnum, self._signer)) and self._signer.isprintable()):
            raise FsrError("Type a name for the signer, with at least one letter or digit.")
        is_alphabet = plan.kind == "letters"
        self._words = read_alphabet(plan.text) if is_alphabet else read_words(plan.text, folder)
        if len(self._words) > _MOST_LABELS:
            raise FsrError(f"The list has over {_MOST_LABELS:,} entries. Record it in parts.")
        self._queue: deque[_Wanted] = deque()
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
            write_atomically(self._folder.path / _PLAN, self._plan.model_dump_json().encode())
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

    def record_again(self, labels: Sequence[str]) -> None:
        """Record all of the signer's takes of these anew."""
        own, wanted = self._own_takes(), []
        for word in dict.fromkeys(filter(None, map(parse_word, labels))):
            missing = [None] * (self._plan.takes - len(own[word]))
            wanted += [(turn, _Wanted(word, id)) for turn, id in enumerate([*own[word], *missing])]
        self._queue = deque(one for _, one in sorted(wanted, key=lambda pair: pair[0]))
        self.start()

    def push(self, frames: Sequence[Frame]) -> dict[str, object]:
        for frame in frames:
            if prompt := self._prompt:
                prompt.push(frame)
                if prompt.phase is Phase.OVER:
                    self._finish(prompt.usable_frames())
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
        recorder = {
            "tiles": tiles,
            "wanted": plan.takes,
            "missing": missing,
            "seconds": missing * (plan.countdown + plan.letter_seconds) if is_alphabet else None,
            "queued": len(self._queue),
            "last": self._last and format_label(self._last.letters),
            "remark": self._remark,
        }
        return {"recorder": recorder, **self._shown_prompt()}

    def _shown_prompt(self) -> dict[str, object]:
        if not self._prompt:
            return {"prompt": None}
        return {"prompt": {"text": format_label(self._queue[0].letters), **self._prompt.shown()}}

    def _ask(self) -> None:
        plan = self._plan
        letters = len(self._queue[0].letters) if self._queue else 0
        self._prompt = Prompt(letters, plan.countdown, plan.letter_seconds) if letters else None

    def _finish(self, frames: Sequence[Frame]) -> None:
        self.pause()  # It stays so if the take cannot be saved.
        letters, replaces = self._queue[0]
        if frames:
            take = Take(self._signer, letters, self._plan.split, frames)
            saved = save_take(self._folder, take, video=self._plan.video, replaces=replaces)
            self._last = self._queue.popleft()._replace(replaces=saved)
            self._remark = f"Saved {format_label(letters)}."
        else:
            self._remark = f"The hand was lost, so {format_label(letters)} comes again."
        self._ask()

    def _own_takes(self) -> dict[Letters, list[str]]:
        own, signer = defaultdict(list), signer_key(self._signer)
        for row in listed_takes(self._folder):
            if (signer_key(row.signer), row.split) == (signer, self._plan.split):
                own[row.letters].append(row.id)
        return own
