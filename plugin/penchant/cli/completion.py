"""completion, and the names that the shell is offered."""

from collections.abc import Callable, Iterable
from contextlib import suppress

import click
from click.shell_completion import CompletionItem, get_completion_class

from penchant_profiles.errors import PenchantError
lazy from penchant.config.settings import BLEND, Config, read_config
lazy from penchant.home import Paths
lazy from penchant_profiles.sources.kinds import kinds

type _Names = Callable[[Config], Iterable[str]]


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that makes Tab complete commands, options and your sources' names."""
    writer = get_completion_class(shell)
    assert writer
    click.echo(writer(context.find_root().command, {}, "penchant", "_PENCHANT_COMPLETE").source())


class _Named(click.types.StringParamType):
    """Text that is completed from the config. The database is never opened for that."""

    def __init__(self, names: _Names) -> None:
        self._names = names

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        with suppress(PenchantError, OSError):
            names = dict.fromkeys(self._names(read_config(Paths.default().config)))
            return [CompletionItem(name) for name in names if name.startswith(incomplete)]
        return []


class _KindOrPath(click.types.StringParamType):
    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        names = () if ctx.params.get("words") else kinds()
        found = [CompletionItem(name) for name in names if name.startswith(incomplete)]
        return found or [CompletionItem(incomplete, type="file")]


def _models(config: Config) -> list[str]:
    return [*config.feeding("profile"), *config.arms, BLEND]


_SOURCES, _MODELS = _Named(lambda config: config.sources), _Named(_models)
_BY_OPTION = {
    "--profile": _MODELS,
    "--undated": _SOURCES,
    "--group": _Named(lambda config: config.people.groups),
}
_BY_COMMAND = {
    "sync": _SOURCES,
    "forget": _SOURCES,
    "source remove": _SOURCES,
    "source add": _KindOrPath(),
    "experiment interleave": _MODELS,
    "profile reset": _Named(lambda config: config.profile.pin + config.profile.ban),
}


def offer_names(path: str, command: click.Command) -> None:
    for parameter in command.params:
        if isinstance(parameter, click.Argument):
            parameter.type = _BY_COMMAND.get(path, parameter.type)
        else:
            parameter.type = _BY_OPTION.get(parameter.opts[0], parameter.type)
