"""Whether depth is described rightly, as the hands' distances and sizes show."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from statistics import median

from fsr.core.phrases import counted, some_of
from fsr.corpus.description import CorpusDescription
from fsr.corpus.problems import Problem
from fsr.corpus.records import Recording, by_signer
from fsr.frontends.checks import Checked, Scan, Survey, check_gaps
from fsr.frontends.depth.hand.settings import HandSettings
from fsr.frontends.depth.hand.size import shown_length
from fsr.frontends.depth.scanning import nearest_distance, scan_depth

_SAMPLES_PER_SIGNER = 5
_RARE_SHARE = 0.1
_FURTHEST_WALL = 5.0
_SIZE_ADVICE = (
    "Look at one with `fsr inspect`, and check depth_unit, focal_length and segmented in "
    "corpus.toml."
)
_UNIT_ADVICE = (
    "Set depth_unit under [camera] in corpus.toml to the metres in one stored unit: 0.001 for "
    "millimetres, 0.01 for centimetres, 0.000125 for a RealSense SR300."
)


def check_depth(survey: Survey, settings: HandSettings) -> Checked:
    description = survey.description
    distances = survey.look(nearest_distance, survey.recordings, "Checking files")
    problems = list(_check_distances(distances, description))
    if not survey.in_full and (survey.faults or any(problem.is_error for problem in problems)):
        return {}, problems

    # A wrong unit has been reported; that it also hides the hand is no news.
    nearest, furthest = description.camera.hand_distance
    in_reach = [r for r in distances if nearest <= (distances[r] or nearest) <= furthest]
    groups = by_signer(in_reach).values()
    samples = [r for own in groups for r in own[:: len(own) // _SAMPLES_PER_SIGNER + 1]]
    chosen = list(distances) if survey.in_full else samples
    scans = survey.look(partial(scan_depth, settings), chosen, "Looking for the hand")
    sampled = {r: scans[r] for r in samples if r in scans}
    problems += list(_check_hand_sizes(sampled, description)) or _check_each_size(scans)
    if survey.in_full:
        scanned = {r: scans[r] for r in in_reach if r in scans}
        problems += [*check_gaps(scanned, "skipped"), *_check_stills(scanned)]
    return scans, problems


def _check_distances(
    found: Mapping[Recording, float | None], description: CorpusDescription
) -> Iterator[Problem]:
    nearest, furthest = description.camera.hand_distance
    distances = {r: distance for r, distance in found.items() if distance}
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
                f"In {counted(len(odd), 'recording')} the hand would be {shown_length(distance)} "
                f"from the camera: {some_of([r.id for r in odd], 3)}. "
                f"{cause} wrong. {_UNIT_ADVICE} If the distance is true, widen hand_distance = "
                f"[{nearest}, {furthest}] there.{_layout_advice(description)}",
                is_error,
            )


def _check_hand_sizes(
    scans: Mapping[Recording, Scan], description: CorpusDescription
) -> Iterator[Problem]:
    """Judged by signer, since a few recordings of each are enough."""
    for signer, recordings in by_signer(scans).items():
        seen = [r for r in recordings if scans[r].hands]
        odd = [r for r in seen if scans[r].implausible_size]
        if 2 * len(odd) >= len(seen):
            example = (odd or recordings)[0]
            found = scans[example].implausible_size or "No hand is found"
            yield Problem(
                f"{found} in the recordings of signer {signer}, such as {example.id}. "
                f"{_SIZE_ADVICE}{_layout_advice(description)}"
            )


def _check_each_size(scans: Mapping[Recording, Scan]) -> Iterator[Problem]:
    if odd := [r for r, scan in scans.items() if scan.implausible_size]:
        yield Problem(
            f"{scans[odd[0]].implausible_size} in {odd[0].id}. Such a size is found in "
            f"{counted(len(odd), 'recording')}: {some_of([r.id for r in odd])}. {_SIZE_ADVICE}"
        )


def _check_stills(scans: Mapping[Recording, Scan]) -> Iterator[Problem]:
    measured = (r for r, scan in scans.items() if scan.implausible_size is not None)
    if stills := [r.id for r in measured if scans[r].frames == 1]:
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
