"""Run a test on real HTK too, where it is installed."""

import pytest

from fsr.core.errors import FsrError
from fsr.hmm.htk.tools import find_tools


def _has_htk():
    try:
        return bool(find_tools())
    except FsrError:
        return False


needs_htk = pytest.mark.skipif(not _has_htk(), reason="HTK is not installed")
on_both_engines = pytest.mark.parametrize(
    "engine_name", ["builtin", pytest.param("htk", marks=needs_htk)]
)
