"""Train on the corpus in the background, and then measure what is confused."""

import time
from concurrent.futures import CancelledError
from dataclasses import asdict, replace
from threading import Thread

from fsr.core.errors import FsrError
from fsr.core.phrases import some_of
from fsr.corpus.manifest import ManifestRow
from fsr.corpus.records import Corpus
from fsr.live.confusions import Confusions, find_confusions, read_take, takes_to_hold_out
from fsr.live.faults import explain
from fsr.live.folder import CorpusFolder
from fsr.live.models import Models, Speller, ready_speller
from fsr.live.progress import WatchedWorkers
from fsr.live.takes import listed_takes, training_takes
from fsr.models.recognizer import Recognizer
from fsr.models.settings import Settings
from fsr.prepare.opening import open_corpus


class Training:
    """One run. The model learns from all takes; a second one, from fewer, is only measured.

    `from_ready` adapts the ready model to the takes, in place of training from nothing.
    """

    def __init__(
        self, folder: CorpusFolder, settings: Settings, models: Models, *, from_ready: bool
    ) -> None:
        self._from_ready = from_ready
        self._rows = training_takes(listed_takes(folder))
        if len({letter for row in self._rows for letter in row.letters}) < 2:
            raise FsrError("Training needs takes of at least two letters. Record some first.")
        self._folder, self._settings, self._models = folder, settings, models
        self._workers, self._began = WatchedWorkers(), time.monotonic()
        self._saved: Speller | None = None
        self._confusions: Confusions | None = None
        self._fault = ""
        self._thread = Thread(target=self._run)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def stop(self) -> None:
        self._workers.stopping.set()

    def wait(self) -> None:
        self._thread.join()

    def shown(self, rows: list[ManifestRow]) -> dict[str, object]:
        """`rows` are the takes that a training would learn from now."""
        return {
            "outdated": rows != self._rows,
            "from_ready": self._from_ready,
            "running": self.is_running,
            "seconds": round(time.monotonic() - self._began),
            "step": self._workers.step._asdict(),
            "file": self._saved and str(self._saved.file),
            "confusions": self._confusions and asdict(self._confusions),
            "fault": self._fault,
        }

    def _run(self) -> None:
        try:
            with self._workers:
                corpus = open_corpus(self._folder.path)
                recognizer = self._train(corpus)
                self._models.speller = self._saved = Speller.save(recognizer, self._folder)
                self._confusions = self._measure(corpus, recognizer)
        except CancelledError:
            self._fault = "The check was stopped." if self._saved else "Training was stopped."
        except Exception as error:
            self._fault = explain(error)

    def _train(self, corpus: Corpus) -> Recognizer:
        if not self._from_ready:
            return Recognizer.train(corpus, settings=self._settings, workers=self._workers)
        ready, takes = ready_speller().recognizer, corpus.split("train")
        if unknown := {letter for take in takes for letter in take.letters} - ready.model.alphabet:
            raise FsrError(
                f"The ready model knows only A to Z, not {some_of(sorted(unknown))}. "
                "Start from nothing."
            )
        takes = list(self._workers.announce(takes, "Improving the ready model"))
        return ready.adapt([take.source for take in takes], [take.letters for take in takes])

    def _measure(self, corpus: Corpus, recognizer: Recognizer) -> Confusions:
        takes = corpus.split("train")
        if held := takes_to_hold_out(takes):
            left_out = set(held)
            rest = tuple(take for take in takes if take not in left_out)
            recognizer = self._train(replace(corpus, recordings=rest))
        tested = self._workers.announce(held or takes, "Reading the takes")
        answers = [read_take(recognizer, take) for take in tested]
        return find_confusions(answers, recognizer.model.alphabet, held_out=bool(held))
