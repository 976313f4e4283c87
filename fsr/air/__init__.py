"""Air-written numerals.

Models, their training and their evaluation need PyTorch; reading data and tracking do not.
"""

from importlib.util import find_spec

from fsr.core.errors import FsrError


def require_torch() -> None:
    if find_spec("torch") is None:
        raise FsrError("Air-writing needs PyTorch. In fsr's checkout, run: pip install '.[air]'")
