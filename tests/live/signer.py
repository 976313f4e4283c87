"""A synthetic signer before a camera, and a stand-in for the tracker, whose weights tests lack.

Each picture carries its number as bars, and the stand-in gives the landmarks of that frame.
"""

import base64
import json
from functools import cache

import cv2
import numpy as np

from fsr.live.connection import Connection
from fsr.models.settings import ImprovedSettings, Settings
from fsr.synthetic import spell
from tests.air.scenes import performance, written

BRIEF = Settings(improved=ImprovedSettings(steps=80, hidden_layers=(48,), axes=8))
WIDTH, HEIGHT, FRAMES = 320, 240, 120
_BITS, _BAR = 8, 40


@cache
def picture(number):
    """The first bar is always white and the last black, so a mirror image is noticed."""
    bars = [1, *(number >> bit & 1 for bit in range(_BITS)), 0]
    image = np.full((HEIGHT, WIDTH), 90, np.uint8)
    image[:_BAR] = 255 * np.repeat(bars, WIDTH // len(bars))
    return cv2.imencode(".jpg", image)[1].tobytes()


def write_camera_file(path):
    path.write_bytes(b"".join(map(picture, range(FRAMES))))
    return path


@cache
def spelled(word, take=0):
    return spell(word, "I", take).as_landmarks().landmarks() / 2


def held(letter, take=0):
    """Quite still, so that a take is the same whenever it starts."""
    frames = spelled(letter, take)
    return frames[[len(frames) // 2] * FRAMES]


def away(frames):
    return np.full((frames, 21, 3), np.nan, np.float32)


def pointing(tips):
    """The camera faces the writer, so it sees the digit mirrored."""
    tips = tips * HEIGHT
    places = np.column_stack([WIDTH - tips[:, 0], tips[:, 1], np.zeros(len(tips))])
    hand = spelled("L")[0]
    return (hand - hand[8] + places[:, None]).astype(np.float32)


def in_the_air(digit):
    return pointing(performance([written(digit)], 30, rest=1.2))


def raised_and_lowered(digit, seed):
    """The arm swings in arcs. The hand is lost near the picture's edge, or comes to rest there."""
    random = np.random.default_rng(seed)

    def arc(start, end):
        shares = np.linspace(0, 1, random.integers(12, 36))[:, None]
        eased = shares**2 * (3 - 2 * shares)
        return start + eased * (end - start) + np.sin(np.pi * eased) * (random.normal(0, 0.05), 0)

    tips = performance([written(digit, seed)], 30, rest=1.2) * random.uniform(0.6, 0.9)
    below = [(tips[at, 0] + random.normal(0, 0.1), 1.1) for at in (0, -1)]
    stays = seed % 4 == 0
    down = arc(tips[-1], (below[1][0], 0.85) if stays else below[1])
    tips = np.vstack(
        [arc(np.array(below[0]), tips[0]), [tips[0]] * 30, tips, down, [down[-1]] * 40]
    )
    tips[tips[:, 1] > (1 if stays else random.uniform(0.75, 0.95))] = np.nan
    return pointing(tips + random.normal(0, 0.002, tips.shape))


class Signer:
    """`script` returns the landmarks of the camera's frames. After their end there is no hand."""

    def __init__(self):
        self.shows([])

    def shows(self, landmarks):
        self.script = lambda: landmarks

    def obeys(self, letters, corpus):
        """Make these letters in turn, and the next as soon as one is saved."""

        def script():
            saved = len(list(corpus.glob("takes/*.npy")))
            return held(letters[saved % len(letters)], saved)

        self.script = script

    def push(self, rgb, seconds):
        first, *bits, last = rgb[_BAR // 2, WIDTH // 20 :: WIDTH // 10, 1] > 128
        assert first and not last
        number, landmarks = sum(int(bit) << at for at, bit in enumerate(bits)), self.script()
        is_seen = number < len(landmarks) and np.isfinite(landmarks[number]).all()
        return landmarks[number] if is_seen else None


def look(number, seconds=0.0):
    jpeg = base64.b64encode(picture(number % FRAMES)).decode()
    return {"do": "look", "seconds": seconds, "width": WIDTH, "height": HEIGHT, "jpeg": jpeg}


class Caller:
    """Asks as the page does, but on a clock of its own, and keeps the latest of each answer."""

    def __init__(self, app):
        self.connection, self.frame, self.shown = Connection(app), 0, {}

    def ask(self, do, **values):
        answer = json.loads(json.dumps(self.connection.answer(json.dumps({"do": do, **values}))))
        self.shown |= answer
        return answer

    def watch(self, frames=FRAMES, step=1):
        """With a `step`, the frames between are dropped."""
        numbers = range(self.frame, self.frame + frames, step)
        self.frame += frames
        return [self.ask(**look(number, number / 30)) for number in numbers]

    def prepare(self, text, **plan):
        brief = {"takes": 1, "countdown": 0.1, "letter_seconds": 0.5}
        return self.ask("prepare", plan={"text": text, **brief, **plan})

    def record(self, do="start", step=1, **values):
        assert "fault" not in self.ask(do, **values)
        for _ in range(2000):
            if not self.shown["prompt"]:
                return self.shown["recorder"]
            self.watch(step, step)
        raise AssertionError("the recording does not end")


def record(caller, signer, folder, asked, made, /, **plan):
    signer.obeys(made, folder)
    caller.prepare(" ".join(asked), **plan)
    caller.record()


def train(caller, app):
    assert "fault" not in caller.ask("train")
    app.training.wait()
    return caller.ask("status")["training"]
