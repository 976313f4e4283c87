import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from fsr.core.errors import FsrError
from fsr.core.workers import Workers
from fsr.hmm.grammar import FreeSpelling
from fsr.hmm.htk.engine import HtkEngine
from fsr.hmm.htk.templates import prototype
from fsr.hmm.htk.tools import HtkError, find_tools, workspace
from fsr.models.engines import open_engine
from tests.engines import needs_htk
from tests.glides import Glides, ready_recipe


def arcs(topology, **options):
    return (prototype(topology, 4, 2, **options).transitions[:-1] > 0).astype(int).tolist()


def test_prototypes_have_the_arcs_of_figure_4():
    entry, last = [0, 1, 0, 0, 0, 0], [0, 0, 0, 0, 1, 1]
    third = [0, 0, 0, 1, 1, 0]
    assert arcs("B2") == [entry, [0, 1, 1, 0, 0, 0], [0, 0, 1, 1, 0, 0], third, last]
    assert arcs("B1") == [entry, [0, 1, 1, 1, 0, 0], [0, 0, 1, 1, 1, 0], third, last]
    assert arcs("B3") == [entry, [0, 1, 1, 1, 1, 0], [0, 0, 1, 1, 1, 0], third, last]


def test_edge_skips_add_arcs_from_the_entry_and_into_the_exit():
    with_skips = arcs("B1", edge_skips=True)
    assert (with_skips[0], with_skips[3]) == ([0, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1])


@pytest.mark.parametrize("states", [1, 2, 13])
def test_prototypes_of_any_size_are_stochastic_and_consume_a_frame(states):
    model = prototype("B3", states, 57, edge_skips=True)
    assert model.means.shape == (states, 57)
    np.testing.assert_allclose(model.transitions[:-1].sum(axis=1), 1, atol=1e-6)
    assert model.transitions[0, -1] == 0


def test_a_missing_htk_is_reported_on_opening(monkeypatch, tmp_path):
    monkeypatch.setenv("FSR_HTK_BIN", str(tmp_path))
    with pytest.raises(FsrError, match=r"no HCompV, .*FSR_HTK_BIN.*--engine builtin"):
        open_engine("htk")


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("echo ' ERROR [+2122] too short'; echo ' ERROR [+2128] x'; exit 74", "fewer frames than"),
        ("echo ' ERROR [+9999] Unheard of'; exit 1", "HTK error 9999: Unheard of"),
        ("echo ' ERROR [+7011] SaveHMMSet'; exit 63", "cannot write a model; the disk may be full"),
        ("echo ' ERROR [+6313] OpenParmChannel'; exit 2", "cannot read a parameter file"),
        ("kill -SEGV $$", "killed by signal 11"),
    ],
)
def test_a_failing_tool_is_explained(tmp_path, script, message):
    tool = tmp_path / "HInit"
    tool.write_text(f"#!/bin/sh\n{script}\n")
    tool.chmod(0o755)
    with workspace({"HInit": str(tool)}, None, "") as space, pytest.raises(HtkError, match=message):
        space.run("HInit proto")


@needs_htk
def test_kept_commands_rerun_by_hand_in_a_long_path_with_spaces(tmp_path):
    kept = tmp_path / ("zażółć gęślą " * 10) / ("long " * 40).strip()
    glides, engine = Glides("AB"), HtkEngine(kept)
    model = ready_recipe("paper", engine).fit(glides.examples(), Workers(1))
    model.best_paths([glides.track("ABA")], FreeSpelling(), engine, Workers(1))
    path = f"{Path(find_tools()['HVite']).parent}{os.pathsep}{os.environ['PATH']}"
    outputs = {"floor": "hcompv/vFloors", "AB": "HRest-out/AB", "batch-1": "result.mlf"}
    for step, name in outputs.items():
        (folder,) = kept.glob(f"*/{step}")
        written = (folder / name).read_text()
        (folder / name).unlink()
        subprocess.run(["sh", "-e", "commands.sh"], cwd=folder, env={"PATH": path}, check=True)
        assert (folder / name).read_text() == written
