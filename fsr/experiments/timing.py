"""How long one core takes for a frame's features and for a sequence's recognition (§3.3)."""

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from time import perf_counter

from fsr.core.workers import Workers
from fsr.corpus.records import Recording
from fsr.evaluation.results import Name, Timing, Vocabulary
from fsr.experiments.experiment import Experiment, Training, Trial
from fsr.experiments.runner import Outcomes, Plan
from fsr.frontends.base import FrontEnd
from fsr.models.examples import load_examples

_RECORDINGS_FOR_FRAMES = 10
_RECORDINGS_FOR_SEQUENCES = 200


def timing(experiment: Experiment) -> Plan:
    """Of an experiment with one method."""
    corpus, recipe, one_core = experiment.corpus, experiment.methods[0].recipe, Workers(1)
    name = experiment.named(Name("timing", "Timing"))
    # Enough to have each system trained, and its decoding compiled.
    trials = {
        (vocabulary, system): Trial(Training(own), vocabulary, experiment.table_signers[0])
        for vocabulary in Vocabulary
        for system, own in experiment.systems(vocabulary).items()
    }

    def finish(outcomes: Outcomes) -> Timing:
        sample = _spread(corpus.split("test"), _RECORDINGS_FOR_SEQUENCES)
        sequences = [
            e.values for e in load_examples(sample, recipe.front_end, corpus.fps, one_core)
        ]
        a_sequence: dict[Vocabulary, dict[str, float]] = {one: {} for one in Vocabulary}
        for (vocabulary, system), trial in trials.items():
            model, grammar = (
                outcomes.fitted[trial.training].model,
                experiment.grammar(vocabulary, "test"),
            )
            assert model
            taken = _milliseconds(model.decode, sequences, grammar, recipe.engine, one_core)
            a_sequence[vocabulary][system] = taken / len(sequences)
        few = _spread(corpus.split("test"), _RECORDINGS_FOR_FRAMES)
        list(_time_frames(few[0], recipe.front_end))  # Compiles what the cache has spared so far.
        frames = [time for one in few for time in _time_frames(one, recipe.front_end)]
        return Timing(name, len(frames), fmean(frames) if frames else None, len(sample), a_sequence)

    return Plan(
        name, {name.stem: list(trials.values())}, finish, experiment.caveats(), needs_models=True
    )


def _spread(recordings: Sequence[Recording], most: int) -> Sequence[Recording]:
    return recordings[:: -(-len(recordings) // most)]


def _milliseconds(work: Callable[..., object], *arguments: object) -> float:
    start = perf_counter()
    work(*arguments)
    return 1000 * (perf_counter() - start)


def _time_frames(recording: Recording, front_end: FrontEnd) -> Iterator[float]:
    """From a frame in memory to its features. Reading or simulating the frame is not counted."""
    frames, follower = front_end.frames(recording.source)
    return (_milliseconds(follower, frame) for frame in frames)
