"""What a result came from, as plain values for its JSON record."""

import platform
from collections.abc import Iterable, Sequence
from hashlib import sha256
from importlib.metadata import version
from typing import Any

from fsr import __version__
from fsr.corpus.records import Corpus
from fsr.hmm.engine import Engine
from fsr.models.settings import Settings
from fsr.text.letters import Letters

_LIBRARIES = ("numpy", "numba", "scipy", "scikit-learn", "rapidfuzz", "matplotlib")


def describe_run(
    corpus: Corpus,
    settings: Settings,
    engine: Engine | None = None,
    lexicon: Sequence[Letters] | None = None,
) -> dict[str, Any]:
    content = (
        (one.path, one.signer, one.letters, one.split, one.source.fingerprint())
        for one in corpus.recordings
    )
    return {
        "corpus": {
            "name": corpus.name,
            "synthetic": corpus.synthetic,
            "recordings": len(corpus.recordings),
            "fingerprint": _digest(content),
        },
        "lexicon": {"words": len(lexicon), "fingerprint": _digest(lexicon)} if lexicon else None,
        "settings": settings.model_dump(mode="json"),
        "engine": {"name": engine.name, "version": engine.version} if engine else None,
        "versions": {
            "fsr": __version__,
            "python": platform.python_version(),
            **{library: version(library) for library in _LIBRARIES},
        },
    }


def _digest(entries: Iterable[object]) -> str:
    return sha256("\n".join(map(ascii, entries)).encode()).hexdigest()
