"""The one training loop, and the losses that it minimises."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fsr.air.networks import run
from fsr.air.trajectories import Trajectories
from fsr.core.arrays import Floats, Ints

_PEAK_RATE = 0.004


def fit(
    network: nn.Module,
    batches: Iterator[tuple[Any, ...]],
    loss: Callable[..., Tensor],
    steps: int,
    *,
    rate: float | None = None,
) -> Iterator[None]:
    """Train `network`, yielding after each step: by AdamW in one cycle, or by Adam at `rate`."""
    optimiser = torch.optim.AdamW(
        network.parameters(), weight_decay=0.0 if rate else 0.05, fused=True
    )
    network.train()
    for step, batch in enumerate(islice(batches, steps)):
        cycle = np.interp((step + 0.5) / steps, [0.0, 0.15, 1.0], [0.0, _PEAK_RATE, 0.0])
        optimiser.param_groups[0]["lr"] = rate or float(cycle)
        optimiser.zero_grad()
        loss(network, *batch).backward()
        optimiser.step()
        yield
    network.eval()


def picture_loss(
    network: nn.Module, pictures: Floats, labels: Ints, smoothing: float = 0.05
) -> Tensor:
    targets = torch.from_numpy(labels).long()
    return functional.cross_entropy(run(network, pictures), targets, label_smoothing=smoothing)


def trajectory_loss(network: nn.Module, packed: Trajectories, labels: Ints, counts: Ints) -> Tensor:
    frames = run(network, *packed)
    total = functional.ctc_loss(
        frames,
        torch.from_numpy(labels).long(),
        packed.lengths.tolist(),
        counts.tolist(),
        blank=frames.shape[2] - 1,
        reduction="sum",
        zero_infinity=True,
    )
    return total / len(counts)
