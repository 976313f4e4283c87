"""Choose the recordings that `index` holds out for testing."""

from collections.abc import Collection, Sequence
from operator import methodcaller

from fsr.core.errors import FsrError
from fsr.core.phrases import some_of
from fsr.core.workers import Workers
from fsr.corpus.fingerprint import Fingerprint, fingerprinted
from fsr.corpus.records import Recording
from fsr.corpus.splits import last_share
from fsr.prepare.leaks import Fingerprints, alike


def held_out(
    rows: Sequence[Recording], share: float | None, signers: Sequence[str], workers: Workers
) -> set[Recording]:
    training = [row for row in rows if row.split == "train"]
    known = list(dict.fromkeys(row.signer for row in training))
    wanted = {signer.casefold() for signer in signers}
    if unknown := wanted - {signer.casefold() for signer in known}:
        raise FsrError(f"There is no signer {min(unknown)!r}. Choose from {some_of(known, 30)}.")
    held = {row for row in training if row.signer.casefold() in wanted}
    if share:
        # Where labels are not repeated, as in phrases, each signer's recordings are the takes.
        has_takes = 2 * len({(row.signer, row.letters) for row in training}) <= len(training)
        takes: dict[object, list[Recording]] = {}
        for row in training:
            takes.setdefault((row.signer, row.letters if has_takes else ()), []).append(row)
        stills = [row for row in training if row.source.is_still]
        found = workers.map(_fingerprint, stills, "Comparing the stills")
        fingerprints = dict(zip(stills, found, strict=True))
        held = set()
        for own in takes.values():
            own_stills = {row: fingerprints[row] for row in own if row in fingerprints}
            held.update(_whole_takes(own, last_share(own, share), own_stills))
    kept = {letter for row in training if row not in held for letter in row.letters}
    if share and kept and (lost := sorted({x for row in held for x in row.letters} - kept)):
        raise FsrError(
            f"That leaves no training recording of {some_of(lost)}. Record more takes of each, or "
            "hold out whole signers with --test-signers."
        )
    if (share or signers) and not 0 < len(held) < len(training):
        raise FsrError("That leaves nothing to train on, or nothing to test. Hold out other takes.")
    return held


def _fingerprint(row: Recording) -> Fingerprint:
    return fingerprinted(methodcaller("array"), row.source)[1]


def _whole_takes(
    own: list[Recording], last: Collection[Recording], stills: Fingerprints
) -> Collection[Recording]:
    """`last`, changed so that no still is parted from its copies and neighbouring frames."""
    take_of = {one: {one} for one in own}
    for one, other in alike(stills):
        if take_of[one] is not take_of[other]:
            small, large = sorted((take_of[one], take_of[other]), key=len)
            large |= small
            take_of |= dict.fromkeys(small, large)
    held = set().union(*(take_of[one] for one in last if 3 * len(take_of[one]) < 2 * len(own)))
    return held or last  # A lone take has to be cut, and `check` says so.
