"""Files that belong together are all old or all new, whatever stops the task that writes them."""

import os
import shutil
import signal
from functools import partial
from itertools import count

import numpy as np
import pytest

from fsr.core.storage import recover, together
from fsr.io.htk.parameters import encode_parameters
from tests.faults import assert_all_old_or_all_new, contents

OLD = {"a": b"old", "deep/b": b"old", "outdated": b"old", "mine": b"mine"}
NEW = {"a": b"new", "deep/b": b"new", "deep/er/c": b"new", "mine": b"mine"}


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def rewrite(folder):
    with together(folder, outdated=[folder / "outdated"]) as draft:
        fill(draft, {name: content for name, content in NEW.items() if name != "mine"})


def is_killed(work, step, renaming="rename"):
    """Work in a process of its own, which is killed before that renaming."""
    if not (child := os.fork()):
        steps, rename = count(1), getattr(os, renaming)

        def dying(*paths):
            if next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)
            rename(*paths)

        try:
            setattr(os, renaming, dying)
            work()
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@forks
def test_a_kill_never_leaves_old_beside_new_and_the_next_run_completes_one_set(tmp_path):
    outcomes = []
    for step in count(1):
        fill(folder := tmp_path / str(step), OLD)
        if not is_killed(partial(rewrite, folder), step):
            break
        shown = {name: it for name, it in contents(folder).items() if not name.startswith(".")}
        assert not {b"old", b"new"} <= set(shown.values())
        recover(folder)
        outcomes.append(contents(folder))
    assert outcomes == [OLD] * 4 + [NEW] * 3


@forks
def test_what_is_saved_after_a_kill_stays_and_so_does_what_it_stands_for(tmp_path):
    fill(tmp_path, OLD)
    assert is_killed(partial(rewrite, tmp_path), 4)
    (tmp_path / "a").write_bytes(b"typed")
    recover(tmp_path)
    assert contents(tmp_path) == OLD | {"a": b"typed", "earlier-a-1.bak": b"old"}


def test_the_draft_of_a_live_run_is_left_alone(tmp_path):
    with together(tmp_path) as draft:
        fill(draft, NEW)
        recover(tmp_path)
    assert contents(tmp_path) == NEW


def test_a_folder_in_a_file_s_way_changes_nothing(tmp_path):
    fill(tmp_path, before := OLD | {"deep/er/c/mine": b"mine"})
    with pytest.raises(IsADirectoryError):
        rewrite(tmp_path)
    assert contents(tmp_path) == before


@pytest.fixture
def corpus(tmp_path, fsr):
    noise = np.random.default_rng(0)
    names = "train/AB_0", "train/BA_0", "test/AB_1"
    arrays = {f"{name}.htk": noise.normal(size=(12, 2)).astype(np.float32) for name in names}
    fill(tmp_path / "in", {name: encode_parameters(array) for name, array in arrays.items()})
    fsr("index in --train train/{label}_{take} --test test/{label}_{take}")
    return tmp_path / "in"


def type_into(manifest):
    header, *rows = manifest.read_text().splitlines()
    manifest.write_text("\n".join([f"{header},remark", *(f"{row},typed" for row in rows)]))
    return manifest.read_bytes()


def test_an_export_keeps_what_was_typed_into_the_manifest(fsr, corpus, tmp_path):
    fsr("features --corpus in --out out")
    typed = type_into(tmp_path / "out/manifest.csv")
    fill(tmp_path / "out", {"train/notes.txt": b"mine"})
    fill(corpus, {"train/AB_0.htk": encode_parameters(np.eye(12, 2, dtype=np.float32))})
    command = "features --corpus in --out out --overwrite --jobs 1"
    new = assert_all_old_or_all_new(lambda: fsr(command), tmp_path / "out")
    assert (new["earlier-manifest-1.bak"], new["train/notes.txt"]) == (typed, b"mine")


def test_index_writes_the_manifest_and_the_description_together(fsr, corpus):
    typed = type_into(corpus / "manifest.csv")
    (corpus / "corpus.toml").unlink()
    shutil.rmtree(corpus / "test")
    command = "index in --train train/{label}_{take} --overwrite"
    new = assert_all_old_or_all_new(lambda: fsr(command), corpus)
    assert new["earlier-manifest-1.bak"] == typed and "corpus.toml" in new


def test_an_export_to_a_new_folder_can_be_run_again(fsr, tmp_path):
    (tmp_path / "out").mkdir()
    assert_all_old_or_all_new(lambda: fsr("copy-templates --out out"), tmp_path / "out", every=5)


@pytest.fixture
def compared(fsr, tmp_path, monkeypatch):
    """A comparison, and the command that replaces it with another. Drawing would be slow."""
    monkeypatch.setattr("fsr.report.comparison.draw_rates", lambda *_: None)
    monkeypatch.setattr("fsr.report.comparison.draw_ablation", lambda *_: None)
    monkeypatch.setattr("fsr.report.comparison.draw_confusions", lambda *_, **__: None)
    for name, read in ("a", "AB"), ("b", "A"):
        (tmp_path / f"{name}.csv").write_text(f"path,signer,reference,hypothesis\n1,I,AB,{read}")
    fsr("compare --system a.csv --system b.csv")
    return "compare --system b.csv"


def test_a_result_is_all_old_or_all_new(fsr, compared, tmp_path):
    new = assert_all_old_or_all_new(lambda: fsr(compared), tmp_path / "results", every=2)
    assert "comparison-tests.csv" not in new
    assert any(name.startswith("earlier") and name.endswith("-tests.csv") for name in new)


@forks
def test_a_kill_in_compare_after_its_json_is_written_leaves_the_old_result(fsr, compared, tmp_path):
    old = contents(tmp_path / "results")
    assert is_killed(partial(fsr, compared), 2, "replace")
    now = contents(tmp_path / "results")
    assert {name: now[name] for name in now if not name.startswith(".")} == old
    assert any(name.endswith("comparison.json") for name in now.keys() - old.keys())
    assert fsr(compared).status == 0
    assert not list(tmp_path.glob("results/.*"))
