"""The systems that a user names: each is a recipe with its descriptors and settings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from operator import attrgetter
from typing import Any, Self

from fsr.core.errors import FsrError
from fsr.core.phrases import counted, some_of
from fsr.core.settings import read_settings
from fsr.core.user_code import UserCode, names_code
from fsr.corpus.records import Corpus
from fsr.evaluation.published import FREE_STATES
from fsr.evaluation.results import Vocabulary
from fsr.frontends.depth.descriptors.names import ALL_FEATURES
from fsr.frontends.user import UserFrontEnd
from fsr.hmm.engine import Engine
from fsr.models.columns import chosen_names, is_within, own_groups
from fsr.models.paper import PaperRecipe, usual_states
from fsr.models.recipe import FEATURES, Recipe, changed_settings, require_effective
from fsr.models.registry import RECIPES, open_recipe
from fsr.models.settings import Settings
from fsr.models.user.recipe import OWN_FEATURES, open_user_recipe

_KEYS = {"recipe", "descriptor", "settings"}


@dataclass(frozen=True)
class System:
    label: str
    """The user's name for it, if any."""
    recipe: Recipe
    descriptors: tuple[UserCode, ...]
    reopen: Callable[[Settings], Recipe] = field(compare=False)

    @property
    def name(self) -> str:
        return self.label or self.recipe.name

    @property
    def is_published(self) -> bool:
        """Whether the paper has it. Its results are then named after their tables alone."""
        return False

    def columns(self, vocabulary: Vocabulary) -> dict[str, Recipe]:
        return {self.name: self.recipe}

    def single(self) -> Self:
        """With one column, for a table whose rows vary something else."""
        return self

    def for_stills(self) -> "System":
        """For recordings of one frame each."""
        return self

    def notes(self, vocabulary: Vocabulary) -> list[str]:
        own = self.recipe.notes(vocabulary is Vocabulary.DICTIONARY)
        return [*filter(None, [self.recipe.front_end.note]), *own]

    def changed(self, key: str, value: object) -> Self:
        """With another value of one setting."""
        return replace(self, recipe=self.reopen(self.recipe.settings.changed(key, value)))

    def caveats(self) -> list[str]:
        recipe = self.recipe
        features = filter(None, [recipe.front_end.remark, *self._feature_caveats()])
        changes = changed_settings(recipe.settings, recipe.reads)
        return [*features, *recipe.caveats(), *changes]

    def record(self, shared: Settings) -> dict[str, Any]:
        """What the run's own settings do not say of it."""
        recipe, record = self.recipe, dict[str, Any]()
        if codes := [*recipe.user_code, *self.descriptors]:
            record["code"] = {code.name: code.digest for code in codes}
        record |= {key: value for key, value in recipe.record().items() if value}
        if recipe.settings != shared:
            record["settings"] = recipe.settings.changes()
        return record

    def _feature_caveats(self) -> list[str]:
        front_end, caveats = self.recipe.front_end, []
        if not (self.recipe.features_setting and front_end.names):
            return []
        chosen = set(chosen_names(front_end, self.recipe.features) or ())
        own = [name for name in front_end.shape_names if name not in ALL_FEATURES]
        used, unused = ([name for name in own if (name in chosen) == way] for way in (True, False))
        if used and (theirs := len(chosen & set(ALL_FEATURES))):
            groups = some_of(own_groups(used), 4)
            caveats.append(f"Features: {theirs} of the paper's, and {len(used)} of {groups}.")
        if unused:
            groups = some_of(own_groups(unused), 4)
            caveats.append(f"Not used: {counted(len(unused), 'column')} of {groups}.")
        return caveats


@dataclass(frozen=True)
class PaperSystem(System):
    """The paper's tables have a column for each topology, and its SVM for stills."""

    recipe: PaperRecipe
    topology: str = ""
    """If only that one is wanted."""

    @property
    def name(self) -> str:
        return self.label or self.topology or self.recipe.name

    @property
    def is_published(self) -> bool:
        return not (self.label or self.topology)

    def columns(self, vocabulary: Vocabulary) -> dict[str, Any]:
        def varied(topology: str) -> PaperRecipe:
            usual = usual_states(topology, vocabulary.published_states)
            return self.recipe.vary(topology=topology, states=stated or usual)

        stated = self.recipe.settings.paper.states
        if self.topology:
            return {self.name: varied(self.topology)}
        return {
            f"{self.label} {one}".lstrip(): varied(one) for one in _topologies(self.recipe.engine)
        }

    def single(self) -> Self:
        return replace(self, topology=self.topology or self.recipe.settings.paper.topology)

    def for_stills(self) -> System:
        return System(
            self.label or "SVM", self.recipe.frame_classifier(), self.descriptors, self.reopen
        )

    def notes(self, vocabulary: Vocabulary) -> list[str]:
        counts = (f"{name} {one.states}" for name, one in self.columns(vocabulary).items())
        return [*super().notes(vocabulary), f"States: {', '.join(counts)}."]


def open_systems(
    given: Any, descriptor: Any, settings: Settings, corpus: Corpus, engine: Engine
) -> tuple[System, ...]:
    """`given` is one, a list, or a dict by name. Each is a recipe, or a dict of `_KEYS`."""
    is_named = isinstance(given, Mapping) and not (given.keys() <= _KEYS and given)
    systems, shared = [], _descriptors(descriptor)
    for label, one in given.items() if is_named else [("", one) for one in _listed(given)]:
        keys = one if isinstance(one, Mapping) else {"recipe": one}
        if unknown := sorted(keys.keys() - _KEYS):
            raise FsrError(
                f"A system has no {unknown[0]!r}. It has recipe, descriptor and settings."
            )
        if isinstance(recipe := keys.get("recipe", "paper"), str) and "=" in recipe and not label:
            label, _, recipe = (part.strip() for part in recipe.partition("="))
        codes = shared if keys.get("descriptor") is None else _descriptors(keys["descriptor"])
        own = (
            settings if keys.get("settings") is None else read_settings(keys["settings"], Settings)
        )
        systems.append(_open_system(str(label), recipe, codes, own, corpus, engine))
    if not systems:
        raise FsrError("There is no system to run. Name one, such as paper.")
    require_effective([system.recipe for system in systems])
    return tuple(systems)


def _listed(given: Any) -> Sequence[Any]:
    return () if given is None else given if isinstance(given, list | tuple) else [given]


def _descriptors(given: Any) -> tuple[UserCode, ...]:
    codes = tuple(map(UserCode.open, _listed(given)))
    if len({code.name for code in codes}) < len(codes):
        raise FsrError(f"Two descriptors are called {codes[-1].name}. Rename one.")
    return codes


def _topologies(engine: Engine) -> list[str]:
    return list(dict.fromkeys([*FREE_STATES, *engine.templates.topologies]))


def _open_system(
    label: str,
    given: Any,
    descriptors: tuple[UserCode, ...],
    settings: Settings,
    corpus: Corpus,
    engine: Engine,
) -> System:
    kind: Callable[..., System] = System
    topologies = {name.casefold(): name for name in _topologies(engine)}
    make: Callable[[Settings], Recipe]
    if names_code(given):
        make = partial(
            open_user_recipe, UserCode.open(given), description=corpus.description, engine=engine
        )
    else:
        name = str(given)
        if name == PaperRecipe.name or name.casefold() in topologies:
            topology = topologies.get(name.casefold(), "")
            kind, name = partial(PaperSystem, topology=topology), PaperRecipe.name
        if name not in RECIPES:
            names = ", ".join([*RECIPES, *topologies.values()])
            raise FsrError(f"There is no recipe {name!r}. Choose {names}, or write FILE.py:NAME.")
        make = partial(open_recipe, name, description=corpus.description, engine=engine)

    def reopen(own: Settings) -> Recipe:
        recipe = _described(make(own), descriptors, corpus) if descriptors else make(own)
        if recipe.features_setting:
            chosen_names(recipe.front_end, recipe.features)  # Fails before the work.
        return recipe

    return kind(label, reopen(settings), descriptors, reopen)


def _described(recipe: Recipe, descriptors: Sequence[UserCode], corpus: Corpus) -> Recipe:
    """The descriptors replace the built-in features, unless the settings name some of both."""
    alone = UserFrontEnd.open(recipe.front_end, descriptors, False, corpus.recordings)
    features = attrgetter(key)(recipe.settings) or () if (key := recipe.features_setting) else ()
    are_theirs = [any(is_within(name, entry) for name in alone.columns) for entry in features]
    chosen_names(replace(alone, beside=True), features or None)  # Refuses a misspelt one.
    front_end = replace(alone, beside=any(are_theirs) and not all(are_theirs))
    settings = recipe.settings
    if not any(are_theirs):
        settings = settings.changed(FEATURES, None).changed(OWN_FEATURES, None)
    return replace(recipe, settings=settings, front_end=front_end)
