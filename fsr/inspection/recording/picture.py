"""One page that shows what becomes of a recording."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.ticker import MaxNLocator

from fsr.core.arrays import Floats
from fsr.frontends.depth.descriptors.names import ALL_FEATURES, CELLS
from fsr.frontends.landmarks.skeleton import DIGITS, PALM, normalise
from fsr.frontends.tracks import hand_frames
from fsr.frontends.views import FrameView
from fsr.inspection.method import panels
from fsr.inspection.recording.findings import Inspection
from fsr.models.words import Letter
from fsr.report.labels import shorten
from fsr.report.style import COLOURS, FAINT, GREY, INK, TWO_COLUMNS, Picture, figure

_TILE = 1.0
_LARGEST_TILE = 3.0
_FEATURE_ROW = 0.085
_MOST_NAMED_FEATURES = 65
_MOST_NAMED_LETTERS = 40
_SKELETON_SIDE = 2.2
"""Of the window about a hand, in palm sizes."""
_CLOSE_SIDE = 1.3
"""Of a close-up, in sizes of the hand."""

_Stages = dict[str, Callable[[Axes, FrameView], None]]


def draw_inspection(inspection: Inspection, stem: Path) -> None:
    picture = Picture(stem, TWO_COLUMNS, " ".join(inspection.findings()))
    if len(inspection.track) == 1 and inspection.views and inspection.views[0].cloud:
        panels.draw_segmentation(inspection.views[0], picture)
        return
    stages = _stages(inspection)
    # One frame has no course to show, unless its features are all that there is.
    has_track = len(hand_frames(inspection.track)) > 1 or not stages
    rows = min(inspection.track.shape[1], _MOST_NAMED_FEATURES)
    tile = min(_LARGEST_TILE, 0.7 * TWO_COLUMNS / max(len(inspection.views), 1))
    above = len(stages) * (tile if len(stages) == 1 else _TILE) + 0.25 * bool(stages)
    below = has_track * (max(rows * _FEATURE_ROW, 1.2) + 0.6 + 0.3 * bool(inspection.word))
    heights = [height for height in (above, below) if height]
    with figure(picture, sum(heights)) as canvas:
        parts = canvas.subfigures(len(heights), height_ratios=heights, squeeze=False).flat
        if stages:
            _draw_frames(parts[0], inspection.views, stages)
        if has_track:
            _draw_tracks(parts[-1], inspection)


def _stages(inspection: Inspection) -> _Stages:
    """A row of panels for each stage that the frames went through."""
    if not (views := inspection.views):
        return {}
    stages: _Stages = {}
    if views[0].landmarks is not None:
        hands = np.array([view.landmarks for view in views])[[view.has_hand for view in views]]
        stages["In the picture"] = partial(_draw_skeleton, among=hands[..., :2].reshape(-1, 2))
        if inspection.pictures:
            stages["In the picture"] = partial(_draw_over_picture, inspection)
            stages["Close up"] = partial(_draw_over_picture, inspection, is_close=True)
        stages["From the front"] = _draw_skeleton
        if hands.shape[2] == 3:
            stages["From the side"] = partial(_draw_skeleton, across=2)
        return stages
    side = max(view.size for view in views)
    if views[0].depth is not None:
        stages["Depth"] = partial(panels.draw_scene, metres=panels.scene_range(views))
    if any(view.has_palm for view in views):
        stages["Mask and palm"] = panels.draw_mask
    if side or not stages:
        stages["Hand"] = partial(panels.draw_hand, side=side)
        stages["Cells"] = partial(panels.draw_cells, side=side)
    return stages


def _draw_frames(canvas: FigureBase, views: Sequence[FrameView], stages: _Stages) -> None:
    tiles = canvas.subplots(len(stages), len(views), squeeze=False)
    beside = {"aspect": 12, "pad": 0.015, "shrink": 0.9}
    for row, (stage, draw) in zip(tiles, stages.items(), strict=True):
        for axes, view in zip(row, views, strict=True):
            draw(axes, view)
        row[0].set_ylabel(stage)
        if stage == "Depth":
            panels.add_scale(canvas, row, panels.scene_range(views), **beside)
        elif stage == "Hand":
            panels.add_scale(canvas, row, None, **beside).set_label("Relief (cm)", size=8)
    for axes, view in zip(tiles[0], views, strict=True):
        axes.set_title(f"Frame {view.number}", pad=3)
    if side := max(view.size for view in views):
        panels.draw_ruler(tiles[-1, 0], side)


def _draw_tracks(canvas: FigureBase, inspection: Inspection) -> None:
    track, axes = inspection.track, canvas.subplots()
    lowest, span = np.nanmin(track, axis=0), np.ptp(hand_frames(track), axis=0)
    shares = (track - lowest) / np.where(span > 0, span, 1)
    # Frames without a hand are left clear, and show the hatching.
    axes.patch.set(hatch="////", edgecolor=FAINT)
    image = axes.imshow(shares.T, cmap="cividis", vmin=0, vmax=1, aspect="auto")
    image.set_interpolation("nearest")
    scale = canvas.colorbar(image, ax=axes, ticks=[0, 1], aspect=12 + len(span) / 2, pad=0.015)
    scale.set_ticklabels(["least", "most"])
    scale.set_label("Each feature, within this recording", size=8, labelpad=-14)
    _name_features(axes, inspection.names, len(span))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set_xlabel("Frame")
    if inspection.word:
        _draw_letters(axes, inspection.word.letters)


def _name_features(axes: Axes, names: Sequence[str] | None, count: int) -> None:
    rows = range(0, count, math.ceil(count / _MOST_NAMED_FEATURES))
    labels = [shorten(names[row], 24) if names else str(row + 1) for row in rows]
    axes.set_yticks(rows, labels, size=6)
    axes.tick_params(axis="y", length=0)
    if names == ALL_FEATURES:
        for cell in range(1, len(CELLS)):
            axes.axhline(cell * count / len(CELLS) - 0.5, color="white", linewidth=1.2)
    elif not names:
        axes.set_ylabel("Feature")


def _draw_letters(axes: Axes, letters: Sequence[Letter]) -> None:
    band = axes.inset_axes((0, 1.005, 1, 0.22 / axes.figure.bbox.height * axes.figure.dpi))
    band.set(xlim=axes.get_xlim(), ylim=(0, 1), xticks=[])
    band.set_yticks([0.5], ["Recognised"])
    band.tick_params(length=0)
    band.spines[:].set_visible(False)
    for letter in letters:
        first, end = letter.first_frame, letter.end_frame
        band.axvspan(first - 0.5, end - 0.5, facecolor=FAINT, edgecolor=INK, linewidth=0.5)
        if len(letters) <= _MOST_NAMED_LETTERS:
            name = shorten(letter.letter, 6)
            band.text((first + end - 1) / 2, 0.5, name, ha="center", va="center")
            axes.axvline(first - 0.5, color="white", linewidth=0.7)


def _draw_skeleton(
    axes: Axes, view: FrameView, across: int = 0, among: Floats | None = None
) -> None:
    """Where the hand is `among` these places or, without them, its shape along two axes."""
    if view.landmarks is None or not view.has_hand:
        return panels.blank(axes, "no hand")
    if among is None:
        points = among = normalise(view.landmarks[None])[0][0][:, [across, 1]]
        side = max(_SKELETON_SIDE, np.ptp(points, axis=0).max())
    else:
        points, side = view.landmarks[:, :2], 0
    _draw_bones(axes, points)
    return panels.window_about(axes, among, side, downwards=True)


def _draw_over_picture(
    inspection: Inspection, axes: Axes, view: FrameView, *, is_close: bool = False
) -> None:
    if view.landmarks is None or (is_close and not view.has_hand):
        return panels.blank(axes, "no hand")
    rgb = inspection.pictures[view.number]
    height, width = rgb.shape[:2]
    sign = -1 if inspection.subject.source.description.camera.mirrored else 1
    axes.imshow(rgb, extent=(0, sign * width, height, 0))
    points = view.landmarks[:, :2]
    _draw_bones(axes, points, 1.0 if is_close else 0.4)
    corners = np.array([(0, 0), (sign * width, height)], np.float32)
    side = _CLOSE_SIDE * np.ptp(points, axis=0).max() if is_close else 0
    return panels.window_about(axes, points if is_close else corners, side, downwards=True)


def _draw_bones(axes: Axes, points: Floats, weight: float = 1.0) -> None:
    axes.plot(*points[[1, *PALM, 0]].T, color=GREY, linewidth=0.8 * weight)
    for digit, colour in zip(DIGITS, COLOURS, strict=False):
        axes.plot(
            *points[list(digit)].T, "o-", color=colour, markersize=1.8 * weight, linewidth=weight
        )
