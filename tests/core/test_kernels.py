import sys
from importlib import import_module
from pathlib import Path

from numba.extending import is_jitted

import fsr


def kernels():
    package = Path(fsr.__file__).parent
    for file in package.rglob("*.py"):
        if (
            "fsr.core.jit import" in (text := file.read_text(encoding="utf-8"))
            and "torch" not in text
        ):
            module = import_module(".".join(file.relative_to(package.parent).with_suffix("").parts))
            yield from filter(is_jitted, vars(module).values())


def test_no_kernel_calls_one_whose_arithmetic_may_be_reordered():
    called = [
        callee
        for caller in kernels()
        for callee in map(vars(sys.modules[caller.__module__]).get, caller.__code__.co_names)
        if is_jitted(callee) and callee.targetoptions.get("inline") != "always"
    ]
    assert len(called) > 20
    assert [callee for callee in called if callee.targetoptions["fastmath"]] == []
