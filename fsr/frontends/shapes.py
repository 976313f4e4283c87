"""What a network may know of a front end's features: how they part, mirror and vary."""

from collections.abc import Callable

import numpy as np

from fsr.core.arrays import Floats

Draw = Callable[..., Floats]
"""`draw(*shape)` gives (rows, *shape) normal numbers, whose size is an augmentation's strength."""


class ShapeSpace:
    """These defaults suit features of which nothing is known."""

    @property
    def position_columns(self) -> int:
        """How many of the last columns give the hand's position. The others give its shape."""
        return 0

    @property
    def needs_scaling(self) -> bool:
        """Whether the columns that `expand` gives should be brought to one spread."""
        return True

    def split(self, values: Floats) -> tuple[Floats, Floats]:
        """The hand's shapes, and its (rows, 3) path in metres: zeros along what the input lacks."""
        width = values.shape[1] - self.position_columns
        path = np.zeros((len(values), 3), np.float32)
        path[:, : self.position_columns] = values[:, width:]
        return values[:, :width], path

    def mirror(self, shapes: Floats) -> Floats:
        """The shapes as the other hand would give them."""
        return shapes

    def augment(self, shapes: Floats, draw: Draw) -> Floats:
        """The shapes as other hands, held in other ways, would give them."""
        return shapes

    def expand(self, shapes: Floats) -> Floats:
        """The form from which a network learns best. Its first columns are the shapes, centred
        and scaled as in a recording, also after `augment`.
        """
        return shapes

    def idle_shapes(self) -> Floats | None:
        """Of synthetic hands that spell nothing, if this input can be simulated."""
        return None


def independent_draws(random: np.random.Generator, rows: int, strength: float) -> Draw:
    """The `Draw` that varies each row on its own."""
    return lambda *shape: np.float32(strength) * random.standard_normal((rows, *shape), np.float32)
