"""The front end of features that were made elsewhere."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import methodcaller
from typing import Any, NoReturn

from fsr.core.errors import FsrError
from fsr.corpus.description import CorpusDescription
from fsr.corpus.sources import Source
from fsr.frontends.base import Follower, FrontEnd
from fsr.frontends.depth.descriptors.names import ALL_FEATURES
from fsr.frontends.store import FeatureStore


@dataclass(frozen=True)
class ReadyFrontEnd(FrontEnd):
    columns: tuple[str, ...] | None = None

    noun = "ready features"
    finds_hands = False

    @property
    def names(self) -> tuple[str, ...] | None:
        return self.columns

    @property
    def note(self) -> str:
        are_the_paper_s = set(self.columns or ()) & set(ALL_FEATURES)
        return "" if are_the_paper_s else "Features: the corpus's own, not the paper's."

    @property
    def store(self) -> FeatureStore:
        return FeatureStore(methodcaller("features"), None)

    def frames(self, source: Source) -> tuple[Iterable[Any], Follower]:
        return (), lambda _: None

    def follow(self, description: CorpusDescription) -> NoReturn:
        raise FsrError("Ready features do not show where words end. Give depth or landmarks.")
