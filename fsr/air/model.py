"""A trained model: what it says about itself, what it reads, and its file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from pydantic import Field, model_validator
from torch import nn

from fsr.air import networks
from fsr.air.data.points import Axes, as_stroke
from fsr.air.data.samples import Writing, is_scan
from fsr.air.networks import Labels, combine, decode_trajectory
from fsr.air.pictures import draw_strokes, frame_scan, paper_picture
from fsr.air.settings import AirRecipe
from fsr.air.strokes import pack_trajectories, tidy
from fsr.core.arrays import Doubles, Floats
from fsr.core.cache import digest
from fsr.core.errors import FsrError
from fsr.core.settings import SettingsTable
from fsr.io.archive import ModelArchive, text_array
from fsr.text.letters import Letters, format_label

FORMAT = 2
"""Raise it when the card, a network, or the input that it is given, changes."""
MOST_CLASSES = 200
NOT_A_DIGIT = "not a digit"

_BATCH = 64
_ARCHIVE = ModelArchive("air_format", FORMAT, 256 * 2**20, "an air-writing model", "air-train")
_LEAST_CONFIDENCE = 0.25


class AirModelCard(SettingsTable):
    recipe: AirRecipe
    classes: Annotated[tuple[str, ...], Field(min_length=2, max_length=MOST_CLASSES)]
    reads_strings: bool
    data: str
    data_fingerprint: str
    synthetic: bool
    """Whether all of the training data was generated."""
    generated_share: float
    pretrained_on: str | None
    seed: int
    settings: dict[str, Any]
    writer_digests: tuple[str, ...]
    """In place of their names, which only whoever has a name at hand can check."""
    digests: tuple[int, ...]
    """Of the training samples, so that a test can tell which of its own the model has seen."""

    @model_validator(mode="before")
    @classmethod
    def _without_names(cls, card: dict[str, Any]) -> dict[str, Any]:
        """Format 1 held the names."""
        if "writers" not in card:
            return card
        names = card["writers"]
        digests = sorted(writer_digest(name, card["data_fingerprint"]) for name in names)
        return {key: card[key] for key in card.keys() - {"writers"}} | {"writer_digests": digests}

    def has_learnt_from(self, writer: str) -> bool:
        return writer_digest(writer, self.data_fingerprint) in self.writer_digests

    @property
    def training(self) -> str:
        """What the model has learnt from, in words."""
        words = self.data
        if self.generated_share and not self.synthetic:
            words += f", with {self.generated_share:.0%} synthetic strokes mixed in"
        return f"{words}, after {self.pretrained_on}" if self.pretrained_on else words


def writer_digest(name: str, salt: str) -> str:
    return digest(f"{salt} {name}".encode(errors="replace")).hex()[:8]


@dataclass(frozen=True, slots=True)
class Reading:
    """One digit, several, or none for a scribble."""

    digits: Letters
    confidence: float
    """The model's probability, from 0 to 1, that this is right."""
    nearest: str
    """The likeliest class, given that the writing is one digit."""

    @property
    def text(self) -> str:
        return format_label(self.digits) or NOT_A_DIGIT


@dataclass(frozen=True, eq=False)
class AirModel:
    """The network `picture` and, for the improved recipe trained on strokes, `track`."""

    card: AirModelCard
    networks: nn.ModuleDict

    def __repr__(self) -> str:
        return f"<AirModel: {self.card.recipe}, trained on {self.card.training}>"

    @classmethod
    def untrained(cls, card: AirModelCard) -> Self:
        classes = len(card.classes)
        build = networks.paper_network if card.recipe == "paper" else networks.shape_network
        parts = nn.ModuleDict({"picture": build(classes)})
        if card.reads_strings:
            parts["track"] = networks.TrajectoryNetwork(classes)
        parts.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        return cls(card, parts.eval())

    def recognize(
        self, points: ArrayLike, *, y_up: bool = False, mirrored: bool = False
    ) -> Reading:
        """Read one stroke, given as (points, 2 or 3) coordinates in any unit."""
        return self.read([as_stroke(points, "The stroke", Axes(y_up, mirrored))])[0]

    def read(self, writings: Sequence[Writing]) -> list[Reading]:
        """Read upright strokes, or scans."""
        if self.card.reads_strings and any(map(is_scan, writings)):
            raise FsrError(
                f"This model learnt from strokes ({self.card.data}) and cannot read images. "
                "Train one on scans."
            )
        batches = (writings[start : start + _BATCH] for start in range(0, len(writings), _BATCH))
        with networks.one_thread(), torch.inference_mode():
            return [reading for batch in batches for reading in self._read_batch(batch)]

    def mirror_rival(self, stroke: Writing, reading: Reading) -> Reading | None:
        """The mirror image's reading, if it is other digits and the likelier one."""
        (rival,) = self.read([stroke * (-1, 1)])
        is_likelier = not reading.digits or rival.confidence > reading.confidence
        return rival if is_likelier and rival.digits not in ((), reading.digits) else None

    def save(self, path: Path | str) -> None:
        """Write an NPZ archive of plain arrays, with the card as JSON."""
        arrays = {name: value.numpy() for name, value in self.networks.state_dict().items()}
        _ARCHIVE.write(Path(path), {"card": text_array(self.card.model_dump_json()), **arrays})

    @classmethod
    def load(cls, path: Path | str) -> Self:
        with _ARCHIVE.read(Path(path)) as arrays:
            model = cls.untrained(AirModelCard.model_validate_json(arrays["card"].tobytes()))
            del arrays["card"]
            model.networks.load_state_dict({k: torch.from_numpy(v) for k, v in arrays.items()})
        return model

    def _read_batch(self, writings: Sequence[Writing]) -> list[Reading]:
        if self.card.recipe == "paper":
            by_shape = self._classify(map(paper_picture, writings))
            return [self._reading(np.append(probabilities, 0.0)) for probabilities in by_shape]
        if is_scan(writings[0]):
            return list(map(self._reading, self._classify(map(frame_scan, writings))))
        strokes = [tidy(stroke) for stroke in writings]
        by_shape = self._classify(draw_strokes(strokes))
        if not self.card.reads_strings:
            return list(map(self._reading, by_shape))
        packed, readings = pack_trajectories(strokes), []
        frames = networks.run(self.networks["track"], *packed)
        for index, probabilities in enumerate(by_shape):
            along, string, share = decode_trajectory(frames[: packed.lengths[index], index])
            readings.append(self._reading(combine(probabilities, along), string, share))
        return readings

    def _classify(self, pictures: Iterable[Floats]) -> Doubles:
        logits = networks.run(self.networks["picture"], np.array(list(pictures)))
        return logits.double().softmax(dim=1).numpy()

    def _reading(self, probabilities: Doubles, string: Labels = (), share: float = 1.0) -> Reading:
        """The last probability is of anything but one digit, and `string` has `share` of it."""
        nearest = int(probabilities[:-1].argmax())
        labels: Labels = (nearest,)
        confidence = float(probabilities[nearest])
        if probabilities[-1] * share > confidence:
            labels, confidence = string, float(probabilities[-1] * share)
        if labels and confidence < _LEAST_CONFIDENCE:
            labels, confidence = (), 1 - confidence
        classes = self.card.classes
        return Reading(tuple(classes[label] for label in labels), confidence, classes[nearest])
