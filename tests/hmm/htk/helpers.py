from dataclasses import astuple

import numpy as np

from fsr.hmm.htk.tools import TOOLS


def write_tools(folder, body):
    folder.mkdir()
    for tool in TOOLS:
        (folder / tool).write_text(f"#!/bin/sh\n{body}\n")
        (folder / tool).chmod(0o755)


def assert_same_models(ours, theirs, tolerance):
    assert ours.units == theirs.units
    assert ours.mixtures == theirs.mixtures
    for model, its in zip(ours.separate().values(), theirs.separate().values(), strict=True):
        for part, other in zip(astuple(model), astuple(its), strict=True):
            if part is not None:
                np.testing.assert_allclose(part, other, rtol=tolerance, atol=tolerance)
