"""Whether what the recordings show can be hands, and whether they are all of one kind."""

from collections import Counter
from collections.abc import Iterator, Mapping
from statistics import median

from fsr.core.phrases import counted, some_of
from fsr.corpus.description import CorpusDescription
from fsr.corpus.records import Recording, by_signer
from fsr.frontends.scans import FullScan, QuickScan
from fsr.prepare.problems import Problem

_HAND_LENGTHS = (0.04, 0.55)
"""In metres, from a child's fist to a hand with its forearm."""
_RARE_SHARE = 0.1
_FURTHEST_WALL = 5.0
_UNIT_ADVICE = (
    "Set depth_unit under [camera] in corpus.toml to the metres in one stored unit: 0.001 for "
    "millimetres, 0.01 for centimetres, 0.000125 for a RealSense SR300."
)


def check_widths(quick_scans: Mapping[Recording, QuickScan]) -> Iterator[Problem]:
    widths: dict[int | None, list[str]] = {}
    for recording, scan in quick_scans.items():
        widths.setdefault(scan.width, []).append(recording.id)
    if len(widths) > 1:
        kinds = (f"{n} ready features a frame in {some_of(ids, 2)}" for n, ids in widths.items())
        yield Problem(
            f"The corpus mixes kinds of recording: {'; '.join(kinds)}. One model cannot serve "
            "them all; keep one kind."
        )


def check_distances(
    quick_scans: Mapping[Recording, QuickScan], description: CorpusDescription
) -> Iterator[Problem]:
    nearest, furthest = description.camera.hand_distance
    distances = {r: scan.distance for r, scan in quick_scans.items() if scan.distance}
    near = [r for r, distance in distances.items() if distance < nearest]
    far = [r for r, distance in distances.items() if distance > furthest]
    # The odd recording in which the nearest thing is a wall has no hand; its unit is fine.
    totals, far_counts = (Counter(r.signer for r in some) for some in (distances, far))
    is_wall = all(distances[r] < _FURTHEST_WALL for r in far) and all(
        count <= _RARE_SHARE * totals[signer] for signer, count in far_counts.items()
    )
    for odd, is_error in ((near, True), (far, not is_wall)):
        if odd:
            distance = median(distances[recording] for recording in odd)
            cause = "The depth unit is" if is_error else "No hand is in view, or the unit is"
            yield Problem(
                f"In {counted(len(odd), 'recording')} the hand would be {_length(distance)} from "
                f"the camera: {some_of([r.id for r in odd], 3)}. "
                f"{cause} wrong. {_UNIT_ADVICE} If the distance is true, widen hand_distance = "
                f"[{nearest}, {furthest}] there.{_layout_advice(description)}",
                is_error,
            )


def check_hand_sizes(
    full_scans: Mapping[Recording, FullScan], description: CorpusDescription
) -> Iterator[Problem]:
    """Judged by signer, since a few recordings of each are enough."""
    for signer, recordings in by_signer(full_scans).items():
        lengths = [length for r in recordings if (length := full_scans[r].hand_length)]
        if not lengths:
            found = "No hand is found"
        elif not _HAND_LENGTHS[0] <= median(lengths) <= _HAND_LENGTHS[1]:
            found = f"The hand would be {_length(median(lengths))} long"
        else:
            continue
        yield Problem(
            f"{found} in the recordings of signer {signer}, such as {recordings[0].id}. Look at "
            "one with `fsr inspect`, and check depth_unit, focal_length and segmented in "
            f"corpus.toml.{_layout_advice(description)}"
        )


def check_frames(full_scans: Mapping[Recording, FullScan], bridges_gaps: bool) -> Iterator[Problem]:
    if empty := [recording.id for recording, scan in full_scans.items() if not scan.hands]:
        yield Problem(
            f"No hand is found in any frame of {counted(len(empty), 'recording')}: "
            f"{some_of(empty)}. Look with `fsr inspect`; record again, or remove from the manifest."
        )
    gaps = {r.id: scan.frames - len(scan.hands) for r, scan in full_scans.items() if scan.hands}
    worst = sorted((path for path in gaps if gaps[path]), key=gaps.__getitem__, reverse=True)
    if worst:
        bridged = "bridged within a recording, and skipped at its ends"
        fate = bridged if bridges_gaps else "skipped"
        yield Problem(
            f"{counted(sum(gaps.values()), 'frame')} without a hand will be {fate}, in "
            f"{some_of([f'{path} ({gaps[path]})' for path in worst])}.",
            is_error=False,
        )
    if stills := [r.id for r, scan in full_scans.items() if scan.frames == 1 and scan.hand_length]:
        yield Problem(
            f"There is only one frame in {counted(len(stills), 'recording')}: {some_of(stills)}. "
            "List the folder of the frames, not each frame.",
            is_error=False,
        )


def _layout_advice(description: CorpusDescription) -> str:
    """Headerless frames that are read in the wrong way look like a wrong unit or a lost hand."""
    layout = description.frames
    if not layout.width:
        return ""
    return (
        f" But first check [frames]: headerless files are read as {layout.width} wide, "
        f"{layout.height} high, {layout.dtype}, {layout.byte_order}-endian."
    )


def _length(metres: float) -> str:
    if metres >= 1:
        return f"{metres:,.1f} m"
    return f"{100 * metres:.0f} cm" if metres >= 0.01 else f"{1000 * metres:.2g} mm"
