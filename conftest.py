"""pytest imports every module for its doctests. These ones need the optional PyTorch."""

from importlib.util import find_spec

if find_spec("torch") is None:
    names = "evaluation model networks report reproduction training"
    collect_ignore = [f"fsr/air/{name}.py" for name in names.split()]
