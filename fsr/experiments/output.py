"""Where results go, and what is recorded beside them."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fsr.corpus.records import Corpus, Recording
from fsr.evaluation.provenance import Provenance, fingerprint_of, provenance
from fsr.frontends import FrontEnd
from fsr.hmm.engine import Engine
from fsr.report.folder import ResultsFolder
from fsr.report.style import ONE_COLUMN, TWO_COLUMNS
from fsr.text.letters import Letters


@dataclass(frozen=True)
class Output:
    folder: Path | str = "results"
    overwrite: bool = False
    columns: int | None = None
    """Make every figure 1 or 2 columns wide."""

    def claim(self, names: Collection[str], run: Provenance) -> ResultsFolder:
        width = {None: None, 1: ONE_COLUMN, 2: TWO_COLUMNS}[self.columns]
        return ResultsFolder(Path(self.folder), run, self.overwrite, width).claim(names)


def provenance_of(
    corpus: Corpus,
    front_end: FrontEnd,
    settings: dict[str, Any],
    engine: Engine | None = None,
    lexicon: Sequence[Letters] | None = None,
) -> Provenance:
    content = (
        (r.id, r.signer, r.letters, r.split, r.source.fingerprint(), _is_mirrored(r))
        for r in corpus.recordings
    )
    words = {"words": len(lexicon), "fingerprint": fingerprint_of(lexicon)} if lexicon else None
    return provenance(
        corpus.name,
        corpus.synthetic,
        len(corpus.recordings),
        fingerprint_of(content),
        reading=json.loads(corpus.description.reading),
        inferred=dict(corpus.inferred),
        remark=front_end.remark,
        lexicon=words,
        settings=settings,
        engine={"name": engine.name, "version": engine.version} if engine else None,
    )


def _is_mirrored(recording: Recording) -> bool:
    return recording.source.description.camera.mirrored
