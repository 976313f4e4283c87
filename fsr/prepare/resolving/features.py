"""Tell ready features from depth, and make their record."""

from contextlib import suppress

import numpy as np

from fsr.core.errors import FsrError
from fsr.corpus.files import TABLE_SUFFIXES, FeatureFile, FileSource
from fsr.io.depth import READERS, UNREAD, read_file, read_header, suffix_of
from fsr.io.depth.layout import FrameLayout
from fsr.io.features import read_features
from fsr.io.htk.parameters import is_parameter_file
from fsr.prepare.resolving.findings import Findings

_FEWEST_COLUMNS = 32
# Neighbouring pixels differ by less than this share of their depth. Neighbouring features do not.
_SMOOTH = 0.05


def resolve(findings: Findings) -> FileSource:
    findings.measure("input", "features")
    if (array := findings.array) is not None:
        if array.ndim != 2 or not array.size:
            raise FsrError(
                f"{findings.name} has the shape {array.shape}. Give "
                "landmarks as (frames, 21, 3), depth as (frames, rows, columns), or a table."
            )
        return findings.source(FeatureFile, is_still=len(array) == 1)
    if not findings.listing.is_file:
        raise FsrError(f"{findings.name} is a folder of frames, unlike ready features. Remove it.")
    if suffix_of(file := findings.name) not in TABLE_SUFFIXES:
        return findings.source(FeatureFile, [file])
    values, names = read_features(file)
    findings.measure("features", names)
    return findings.source(FeatureFile, [file], is_still=len(values) == 1)


def holds_features(findings: Findings) -> bool:
    """Of a recording that has neither landmarks nor colour, and so may only be depth otherwise."""
    if (array := findings.array) is not None:
        array = array.squeeze()
        return not (array.ndim == 3 or (array.ndim == 2 and is_depth_frame(array)))
    file, layout = findings.name, findings.description.frames
    if not findings.listing.is_file or (suffix := suffix_of(file)) in UNREAD:
        return False
    if suffix not in TABLE_SUFFIXES:
        is_headerless = READERS.get(suffix) == "raw" and not layout.width
        return suffix not in READERS or (is_headerless and is_parameter_file(findings.path))
    if shows_depth(file, layout):
        return False
    try:
        return not is_depth_frame(read_features(file)[0])
    except FsrError:
        # The reader of depth knows more shapes of arrays, but has nothing to say of an empty table.
        return READERS[suffix] == "text" and findings.trained.get("input") != "depth"


def shows_depth(file: str, layout: FrameLayout) -> bool:
    """Whether a file that might also be a table holds several frames, or one like a picture."""
    with suppress(FsrError):
        layout = layout.model_copy(update=read_header(file, layout).layout)
        for number, frame in enumerate(read_file(file, layout)):
            if number or is_depth_frame(frame):
                return True
    return False


def is_depth_frame(matrix: np.ndarray) -> bool:
    if matrix.dtype.kind not in "iuf" or matrix.shape[1] < _FEWEST_COLUMNS:
        return False
    values = np.nan_to_num(matrix.astype(np.float32), posinf=0, neginf=0)
    left, right = values[:, :-1], values[:, 1:]
    is_close = (np.abs(left - right) <= _SMOOTH * left)[(left != 0) & (right != 0)]
    return bool(2 * is_close.sum() > len(is_close))
