"""The neural networks, the device that they run on, and the decoding of their outputs."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, groupby

import numpy as np
import torch
from torch import Tensor, nn

from fsr.air.pictures import SIDE
from fsr.air.strokes import CHANNELS, GAP_FRAMES
from fsr.core.arrays import Doubles, Floats

Labels = tuple[int, ...]

_TRAJECTORY_WEIGHT = 0.35
_BLANK_BIASES = (0.0, -1.5, 1.5, -3.0, 3.0)
_TINY = 1e-7


@contextmanager
def one_thread() -> Iterator[None]:
    """Networks this small gain little from more, and lose much on a busy machine."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@contextmanager
def on_training_device(network: nn.Module) -> Iterator[None]:
    """Keep `network` on the GPU meanwhile, if there is one.

    Reading stays on the CPU, where it takes less time than a GPU needs to start.
    """
    if not torch.cuda.is_available():
        yield
        return
    with torch.backends.cudnn.flags(enabled=True, deterministic=True):
        network.cuda()
        try:
            yield
        finally:
            network.cpu()


def run(network: nn.Module, *arrays: np.ndarray) -> Tensor:
    """The output for `arrays`. It comes back to the CPU, where CTC's gradient is repeatable."""
    device = next(network.parameters()).device
    return network(*(torch.from_numpy(array).to(device) for array in arrays)).cpu()


class PictureNetwork(nn.Sequential):
    """(pictures, side, side) to (pictures, outputs) logits."""

    def forward(self, batch: Tensor) -> Tensor:
        return super().forward(batch[..., None].permute(0, 3, 1, 2))  # Channels last: faster.


def paper_network(classes: int) -> PictureNetwork:
    """Roy, Ghosh and Pal's CNN for 56 × 56 pictures."""
    return PictureNetwork(
        *(nn.Conv2d(1, 32, 5), nn.MaxPool2d(2), nn.ReLU()),
        *(nn.Conv2d(32, 16, 3), nn.MaxPool2d(2), nn.ReLU()),
        *(nn.Dropout(0.2), nn.Flatten()),
        *(nn.Linear(16 * 12 * 12, 128), nn.ReLU()),
        *(nn.Linear(128, 64), nn.ReLU()),
        nn.Linear(64, classes),
    )


def shape_network(classes: int) -> PictureNetwork:
    """Judges a picture, whatever order it was drawn in. The last output is for anything else."""
    layers: list[nn.Module] = []
    channels = 1
    for width, size, stride in ((24, 5, 2), (48, 3, 2), (48, 3, 1), (96, 3, 2), (96, 3, 1)):
        convolution = nn.Conv2d(channels, width, size, stride, size // 2, bias=False)
        layers += [convolution, nn.BatchNorm2d(width), nn.ReLU(inplace=True)]
        channels = width
    cells = (SIDE // 8) ** 2
    return PictureNetwork(*layers, nn.Flatten(), nn.Linear(channels * cells, classes + 1))


class TrajectoryNetwork(nn.Module):
    """Reads along strokes. Its CTC outputs are the classes, a scribble, and the blank."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        width = 80
        self.entry = nn.ModuleList(
            [_along(CHANNELS, 48, size=6, stride=2), _along(48, width, size=4, stride=2)]
        )
        size = 2 * GAP_FRAMES + 1
        self.blocks = nn.ModuleList(_along(width, width, size, stride=1) for _ in range(6))
        self.exit = nn.Linear(width, classes + 2)

    def forward(self, steps: Tensor, starts: Tensor, lengths: Tensor) -> Tensor:
        """`Trajectories` to (frames, strokes, outputs) log probabilities."""
        signal = steps[None, None].permute(0, 3, 1, 2)
        # Silencing the gaps after each layer keeps a stroke from hearing its neighbours.
        present = signal[:, :1]
        for layer in self.entry:
            present = present[..., ::2]
            signal = layer(signal) * present
        for block in self.blocks:
            signal = signal + block(signal) * present
        frames = self.exit(signal[0, :, 0].T).log_softmax(dim=1)
        offsets = torch.arange(int(lengths.max()), device=steps.device)[:, None]
        return frames[(starts + offsets).clamp(max=len(frames) - 1)]


def _along(inputs: int, outputs: int, size: int, stride: int) -> nn.Module:
    padding = (size - stride) // 2
    convolution = nn.Conv2d(inputs, outputs, (1, size), (1, stride), (0, padding), bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def decode_trajectory(frames: Tensor) -> tuple[Doubles, Labels, float]:
    """Decode one stroke's (frames, classes + 2) CTC log probabilities.

    Returns the probabilities of each class alone and, last, of anything else; then the likeliest
    such other reading (no labels for a scribble) and its share of that last probability.
    """
    blank = frames.shape[1] - 1
    scribble = blank - 1
    paths = _best_paths(frames.numpy())
    others = [(scribble,), *sorted(path for path in paths if len(path) > 1)]
    candidates = [*((label,) for label in range(scribble)), *others]
    targets, lengths = torch.tensor([*chain(*candidates)]), list(map(len, candidates))
    repeated = frames.double()[:, None].expand(-1, len(candidates), -1)
    loss = nn.CTCLoss(blank, reduction="none")
    costs = loss(repeated, targets, [len(frames)] * len(candidates), lengths)
    singles, rest = np.split(np.exp(-costs.numpy()), [scribble])
    other = max(1 - singles.sum(), rest.sum(), _TINY)
    best = others[rest.argmax()]
    return np.append(singles, other), () if scribble in best else best, float(rest.max() / other)


def combine(picture: Doubles, trajectory: Doubles) -> Doubles:
    """The two networks' probabilities as one: their normalised geometric mean."""
    floored = trajectory + _TINY * trajectory[:-1].max()
    product = picture ** (1 - _TRAJECTORY_WEIGHT) * floored**_TRAJECTORY_WEIGHT
    return product / product.sum()


def _best_paths(frames: Floats) -> set[Labels]:
    """The labels along the likeliest path, with the blank made more and less likely."""
    blank = frames.shape[1] - 1
    is_blank = np.arange(blank + 1) == blank
    paths = ((frames + np.float32(bias) * is_blank).argmax(1).tolist() for bias in _BLANK_BIASES)
    return {tuple(label for label, _ in groupby(path) if label != blank) for path in paths}
