"""Choose the frames to show as a recording goes by, so that it is read only once."""

from collections.abc import Collection, Sequence

import numpy as np

from fsr.core.arrays import Floats
from fsr.inspection.method.views import View, spread
from fsr.models.words import Letter

MOST_VIEWS = 6
_MOST_HELD = 4 * MOST_VIEWS


class FrameChoice:
    """The frames that were `asked` for. Failing that, some with a hand and one without.

    Those with a hand are spread over the recording or, given enough `letters`, one a letter.
    """

    def __init__(self, asked: Collection[int], letters: Sequence[Letter]) -> None:
        self._asked = asked
        self._letters = spread(letters, MOST_VIEWS) if len(letters) >= MOST_VIEWS // 2 else []
        self._of_letter: dict[int, View] = {}
        self._wanted: list[View] = []
        self._with_hand, self._without = _EvenSample(), _EvenSample()

    def consider(self, view: View) -> View:
        """Take note of the next frame, and hand it on."""
        if view.number in self._asked:
            self._wanted.append(view)
        elif not self._asked:
            (self._with_hand if view.has_hand else self._without).add(view)
        for index, letter in enumerate(self._letters):
            middle = (letter.first_frame + letter.end_frame - 1) // 2
            if view.has_hand and letter.first_frame <= view.number <= middle:
                self._of_letter[index] = view
        return view

    def views(self, track: Floats) -> list[View]:
        """In order of time. The recording's `track` tells a rising hand from a spelling one."""
        if self._asked:
            return self._wanted
        hands, empty = self._with_hand.views, self._without.views
        if not hands:
            return spread(empty, MOST_VIEWS)
        spelling = [view for view in hands if not np.isnan(track[view.number, 0])]
        gap = empty[len(empty) // 2 :][:1]
        shown = spread([*self._of_letter.values()] or spelling or hands, MOST_VIEWS - len(gap))
        return sorted([*shown, *gap], key=lambda view: view.number)


class _EvenSample:
    """A few of any number of frames, evenly spaced, and the last one."""

    def __init__(self) -> None:
        self.views: list[View] = []
        self._count, self._stride = 0, 1

    def add(self, view: View) -> None:
        if self._count and (self._count - 1) % self._stride:
            self.views.pop()  # It was held only for being the last.
        if len(self.views) == _MOST_HELD:
            self.views, self._stride = self.views[::2], 2 * self._stride
        self.views.append(view)
        self._count += 1
