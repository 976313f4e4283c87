"""Render the prototypes in `htk_templates/` and the grammars in `grammars/`."""

import traceback
from functools import cache

from jinja2 import FunctionLoader, StrictUndefined, TemplateError, TemplateNotFound
from jinja2.sandbox import ImmutableSandboxedEnvironment

from fsr.core.errors import FsrError
from fsr.core.phrases import some_of
from fsr.hmm.htk.template_files import Templates, read_templates
from fsr.io.htk.model_parser import parse_model_file
from fsr.io.htk.models import Hmm, plain_models

_MOST_STATES = 64


def render(template: str, templates: Templates | None = None, /, **values: object) -> str:
    templates = templates or read_templates()
    try:
        return _environment(templates).get_template(f"{template}.j2").render(values)
    except Exception as error:  # A template's expressions can fail in any way.
        paths = {str(file.path) for file in templates.files}
        frames = traceback.extract_tb(error.__traceback__)
        places = [f"{f.filename}, line {f.lineno}" for f in frames if f.filename in paths]
        if not (places or isinstance(error, TemplateError | UnicodeError)):
            raise
        cause = str(error).rstrip(".") or type(error).__name__
        if isinstance(error, TemplateNotFound):
            cause = f"there is no template {cause}"
        raise FsrError(
            f"{places[-1] if places else templates.path_of(template)}: {cause}. "
            f"Correct the template, whose variables are {', '.join(values)}."
        ) from error


@cache
def prototype(
    topology: str,
    states: int,
    dimension: int,
    edge_skips: bool = False,
    templates: Templates | None = None,
) -> Hmm:
    """The untrained model of a topology. Its file may choose another number of states."""
    templates = templates or read_templates()
    if topology not in templates.topologies:
        raise FsrError(
            f"There is no topology {topology!r}. Choose {some_of(templates.topologies)}, or give "
            f"--templates a folder with htk_templates/{topology}.j2."
        )
    text = render(topology, templates, states=states, dimension=dimension, edge_skips=edge_skips)
    path = templates.path_of(topology)
    advice = f"Correct the template, which was filled in for {states} states."
    models = plain_models(parse_model_file(text.encode(), str(path), advice), str(path))
    model, *others = models.values()
    if others or model.states > _MOST_STATES or model.transitions[0, -1]:
        raise FsrError(
            f"{path} must define one model, of at most {_MOST_STATES} emitting states and with no "
            f"arc from its entry to its exit. {advice}"
        )
    return model


@cache
def _environment(templates: Templates) -> ImmutableSandboxedEnvironment:
    sources = {f"{file.name}.j2": (file.text, str(file.path), None) for file in templates.files}
    return ImmutableSandboxedEnvironment(
        loader=FunctionLoader(sources.get),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
