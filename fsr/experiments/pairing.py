"""Bring the answers of several systems onto the same recordings, in one order."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

from fsr.core.errors import FsrError
from fsr.core.phrases import counted, some_of
from fsr.corpus.records import Recording
from fsr.evaluation.predictions import Prediction, Predictions
from fsr.experiments.labels import AnswerReader, without_silence
from fsr.io.hypotheses import Answer
from fsr.text.letters import Letters, compose, find_phrases, format_label, long_letters

Missing = Literal["refuse", "wrong", "drop"]

_EXTENSION = re.compile(r"\.[A-Za-z]\w{0,7}$")


class _Known(NamedTuple):
    id: str
    signer: str
    reference: Letters
    by: str
    """Who listed it first."""


class _Register:
    """The recordings that are known so far, numbered, under each name that they go by."""

    def __init__(self, listed: Sequence[Recording]) -> None:
        self.recordings = [_Known(one.id, one.signer, one.letters, "the corpus") for one in listed]
        self.numbers = {name: n for n, one in enumerate(listed) for name in (one.origin, one.id)}
        self.numbers.pop("", None)
        self._untested = {number for number, one in enumerate(listed) if one.split != "test"}

    def finder(self, system: str) -> Callable[[str], int | None]:
        """For a path that differs from a known one in its suffix and its leading folders alone."""
        wholes, ends = defaultdict(set), defaultdict(set)
        for name, number in self.numbers.items():
            wholes[(tails := _tails(name))[0]].add(number)
            for tail in tails:
                ends[tail].add(number)

        def find(path: str) -> int | None:
            tails = _tails(path)
            shorter = (wholes[tail] for tail in tails[1:] if tail in wholes)
            found = wholes.get(tails[0]) or ends.get(tails[0]) or next(shorter, set())
            if len(found := found - self._untested or found) > 1:
                ids = sorted(self.recordings[number].id for number in found)
                raise FsrError(
                    f"{path} of {system} could be any of {some_of(ids, 3)}. Give it more of its "
                    "path. HVite keeps the folders if it is run without -l."
                )
            return next(iter(found), None)

        return find


def pair(
    systems: Mapping[str, Sequence[Answer]],
    listed: Sequence[Recording],
    missing: Missing,
    is_text: bool,
) -> tuple[dict[str, Predictions], list[str]]:
    """And the caveats. `listed` are a corpus's recordings, if one was given.

    References that are phrases show that the labels are text, even if `is_text` does not say so.
    """
    if not is_text:
        bare = {name: list(map(without_silence, own)) for name, own in systems.items()}
        is_text = bool(find_phrases({one.reference for own in bare.values() for one in own}))
        systems = systems if is_text else bare
    references = {answer.reference for answers in systems.values() for answer in answers}
    known = long_letters(references) | {x for r in listed for x in r.letters if len(x) > 1}
    words = {"".join(one.letters) for one in listed} | {
        r.replace(" ", "").upper() for r in references
    }
    register = _Register(listed)
    # Files that give more names, or signers and references at all, help to place the others.
    order = sorted(
        systems, key=lambda name: (not systems[name][0].source, not systems[name][0].signer)
    )
    placed = {
        name: _place(
            name, systems[name], AnswerReader(systems[name], known, words, is_text), register
        )
        for name in order
    }
    recordings, placed = register.recordings, {name: placed[name] for name in systems}

    everything = {number for seeds in placed.values() for own in seeds.values() for number in own}
    lacking = {
        name: sorted({n for own in seeds.values() for n in everything - own.keys()})
        for name, seeds in placed.items()
    }
    caveats = _account_for(lacking, recordings, missing)
    caveats += _against_corpus(listed, everything)
    kept = sorted(everything.difference(*lacking.values()) if missing == "drop" else everything)
    if not kept:
        raise FsrError("The systems have no recording in common. Check their path columns.")
    # As in a manifest, a signer's name may be in any case, and its first spelling holds.
    signers = {compose(one.signer).casefold(): one.signer for one in reversed(recordings)}
    recordings = [r._replace(signer=signers[compose(r.signer).casefold()]) for r in recordings]
    paired = {
        name: Predictions(
            Prediction(*recordings[number][:3], own.get(number, ()), "", seed)
            for seed, own in seeds.items()
            for number in kept
        )
        for name, seeds in placed.items()
    }
    return paired, caveats


def _place(
    system: str, answers: Sequence[Answer], reader: AnswerReader, register: _Register
) -> dict[int, dict[int, Letters]]:
    """By seed, and then by the recording's number."""
    seeds: dict[int, dict[int, Letters]] = {}
    find = register.finder(system)
    for answer in answers:
        names = (answer.path, answer.source) if answer.source else (answer.path,)
        exact = [register.numbers[name] for name in names if name in register.numbers]
        number = exact[0] if exact else find(answer.path)
        ours = _Known(answer.path, answer.signer, reader.word(answer.reference), system)
        if answer.signer and number is not None:
            _require_same(ours, register.recordings[number])
        elif number is None and not answer.signer:
            raise FsrError(
                f"Nothing gives the signer and reference of {answer.path}, which {system} has. "
                "Give --corpus the corpus or the exported features that it was tested on."
            )
        if number is None:
            number = len(register.recordings)
            register.recordings.append(ours)
        register.numbers.update((name, number) for name in names if name not in register.numbers)
        if number in (own := seeds.setdefault(answer.seed, {})):
            raise FsrError(
                f"{system} answers twice for {register.recordings[number].id}. Keep one row, or "
                "tell them apart in a column called system or seed."
            )
        own[number] = reader.hypothesis(answer)
    return seeds


def _require_same(ours: _Known, first: _Known) -> None:
    if ours.reference == first.reference and ours.signer.casefold() == first.signer.casefold():
        return
    theirs, own = (
        f"{format_label(one.reference)} by {one.signer} for {one.by}" for one in (first, ours)
    )
    raise FsrError(f"{ours.id} is {theirs}, but {own}. Correct one, or test on the same corpus.")


def _against_corpus(listed: Sequence[Recording], answered: set[int]) -> list[str]:
    """The register's first numbers are the corpus's."""
    inside = [listed[number] for number in sorted(answered) if number < len(listed)]
    if trained := [one.id for one in inside if one.split == "train"]:
        raise FsrError(
            f"The hypotheses hold {counted(len(trained), 'training recording')}, which would "
            f"flatter the results: {some_of(trained, 3)}. Keep only the rows of the test split."
        )
    tested = sum(one.split == "test" for one in inside)
    counts = {
        "Test recordings of the corpus that no system has": sum(r.split == "test" for r in listed)
        - tested,
        "Recordings of the dev split": len(inside) - tested,
        "Recordings that the corpus lacks": len(answered) - len(inside) if listed else 0,
    }
    return [f"{what}: {count:,}." for what, count in counts.items() if count]


def _account_for(
    lacking: Mapping[str, Sequence[int]], recordings: Sequence[_Known], missing: Missing
) -> list[str]:
    if not (gaps := {name: numbers for name, numbers in lacking.items() if numbers}):
        return []
    if missing == "refuse":
        name, numbers = max(gaps.items(), key=lambda gap: len(gap[1]))
        raise FsrError(
            f"{name} lacks {counted(len(numbers), 'recording')} that another system has: "
            f"{some_of([recordings[number].id for number in numbers], 3)}. Give --missing wrong to "
            "score them as empty answers, or --missing drop to leave them out for all. If it read "
            "exported features, give their folder as --corpus."
        )
    counts = some_of([f"{len(numbers):,} in {name}" for name, numbers in gaps.items()])
    fate = "scored as empty answers" if missing == "wrong" else "left out for all systems"
    return [f"Missing recordings, {fate}: {counts}."]


def _tails(path: str) -> list[str]:
    """
    >>> _tails("*/test/I/PAN_0.rec")
    ['test/I/PAN_0', 'I/PAN_0', 'PAN_0']
    """
    plain = posixpath.normpath(_EXTENSION.sub("", compose(path).replace("\\", "/")))
    parts = [part for part in plain.split("/") if part not in ("", "*", "..")] or [""]
    return ["/".join(parts[first:]) for first in range(len(parts))]
