"""Choose an engine by name."""

import os
from pathlib import Path

from fsr.core.errors import FsrError
from fsr.hmm.engine import Engine
from fsr.hmm.htk.template_files import read_templates


def open_engine(
    name: Engine | str | None = None,
    *,
    keep: Path | str | None = None,
    templates: Path | str | None = None,
) -> Engine:
    """`builtin` or `htk`; by default the one in `FSR_ENGINE`, else `builtin`.

    HTK's working files stay in the folder `keep`. The files in the folder `templates` take the
    place of ours. A missing HTK is reported at once.
    """
    if name and not isinstance(name, str):
        if templates and read_templates(templates) != name.templates:
            raise FsrError("An open engine has its templates. Give `templates` to open_engine.")
        return name
    name = name or os.environ.get("FSR_ENGINE") or "builtin"
    if name == "htk":
        from fsr.hmm.htk.engine import HtkEngine

        return HtkEngine(keep, read_templates(templates))
    if name != "builtin":
        raise FsrError(f"There is no engine {name!r} (see FSR_ENGINE). Choose builtin or htk.")
    if keep:
        raise FsrError("--keep-htk keeps HTK's files, so it needs --engine htk.")
    from fsr.hmm.builtin import BuiltinEngine

    return BuiltinEngine(read_templates(templates))
