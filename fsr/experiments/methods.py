"""The systems that a user names, opened for one corpus."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

from fsr.core.errors import FsrError
from fsr.core.phrases import counted, some_of
from fsr.core.settings import SettingsSource, read_settings
from fsr.core.user_code import UserCode
from fsr.corpus.records import Corpus
from fsr.evaluation.published import FREE_STATES
from fsr.frontends.base import FrontEnd
from fsr.frontends.depth.descriptors.names import ALL_FEATURES
from fsr.frontends.ready import ReadyFrontEnd
from fsr.frontends.user import UserFrontEnd
from fsr.hmm.engine import Engine
from fsr.models.columns import chosen_names, is_within, own_groups
from fsr.models.recipe import Recipe
from fsr.models.registry import RECIPES, open_recipe
from fsr.models.settings import Settings
from fsr.models.user import UserRecipe

FEATURES = "paper.features"


@dataclass(frozen=True)
class System:
    """What is None here is taken from the call that it is given to."""

    recipe: Any = "paper"
    """`paper`, one topology such as `B2`, `improved`, `FILE.py:NAME`, or your class itself."""
    descriptor: Any = None
    """`FILE.py:NAME`, your function itself, or a list of these."""
    settings: SettingsSource = None


@dataclass(frozen=True)
class Method:
    recipe: Recipe
    label: str
    """The user's name for it, if any."""
    topology: str
    """If only that one of the paper's columns is wanted."""
    descriptors: tuple[UserCode, ...]

    @property
    def name(self) -> str:
        return self.label or self.topology or self.recipe.name

    @property
    def variant(self) -> str:
        return self.label or self.topology or self.recipe.variant

    @property
    def selects_features(self) -> bool:
        return self.heeds(FEATURES)

    def heeds(self, setting: str) -> bool:
        table = setting.partition(".")[0]
        if isinstance(self.recipe, UserRecipe):
            return setting == FEATURES or table not in RECIPES
        if table == "descriptors":
            return self.recipe.name == "paper"
        return table in ("hand", self.recipe.name)

    def systems(self, states: Mapping[str, int]) -> dict[str, Recipe]:
        """Its columns in a table for which the paper gives its topologies these `states`."""
        columns = self.recipe.systems(states)
        if self.topology or len(columns) == 1:
            return {self.name: columns[self.topology or self.recipe.name]}
        return {f"{self.label} {name}".lstrip(): recipe for name, recipe in columns.items()}

    def notes(self, states: Mapping[str, int], has_dictionary: bool) -> list[str]:
        own = {n: one for n, one in self.recipe.systems(states).items() if self.topology in ("", n)}
        notes = filter(
            None, [remarks_on(self.recipe.front_end)[0], *self.recipe.notes(own, has_dictionary)]
        )
        return [
            f"{note.removesuffix('.')} ({self.label})." if self.label else note for note in notes
        ]

    def changed(self, key: str, value: object, corpus: Corpus) -> Self:
        """With another value of one setting."""
        recipe, settings = self.recipe, self.recipe.settings.changed(key, value)
        kind = recipe.code if isinstance(recipe, UserRecipe) else recipe.name
        return replace(
            self, recipe=_recipe(kind, self.descriptors, settings, corpus, recipe.engine)
        )

    def caveats(self) -> list[str]:
        recipe = self.recipe
        changes = {key: it for key, it in recipe.settings.changes().items() if self.heeds(key)}
        caveats = [remarks_on(recipe.front_end)[1], *self._feature_caveats(), *recipe.caveats()]
        return [*filter(None, caveats), *changed_settings(changes)]

    def record(self, shared: Settings) -> dict[str, Any]:
        """What the run's own settings do not say of it."""
        recipe = self.recipe
        codes = [*([recipe.code] if isinstance(recipe, UserRecipe) else ()), *self.descriptors]
        record = {"code": {code.name: code.digest for code in codes}, **recipe.record()}
        if recipe.settings != shared:
            record["settings"] = recipe.settings.changes()
        return {key: value for key, value in record.items() if value or key == "settings"}

    def _feature_caveats(self) -> list[str]:
        front_end, caveats = self.recipe.front_end, []
        if not (self.selects_features and front_end.names):
            return []
        chosen = set(chosen_names(front_end, self.recipe.settings.paper.features) or ())
        own = [name for name in front_end.shape_names if name not in ALL_FEATURES]
        used, unused = ([name for name in own if (name in chosen) == way] for way in (True, False))
        if used and (theirs := len(chosen & set(ALL_FEATURES))):
            groups = some_of(own_groups(used), 4)
            caveats.append(f"Features: {theirs} of the paper's, and {len(used)} of {groups}.")
        if unused:
            groups = some_of(own_groups(unused), 4)
            caveats.append(f"Not used: {counted(len(unused), 'column')} of {groups}.")
        return caveats


def remarks_on(front_end: FrontEnd) -> tuple[str, str]:
    """As a note, and as a caveat. That ready features are a user's own is nothing unusual."""
    remark = front_end.remark
    return (remark, "") if isinstance(front_end, ReadyFrontEnd) else ("", remark)


def changed_settings(changes: Mapping[str, object]) -> list[str]:
    """As a caveat, if there are any."""
    shown = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in changes.items())
    return [f"Changed settings: {'; '.join(shown)}."] if changes else []


def open_methods(
    systems: Any, descriptor: Any, settings: Settings, corpus: Corpus, engine: Engine
) -> tuple[Method, ...]:
    """`systems` is one, a list, or a dict by name. Each is a `System`, its keys, or its recipe."""
    is_named = isinstance(systems, Mapping) and not (systems.keys() <= _KEYS and systems)
    named = systems.items() if is_named else [("", one) for one in _listed(systems)]
    methods, shared = [], tuple(map(UserCode.open, _listed(descriptor)))
    for label, given in named:
        system = _system(given)
        if isinstance(recipe := system.recipe, str) and "=" in recipe and not label:
            label, _, recipe = (part.strip() for part in recipe.partition("="))
        own = settings if system.settings is None else read_settings(system.settings, Settings)
        codes = tuple(map(UserCode.open, _listed(system.descriptor))) or shared
        if len({code.name for code in codes}) < len(codes):
            raise FsrError(f"Two descriptors are called {codes[-1].name}. Rename one.")
        methods.append(_method(str(label), recipe, codes, own, corpus, engine))
    if not methods:
        raise FsrError("There is no system to run. Name one, such as paper.")
    columns = [name for method in methods for name in method.systems(FREE_STATES)]
    if twice := [name for name in columns if columns.count(name) > 1]:
        raise FsrError(
            f"Two systems are called {twice[0]}. Name them apart: NAME=RECIPE, or a dict in Python."
        )
    return tuple(methods)


_KEYS = {field.name for field in fields(System)}


def _listed(given: Any) -> Sequence[Any]:
    return () if given is None else given if isinstance(given, list | tuple) else [given]


def _system(given: Any) -> System:
    if not isinstance(given, Mapping):
        return given if isinstance(given, System) else System(given)
    if unknown := sorted(given.keys() - _KEYS):
        raise FsrError(f"A system has no {unknown[0]!r}. It has recipe, descriptor and settings.")
    return System(**given)


def _method(
    label: str,
    recipe: Any,
    descriptors: tuple[UserCode, ...],
    settings: Settings,
    corpus: Corpus,
    engine: Engine,
) -> Method:
    is_named = isinstance(recipe, str | Path) and not any(x in str(recipe) for x in (":", ".py"))
    kind = UserCode.open(recipe) if not is_named else recipe if recipe in RECIPES else "paper"
    opened, topology = _recipe(kind, descriptors, settings, corpus, engine), ""
    if is_named and recipe not in RECIPES:
        topologies = {name.casefold(): name for name in opened.systems(FREE_STATES)}
        if not (topology := topologies.get(str(recipe).casefold(), "")):
            names = ", ".join([*RECIPES, *topologies.values()])
            raise FsrError(f"There is no recipe {recipe!r}. Choose {names}, or write FILE.py:NAME.")
    method = Method(opened, label, topology, descriptors)
    if method.selects_features:
        chosen_names(
            opened.front_end, opened.settings.paper.features
        )  # Fails before the slow work.
    return method


def _recipe(
    kind: str | UserCode,
    descriptors: Sequence[UserCode],
    settings: Settings,
    corpus: Corpus,
    engine: Engine,
) -> Recipe:
    name = kind if isinstance(kind, str) else "paper"
    front_end = (recipe := open_recipe(name, settings, corpus.description, engine)).front_end
    if descriptors:
        alone = UserFrontEnd.open(front_end, descriptors, False, corpus.recordings)
        features = settings.paper.features or () if name == "paper" else ()
        are_theirs = [any(is_within(name, entry) for name in alone.columns) for entry in features]
        chosen_names(replace(alone, beside=True), features or None)  # Refuses a misspelt one.
        front_end = replace(alone, beside=any(are_theirs) and not all(are_theirs))
        settings = settings if any(are_theirs) else settings.changed(FEATURES, None)
    if isinstance(kind, UserCode):
        return UserRecipe(settings, front_end, engine, kind)
    return replace(recipe, settings=settings, front_end=front_end)
