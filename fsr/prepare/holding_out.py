"""Choose the recordings that `index` holds out for testing."""

from collections.abc import Sequence

from fsr.core.errors import FsrError
from fsr.core.phrases import some_of
from fsr.corpus.records import Recording
from fsr.corpus.splits import last_share


def held_out(
    rows: Sequence[Recording], share: float | None, signers: Sequence[str]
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
        held = {row for own in takes.values() for row in last_share(own, share)}
    kept = {letter for row in training if row not in held for letter in row.letters}
    if share and kept and (lost := sorted({x for row in held for x in row.letters} - kept)):
        raise FsrError(
            f"That leaves no training recording of {some_of(lost)}. Record more takes of each, or "
            "hold out whole signers with --test-signers."
        )
    if (share or signers) and not 0 < len(held) < len(training):
        raise FsrError("That leaves nothing to train on, or nothing to test. Hold out other takes.")
    return held
