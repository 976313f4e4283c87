"""A trained model: what it reads, and its file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import nn

from fsr.air import networks
from fsr.air.card import FORMAT, AirModelCard, Reading
from fsr.air.data.points import Axes, as_stroke
from fsr.air.data.samples import Writing, is_scan
from fsr.air.decoding import Labels, combine, decode_trajectory
from fsr.air.paper import paper_pictures
from fsr.air.pictures import draw_strokes, frame_scans
from fsr.air.strokes import tidy
from fsr.air.trajectories import pack_trajectories
from fsr.core.arrays import Doubles, Floats
from fsr.core.errors import FsrError
from fsr.io.archive import ModelArchive, text_array

_BATCH = 64
_ARCHIVE = ModelArchive("air_format", FORMAT, 256 * 2**20, "an air-writing model", "air-train")
_LEAST_CONFIDENCE = 0.25


@dataclass(frozen=True, eq=False)
class AirModel:
    """The network `picture` and, for the improved recipe trained on strokes, `track`."""

    card: AirModelCard
    networks: nn.ModuleDict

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

    def save(self, path: Path | str) -> None:
        """Write an NPZ archive of plain arrays, with the card as JSON."""
        arrays = {name: value.numpy() for name, value in self.networks.state_dict().items()}
        _ARCHIVE.write(Path(path), {"card": text_array(self.card.model_dump_json()), **arrays})

    @classmethod
    def load(cls, path: Path | str) -> Self:
        with _ARCHIVE.read(Path(path)) as arrays:
            model = cls.untrained(AirModelCard.model_validate_json(arrays.pop("card").tobytes()))
            model.networks.load_state_dict({k: torch.from_numpy(v) for k, v in arrays.items()})
        return model

    def _read_batch(self, writings: Sequence[Writing]) -> Iterator[Reading]:
        if self.card.recipe == "paper":
            for probabilities in self._classify(paper_pictures(writings)):
                yield self._reading(np.append(probabilities, 0.0))
        elif is_scan(writings[0]):
            yield from map(self._reading, self._classify(frame_scans(writings)))
        else:
            strokes = [tidy(stroke) for stroke in writings]
            by_shape = self._classify(draw_strokes(strokes))
            if not self.card.reads_strings:
                yield from map(self._reading, by_shape)
                return
            packed = pack_trajectories(strokes)
            frames = networks.run(self.networks["track"], *packed)
            for index, probabilities in enumerate(by_shape):
                along, string, share = decode_trajectory(frames[: packed.lengths[index], index])
                yield self._reading(combine(probabilities, along), string, share)

    def _classify(self, pictures: Floats) -> Doubles:
        return networks.run(self.networks["picture"], pictures).double().softmax(dim=1).numpy()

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
