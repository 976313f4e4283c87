"""Bring a recording to the frame rate that the models were trained at."""


def repeats(frame: int, fps: float, trained_fps: float) -> int:
    """How many times to use this frame.

    >>> [repeats(frame, 60, 30) for frame in range(4)], repeats(0, 15, 30), repeats(7, 30, 30)
    ([0, 1, 0, 1], 2, 1)
    """
    ratio = trained_fps / fps
    return int((frame + 1) * ratio) - int(frame * ratio)
