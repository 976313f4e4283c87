"""The figures that show hands: the alphabet, a transition, and segmentation (Figures 1 to 3)."""

import math
from collections.abc import Sequence
from string import ascii_lowercase

from matplotlib.axes import Axes

from fsr.inspection.method import panels
from fsr.inspection.method.views import View
from fsr.report.style import Picture, figure

_TILE = 0.8
"""About how many inches a hand takes."""
_TITLE = 0.2
_SCALE = 0.55


def tiles_across(width: float) -> int:
    return int(width / _TILE)


def draw_tiles(titles: Sequence[str], views: Sequence[View], picture: Picture) -> None:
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
            panels.draw_hand(axes, view, side)
            axes.set_title(title, pad=2)
        panels.draw_ruler(tiles[(rows - 1) * columns], side)
        shrink = 2 / width
        panels.add_relief_scale(canvas, tiles, location="bottom", shrink=shrink, aspect=28, pad=0)


def draw_segmentation(view: View, picture: Picture) -> None:
    """Each stage that the frame went through."""
    is_scene = view.has_palm
    stages = [*(["Depth frame", "Arm and palm circle"] if is_scene else []), "Hand", "Cells"]
    rows = 2 if is_scene and tiles_across(picture.width) <= len(stages) else 1
    columns = len(stages) // rows
    height = rows * (min(picture.width / columns, 1.7) + _TITLE + 0.3)
    with figure(picture, height) as canvas:
        tiles: list[Axes] = list(canvas.subplots(rows, columns, squeeze=False).flat)
        below = {"location": "bottom", "shrink": 0.85, "aspect": 22, "pad": 0.02}
        if is_scene:
            metres = panels.scene_range([view])
            panels.draw_scene(tiles[0], view, metres)
            panels.add_scale(canvas, tiles[:1], metres, "Depth (m)", **below)
            panels.draw_mask(tiles[1], view)
        panels.draw_hand(tiles[-2], view, view.size)
        panels.add_relief_scale(canvas, tiles[-2:-1], **below)
        panels.draw_cells(tiles[-1], view, view.size)
        panels.draw_ruler(tiles[-1], view.size)
        for axes, mark, stage in zip(tiles, ascii_lowercase, stages, strict=False):
            axes.set_title(f"({mark}) {stage}", pad=3)
            axes.set_anchor("N")
