"""One open page: carry out each of its requests, and answer with what it should now show."""

from fsr.core.errors import FsrError
from fsr.live.app import App
from fsr.live.faults import explain
from fsr.live.frames import Frame, Jpeg, SteadyClock
from fsr.live.lists import read_words
from fsr.live.models import ready_speller
from fsr.live.reading import LiveReading
from fsr.live.recorder import Recorder, last_plan
from fsr.live.requests import (
    CameraFrame,
    Direct,
    Move,
    OfLabel,
    Prepare,
    Read,
    Request,
    Train,
    parse_request,
)
from fsr.live.review import Review, shown_take
from fsr.live.writing import Writing
from fsr.text.letters import parse_word

Answer = dict[str, object]


class Connection:
    def __init__(self, app: App) -> None:
        self._app, self._tracker, self._clock = app, app.new_tracker(), SteadyClock()
        self._activity: Recorder | LiveReading | Writing | None = None
        self._review = Review(app.folder)

    def answer(self, text: str | bytes) -> Answer:
        """Every request gets exactly one answer, which is how the page paces its pictures."""
        try:
            return self._carry_out(parse_request(text))
        except Exception as error:
            return {"fault": explain(error)}

    def _carry_out(self, request: Request) -> Answer:
        app, ended = self._app, {}
        match request:
            case CameraFrame():
                return self._look(request)
            case Prepare():
                self._activity = None  # A plan that is refused must not leave the last one running.
                self._activity = Recorder(app.folder, request.plan, retake=request.retake)
                return self._activity.shown()
            case Direct() | OfLabel() | Move():
                return self._direct(request)
            case Read():
                return self._read(request.words)
            case Train():
                app.train(from_ready=request.from_ready)
                return app.shown()
        match request.do:
            case "greet":
                return {"plan": last_plan(app.folder).model_dump()}
            case "end-word":
                return self._end_word()
            case "write":
                self._activity = Writing(app.models.air) if app.models.air else None
            case "rest":
                ended, self._activity = self._end_word(), None
            case "use-ready":
                app.models.speller = ready_speller()
            case "stop-training":
                app.stop_training()
        return ended | app.shown()

    def _look(self, look: CameraFrame) -> Answer:
        picture = Jpeg(look.jpeg, look.width, look.height)
        points = self._tracker.push(picture.rgb(), look.seconds)
        frames = self._clock.push(Frame(look.seconds, points, picture))
        hand = None if points is None else points[:, :2].round().tolist()
        return {"hand": hand, **(self._activity.push(frames) if self._activity else {})}

    def _direct(self, request: Direct | OfLabel | Move) -> Answer:
        if not isinstance(recorder := self._activity, Recorder):
            raise FsrError("Choose a signer and what to record first.")
        match request:
            case OfLabel(do="takes"):
                word = parse_word(request.label)
                return {"takes": [shown_take(t) for t in recorder.takes() if t.letters == word]}
            case OfLabel():
                recorder.record_again(request.label)
            case Move():
                recorder.refresh(self._review.move(recorder.takes(), request.id, request.split))
            case Direct(do="undo"):
                recorder.refresh(self._review.undo())
            case Direct():
                getattr(recorder, request.do)()
        return recorder.shown() | {"undoable": self._review.can_undo}

    def _read(self, typed: str | None) -> Answer:
        if not (speller := self._app.models.speller):
            self._activity = None
            return {}
        words = None if typed is None else read_words(typed) if typed.strip() else []
        reading = LiveReading(speller.recognizer, words)
        ended, self._activity = self._end_word(), reading
        return ended | reading.shown()

    def _end_word(self) -> Answer:
        return self._activity.end_word() if isinstance(self._activity, LiveReading) else {}
