"""The one place where fsr infers what `corpus.toml` leaves out.

A stated key comes first, then what the files show, then the model's key, and last an assumption.
What cannot be assumed safely is asked for.
"""

from collections.abc import Sequence
from pathlib import Path

from fsr.corpus.camera import USUAL_FPS
from fsr.corpus.description import CorpusDescription
from fsr.corpus.files import split_sequence
from fsr.prepare.inference.depth import infer_depth
from fsr.prepare.inference.findings import ASSUMED, Findings
from fsr.prepare.inference.inputs import infer_features, infer_input, infer_landmarks

_RECORDINGS_SAMPLED, _MOST_GROUPS = 12, 24
_BY_INPUT = {"depth": infer_depth, "landmarks": infer_landmarks, "features": infer_features}
# No file shows these, so the model's values hold.
_INHERITED = (
    *("camera.mirrored", "camera.saturation", "camera.hand_distance", "frames.width"),
    *("frames.height", "frames.dtype", "frames.byte_order", "frames.header_bytes"),
    *("frames.variable", "frames.frame_axis", "frames.transposed"),
)


def infer(
    paths: Sequence[Path],
    stated: CorpusDescription,
    trained: CorpusDescription | None = None,
    signers: Sequence[str] = (),
) -> Findings:
    """Settle one description for these recordings. `trained` is that of the model they go to."""
    findings = Findings(stated, trained.stated() if trained else {})
    sample = _sample(paths, signers)
    findings.inherit(*_INHERITED)
    infer_input(sample, findings)
    _BY_INPUT[findings.description.input or "depth"](sample, findings)
    findings.inherit("camera.fps")
    findings.settle("camera.fps", USUAL_FPS, ASSUMED)
    return findings


def _sample(paths: Sequence[Path], signers: Sequence[str]) -> list[Path]:
    """Some from all over, and one of each format and of each signer, who may have saved apart."""
    formats = {split_sequence(path)[0].suffix.lower(): path for path in paths}
    groups = [*formats.values(), *dict(zip(signers, paths, strict=False)).values()]
    spread = paths[:: len(paths) // _RECORDINGS_SAMPLED + 1]
    return list(dict.fromkeys([*spread, *groups[:_MOST_GROUPS]]))
