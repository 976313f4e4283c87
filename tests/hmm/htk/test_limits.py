"""Input at the edge of what HTK takes, and the scripts that run it by hand."""

import os
import re
import shutil
import struct
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from fsr.core.errors import FsrError
from fsr.core.workers import Workers
from fsr.hmm.builtin import BuiltinEngine
from fsr.hmm.grammar import Dictionary, FreeSpelling, LetterNgram
from fsr.hmm.htk.engine import HtkEngine, hypothesis_of
from fsr.hmm.htk.export import decoding_files
from fsr.hmm.htk.model_sets import read_model_set
from fsr.hmm.htk.tools import HtkError, find_tools
from fsr.io.htk.labels import read_labels
from fsr.io.htk.parameters import encode_parameters
from tests.engines import needs_htk
from tests.glides import Glides, ready_recipe
from tests.hmm.htk.helpers import write_tools
from tests.hmm.htk.parity_case import FIXTURES

LONG_LETTERS = ["ΌΜΙΚΡΟΝ", "ŚRÓDMIEŚCIE" * 12, "ŚRÓDMIEŚCIE" * 12 + "X", "A"]


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).write_bytes(content)


def test_no_name_is_longer_than_htk_bears():
    model = ready_recipe().fit(Glides(LONG_LETTERS, width=6).examples(), Workers(1))
    for grammar in FreeSpelling(), Dictionary([tuple(LONG_LETTERS)]):
        files = decoding_files(model.hmms, grammar)
        assert max(map(len, (files["grammar"] + files["dictionary"]).split())) <= 79
        assert max(map(len, re.findall(rb"\S+\+\S+", files["grammar"])), default=0) < 64
        assert len(set(files["models.list"].split())) == len(model.hmms.units)


@needs_htk
def test_letters_of_any_length_are_trained_and_decoded(tmp_path):
    glides, engine = Glides(LONG_LETTERS, width=6), HtkEngine(str(tmp_path))
    model = ready_recipe("paper", engine).fit(glides.examples(), Workers(1))
    words = [tuple(LONG_LETTERS), tuple(LONG_LETTERS[::-1])]
    for grammar in FreeSpelling(), Dictionary(words), LetterNgram(words):
        assert (
            model.with_engine(engine).decode(list(map(glides.track, words)), grammar, Workers(1))
            == words
        )


@needs_htk
def test_letters_around_each_limit_on_names_are_decoded():
    engine, glides = HtkEngine(), Glides("AB")
    model = ready_recipe().fit(glides.examples(), Workers(1))
    for length in range(2, 42):
        letters = {"A": "A" * length, "B": "B" * (length // 2 + 1)}
        units = tuple(tuple(map(letters.get, unit)) for unit in model.hmms.units)
        renamed = replace(model, hmms=replace(model.hmms, units=units))
        found = renamed.with_engine(engine).decode(
            [glides.track("ABA")], FreeSpelling(), Workers(1)
        )
        assert found == [tuple(map(letters.get, "ABA"))]


@pytest.mark.parametrize(("fps", "period"), [(25, 400_000), (6, 1_000_000), (0.001, 1_000_000)])
def test_a_header_has_a_period_that_htk_takes(fps, period):
    assert struct.unpack_from(">ii", encode_parameters(np.eye(2), fps)) == (2, period)


@needs_htk
def test_an_export_of_few_frames_a_second_decodes_without_htk_on_the_path(tmp_path):
    glides = Glides("ABC")
    model = ready_recipe().fit(glides.examples(), Workers(1))
    write_files(tmp_path, model.htk_files(FreeSpelling(), glides.track("CAB"), fps=5))
    environment = {"PATH": "/absent", "HCONFIG": "absent"}
    environment["FSR_HTK_BIN"] = str(Path(find_tools()["HVite"]).parent)
    subprocess.run([shutil.which("sh"), "decode.sh"], cwd=tmp_path, env=environment, check=True)
    assert hypothesis_of(read_labels(tmp_path / "result.mlf")["input"]).letters == tuple("CAB")


@pytest.mark.parametrize("script", ["decode.sh", "kept/decode-1/batch-1/commands.sh"])
@pytest.mark.parametrize("still_set", [False, True])
def test_scripts_find_the_tools_that_fsr_found(tmp_path, monkeypatch, script, still_set):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FSR_HTK_BIN", folder := "Ł's $(htk)")
    write_tools(tmp_path / folder, 'echo "ran ${0##*/}"; echo x > network.slf')
    models = read_model_set(FIXTURES / "B2.mmf")
    write_files(tmp_path, decoding_files(models, FreeSpelling()))
    with pytest.raises(HtkError):
        HtkEngine("kept").decode(models, FreeSpelling(), [models.means], Workers(1))
    environment = {"PATH": os.defpath} | ({"FSR_HTK_BIN": folder} if still_set else {})
    path = tmp_path / script
    printed = subprocess.check_output(["sh", path], cwd=path.parent, env=environment, text=True)
    assert printed == "ran HParse\nran HVite\n"


def test_too_many_features_for_htk_are_refused_before_it_runs(tmp_path, monkeypatch):
    write_tools(tmp_path / "htk", "")
    monkeypatch.setenv("FSR_HTK_BIN", str(tmp_path / "htk"))
    examples = Glides("AB", width=1251).examples()
    message = "1,251 features a frame, but HTK reads at most 1,250"
    with pytest.raises(FsrError, match=message):
        ready_recipe("paper", HtkEngine()).fit(examples, Workers(1))
    model = ready_recipe("paper", BuiltinEngine()).fit(examples, Workers(1))
    with pytest.raises(FsrError, match=message):
        model.htk_files(FreeSpelling(), None, 30)
    with pytest.raises(FsrError, match="holds at most 8,191"):
        encode_parameters(np.ones((1, 8192)))


@pytest.mark.parametrize(
    ("step", "body", "message"),
    [
        ("floor", "", "HCompV reported no error, but did not write .*vFloors"),
        ("initialise", "", "HInit reported no error, but did not write"),
        ("reestimate", "echo '~h AB <BEGINHMM>' > HRest-out/AB", "HRest .* wrote only part of"),
        ("decode", ": > network.slf", "HParse .* did not write"),
        ("decode", "echo x > network.slf", "HVite .* did not write"),
        ("decode", "echo '#!MLF!#' | tee network.slf > result.mlf", "HVite .* wrote only part"),
        ("decode", "echo '  ERROR [+6511]  Unable'", "cannot write its results; the disk may be"),
    ],
)
def test_a_tool_that_claims_success_in_vain_is_named(tmp_path, monkeypatch, step, body, message):
    write_tools(tmp_path / "htk", f'[ "$1" != -V ] || exit 0\n{body}')
    monkeypatch.setenv("FSR_HTK_BIN", str(tmp_path / "htk"))
    engine, models = HtkEngine(), read_model_set(FIXTURES / "B2.mmf")
    trainer, (start, *_), frames = engine.trainer(""), models.separate().values(), [models.means]
    with pytest.raises(HtkError, match=message):
        if step == "floor":
            trainer.variance_floor(frames, 0.01)
        elif step == "decode":
            engine.decode(models, FreeSpelling(), frames, Workers(1))
        else:
            getattr(trainer, step)({("A", "B"): start}, {("A", "B"): frames}, models.variances[0])
