"""Ready features, a row for each frame: NumPy or delimited text."""

from pathlib import Path

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.core.limits import require_frames
from fsr.io.damage import reading
from fsr.io.stored import numpy_arrays
from fsr.text.spreadsheet import read_text
from fsr.text.table import COUNTER, TextTable, plain_name


def read_features(file: str) -> tuple[Floats, tuple[str, ...] | None]:
    """The (frames, features) values, and the features' names if a header gives them."""
    with reading(file):
        if file.lower().endswith((".npy", ".npz")):
            values, names = _only_matrix(file), list[str]()
        else:
            table = TextTable(Path(file), read_text(Path(file)))
            is_padded = not table.names and table.width > 1 and not any(table.texts(-1))
            names = table.names or [str(i) for i in range(table.width - is_padded)]
            kept = [i for i, name in enumerate(names) if not COUNTER.fullmatch(plain_name(name))]
            kept = [i for i in kept if not table.is_text(i)]
            values, names = table.numbers(kept), [names[i] for i in kept]
    if not values.size:
        raise FsrError(f"{file} holds no features. Save a row of numbers for each frame.")
    require_frames(file, len(values))
    return values.astype("float32"), None if all(map(str.isdigit, names)) else tuple(names)


def _only_matrix(file: str) -> np.ndarray:
    with numpy_arrays(file) as arrays:
        if len(found := [one for one in arrays.values() if len(one.shape) == 2]) != 1:
            held = ", ".join([str(one.shape) for one in arrays.values()][:4]) or "no numbers"
            raise FsrError(f"{file} holds {held}. Save one array of (frames, features).")
        return found[0].load()
