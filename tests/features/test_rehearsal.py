import os
import subprocess
import sys

from tests.pages import CHECKOUT

SCRIPT = """
from fsr.core.jit import awaits_compilation
from fsr.frontends.depth.descriptors import esf, rehearsal
from fsr.frontends.depth.descriptors.paper import PaperExtractor
from fsr.core.workers import Workers

rehearsal.rehearse(PaperExtractor(), Workers(1))
assert not rehearsal._started and awaits_compilation(esf._sum_triangles)
for _ in range(2):
    rehearsal.rehearse(PaperExtractor(), Workers(2))
(process,) = rehearsal._started
assert process.wait() == 0 and not awaits_compilation(esf._sum_triangles)

rehearsal._describe_a_flat_hand(PaperExtractor())
assert esf._sum_triangles.stats.cache_hits
"""


def test_another_process_compiles_kernels_for_this_one(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-c", SCRIPT]
    subprocess.run(command, cwd=CHECKOUT, env=environment, check=True, timeout=300)
