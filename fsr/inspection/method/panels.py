"""Pictures of hands as the camera saw them: a panel for each stage, and Figures 1 to 3 of these."""

import math
from collections.abc import Sequence
from string import ascii_lowercase
from typing import Any

import cv2
import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import EllipseCollection
from matplotlib.colorbar import Colorbar
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import FigureBase
from matplotlib.patches import Circle, Rectangle
from matplotlib.ticker import MaxNLocator

from fsr.core.arrays import Flags, Floats
from fsr.frontends.depth.hand.cloud import CELL_COUNT
from fsr.frontends.views import FrameView
from fsr.report.style import COLOURS, FAINT, GREY, INK, Picture, figure

# Near is light. Lightness falls steadily along it, and stops short of the page's white.
_DEPTH_COLOURS = ListedColormap(colormaps["viridis"](np.linspace(0.93, 0, 256)))
_RELIEF = Normalize(0, 10)  # Centimetres behind the hand's nearest point.
_MASK_COLOURS = ListedColormap(["white", "#dcdcdc", "#8c8c8c"])
_STRAY = 0.01  # Metres by which a pixel may lie before its voxel.
_MARGIN = 1.14
_TILE = 0.8
"""About how many inches a hand takes."""
_TITLE = 0.2
_SCALE = 0.55


def scene_range(views: Sequence[FrameView]) -> Normalize:
    """Metres from the hand to the signer, so that neither noise nor a wall takes up the scale."""
    frames = [cv2.medianBlur(view.depth, 5) for view in views if view.depth is not None]
    depths = np.concatenate([frame[frame > 0] for frame in frames])
    if not len(depths):
        return Normalize(0, 1)
    nearest, farthest = np.quantile(depths, [0.001, 0.99])
    nearest = min(
        (view.cloud.points[:, 2].min() - _STRAY for view in views if view.cloud), default=nearest
    )
    return Normalize(nearest, np.clip(farthest, 1.1 * nearest, 2.2 * nearest))


def draw_scene(axes: Axes, view: FrameView, metres: Normalize) -> None:
    """The whole frame, with a box about the arm. Missing depth is white, and nearer noise grey."""
    assert view.depth is not None
    if not view.depth.any():
        return blank(axes, "no depth")
    colours = _DEPTH_COLOURS.with_extremes(under=FAINT)
    depth = np.ma.masked_equal(view.depth, 0)
    # Depths are not averaged, since a stray pixel would tint its neighbours.
    axes.imshow(depth, cmap=colours, norm=metres, interpolation_stage="rgba")
    if view.found and view.found.palm_radius:
        first, last = _corners(view.found.arm) + view.found.offset[::-1]
        for colour, line in ((INK, 1.3), ("white", 0.6)):
            axes.add_patch(Rectangle(first, *(last - first), fill=False, ec=colour, lw=line))
    return _bare(axes)


def draw_mask(axes: Axes, view: FrameView) -> None:
    """The hand in dark grey, the forearm that was cut off in light grey, and the palm circle."""
    if not (found := view.found):
        return blank(axes, "no hand")
    parts = found.arm.astype(np.uint8) + found.hand
    axes.imshow(parts, cmap=_MASK_COLOURS, vmin=0, vmax=2, interpolation="none")
    if found.palm_radius:
        row, column = found.palm_centre
        axes.add_patch(Circle((column, row), found.palm_radius, fill=False, ec=INK, lw=0.9))
        axes.plot(column, row, "+", color=INK, markersize=4, markeredgewidth=0.9)
    return window_about(axes, _corners(found.arm), downwards=True)


def draw_hand(axes: Axes, view: FrameView, side: float) -> None:
    """The hand's relief, in a window `side` metres wide."""
    if not view.cloud:
        return blank(axes, "no hand")
    if not (found := view.found):
        points = view.cloud.points[np.argsort(-view.cloud.points[:, 2])]  # Near ones on top.
        dots = _dots(axes, points, 1.5 * view.leaf)
        dots.set(array=_behind(points[:, 2]), cmap=_DEPTH_COLOURS, norm=_RELIEF)
        return window_about(axes, points[:, :2] * (-1, 1), side)
    shown = found.hand & (found.depth > 0)
    relief = np.full(shown.shape, np.nan)
    relief[shown] = _behind(found.depth[shown])
    axes.imshow(relief, cmap=_DEPTH_COLOURS, norm=_RELIEF, interpolation="none")
    pixels = side * view.focal_length / float(np.median(found.depth[shown]))
    return window_about(axes, _corners(shown), pixels, downwards=True)


def draw_cells(axes: Axes, view: FrameView, side: float) -> None:
    """The voxels' points in their bounding box, coloured by cell."""
    if not view.cloud:
        return blank(axes, "no hand")
    cells = view.cloud.cells()
    # Dots of one colour are stamped, which is far faster than drawing each.
    for cell, colour in enumerate(COLOURS[:CELL_COUNT]):
        dots = _dots(axes, view.cloud.points[cells == cell], 0.75 * view.leaf)
        dots.set(facecolor=colour, snap=False)
    across, up = -view.cloud.points[:, 0], view.cloud.points[:, 1]
    levels = np.linspace(up.min(), up.max(), CELL_COUNT + 1)
    axes.hlines(levels, across.min(), across.max(), color=INK, linewidth=0.5)
    axes.vlines([across.min(), across.max()], up.min(), up.max(), color=INK, linewidth=0.5)
    return window_about(axes, np.column_stack([across, up]), side)


def draw_ruler(axes: Axes, side: float) -> None:
    """Five centimetres, under a panel whose window is `side` metres wide."""
    length = 0.05 / (side * _MARGIN)
    place: dict[str, Any] = {"transform": axes.transAxes, "clip_on": False}
    axes.plot([0.5 - length / 2, 0.5 + length / 2], [-0.02, -0.02], color=INK, lw=1, **place)
    axes.set_xlabel("5 cm", size=7.5, labelpad=3)


def add_scale(
    canvas: FigureBase, panels: Sequence[Axes], metres: Normalize | None, **place: Any
) -> Colorbar:
    """Of the scene's depth in `metres` or, without them, of the hand's relief."""
    colours = ScalarMappable(metres or _RELIEF, _DEPTH_COLOURS)
    scale = canvas.colorbar(
        colours, ax=panels, ticks=MaxNLocator(5), extend="max", panchor=False, **place
    )
    scale.set_label("Depth (m)" if metres else "Behind the nearest point (cm)", size=8, labelpad=2)
    scale.outline.set_linewidth(0.4)
    return scale


def _dots(axes: Axes, points: Floats, width: float) -> EllipseCollection:
    """A disc `width` metres across for each point."""
    places = points[:, :2] * (-1, 1)
    dots = EllipseCollection(
        width, width, 0, units="xy", offsets=places, offset_transform=axes.transData, linewidths=0
    )
    axes.add_collection(dots)
    return dots


def _behind(depths: Floats) -> Floats:
    return 100 * (depths - depths.min())


def _corners(mask: Flags) -> Floats:
    """The least (x, y) and the greatest, where pixels' centres are whole numbers."""
    places = np.argwhere(mask.T)
    return np.array([places.min(axis=0) - 0.5, places.max(axis=0) + 0.5])


def window_about(axes: Axes, places: Floats, side: float = 0, *, downwards: bool = False) -> None:
    """A square about the middle of (n, 2) `places`, which it just holds unless given a `side`."""
    low, high = places.min(axis=0), places.max(axis=0)
    (x, y), half = (low + high) / 2, (side or (high - low).max()) * _MARGIN / 2
    axes.set(xlim=(x - half, x + half), ylim=(y - half, y + half), aspect="equal")
    axes.yaxis.set_inverted(downwards)
    _bare(axes)


def blank(axes: Axes, reason: str) -> None:
    axes.text(0, 0, reason, color=GREY, size=8, ha="center", va="center")
    window_about(axes, np.zeros((1, 2), np.float32), 1)


def _bare(axes: Axes) -> None:
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set_visible(False)


def tiles_across(width: float) -> int:
    return int(width / _TILE)


def draw_tiles(titles: Sequence[str], views: Sequence[FrameView], picture: Picture) -> None:
    """Hands at one scale, such as the alphabet or the frames of a transition."""
    width = picture.width
    rows = math.ceil(len(views) / tiles_across(width))
    columns = math.ceil(len(views) / rows)
    tile = min(width / columns, 1.5 * _TILE)
    side = max(view.size for view in views)
    with figure(picture, rows * (tile + _TITLE) + _SCALE) as canvas:
        grid = canvas.add_gridspec(rows, columns)
        tiles = [canvas.add_subplot(grid[place]) for place in range(len(views))]
        for axes, title, view in zip(tiles, titles, views, strict=True):
            draw_hand(axes, view, side)
            axes.set_title(title, pad=2)
        draw_ruler(tiles[(rows - 1) * columns], side)
        add_scale(canvas, tiles, None, location="bottom", shrink=2 / width, aspect=28, pad=0)


def draw_segmentation(view: FrameView, picture: Picture) -> None:
    """Each stage that the frame went through."""
    stages = [*(["Depth frame", "Arm and palm circle"] if view.has_palm else []), "Hand", "Cells"]
    rows = 2 if view.has_palm and tiles_across(picture.width) <= len(stages) else 1
    columns = len(stages) // rows
    height = rows * (min(picture.width / columns, 1.7) + _TITLE + 0.3)
    with figure(picture, height) as canvas:
        tiles: list[Axes] = list(canvas.subplots(rows, columns, squeeze=False).flat)
        below = {"location": "bottom", "shrink": 0.85, "aspect": 22, "pad": 0.02}
        if view.has_palm:
            metres = scene_range([view])
            draw_scene(tiles[0], view, metres)
            add_scale(canvas, tiles[:1], metres, **below)
            draw_mask(tiles[1], view)
        draw_hand(tiles[-2], view, view.size)
        add_scale(canvas, tiles[-2:-1], None, **below)
        draw_cells(tiles[-1], view, view.size)
        draw_ruler(tiles[-1], view.size)
        for axes, mark, stage in zip(tiles, ascii_lowercase, stages, strict=False):
            axes.set_title(f"({mark}) {stage}", pad=3)
            axes.set_anchor("N")
