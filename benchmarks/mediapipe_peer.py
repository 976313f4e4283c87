"""Track videos with MediaPipe, for the benchmarks. It runs in an environment of its own.

python mediapipe_peer.py VIDEO OUT.npz [VIDEO OUT.npz ...]
"""

import sys
import time
from importlib.metadata import version

RELEASE = "0.10.21"
"""Later releases report their use to Google."""


def track(video: str, out: str) -> None:
    """Write (frames, 2, 21, 3) pixels, and the processor time from opening the file on."""
    if (found := version("mediapipe")) != RELEASE:
        sys.exit(f"It has MediaPipe {found}. Install mediapipe=={RELEASE}.")
    import cv2
    import mediapipe
    import numpy as np

    cv2.setNumThreads(1)
    with mediapipe.solutions.hands.Hands(max_num_hands=2) as tracker:
        tracker.process(np.zeros((8, 8, 3), np.uint8))  # Loads the networks.
        start, frames = time.process_time(), []
        capture = cv2.VideoCapture(video, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
        while (image := capture.read()[1]) is not None:
            hands = tracker.process(cv2.cvtColor(image, cv2.COLOR_BGR2RGB)).multi_hand_landmarks
            frames.append(points := np.full((2, 21, 3), np.nan, np.float32))
            for slot, hand in enumerate((hands or [])[:2]):
                points[slot] = [(point.x, point.y, point.z) for point in hand.landmark]
            height, width = image.shape[:2]
            points *= width, height, width
        np.savez(out, hands=frames, seconds=time.process_time() - start)


if __name__ == "__main__":
    for pair in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
        track(*pair)
