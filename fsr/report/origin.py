"""What a result came from, in the words that its tables and figures carry."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fsr.core.phrases import shown_name
from fsr.evaluation.published import LIKE_THE_PAPER
from fsr.report.style import Look, Picture
from fsr.report.tables import one_line

SYNTHETIC_MARK = "Synthetic data"


@dataclass(frozen=True, slots=True)
class Origin:
    provenance: Mapping[str, Any]

    @property
    def synthetic(self) -> bool:
        return bool(self.provenance["corpus"]["synthetic"])

    @property
    def is_like_the_paper(self) -> bool:
        """Only then may the figures of the authors' recordings stand beside it."""
        return bool(self.provenance.get(LIKE_THE_PAPER))

    @property
    def corpus(self) -> str:
        return shown_name(one_line(self.provenance["corpus"]["name"]), self.synthetic)

    @property
    def source(self) -> str:
        return f"Corpus: {self.corpus}."

    @property
    def caveats(self) -> list[str]:
        """Those of all the results of one run."""
        synthetic = [f"{SYNTHETIC_MARK}, which says nothing about real signers."] * self.synthetic
        return [*synthetic, *self.provenance.get("caveats", ())]

    def picture(
        self, stem: Path | None, width: float, look: Look, caption: str, caveats: Sequence[str]
    ) -> Picture:
        """`width` is the one that suits it."""
        words = " ".join([caption, self.source, *caveats])
        return Picture(stem, look.width or width, SYNTHETIC_MARK * self.synthetic, words, look)
