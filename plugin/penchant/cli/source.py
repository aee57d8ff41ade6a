"""source add, list and remove."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import click

from penchant.cli.account_options import account_options, check_account_options
from penchant.cli.login import prepare_login
from penchant.cli.options import json_option
from penchant.cli.output import NO_SOURCES, print_json, print_table, say, warn
from penchant.cli.picking import with_person_picked
from penchant.config.settings import nearest
from penchant.home import Home, Paths
from penchant.operations import configuring
from penchant.operations.sources import forgetting
from penchant.store.journal import MarkState
from penchant_profiles.sources.base import USES, SourceSettings
from penchant_profiles.sources.kind import PARTICULAR_OPTIONS
from penchant_profiles.sources.kinds import is_paid, kinds, uses
from penchant_profiles.sources.recognising import form_of, kind_of

_FIRST_OPTION_OF = {
    "name": "Options",
    "include": "Options for files",
    "password_command": "Options for services and accounts",
    "ca_file": "Options for imap",
    "as_json": "Options",
}


class _HelpByTheme(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        rows, heading = defaultdict(list), ""
        for name, kind in sorted(kinds().items(), key=lambda one: one[1].is_online_profile):
            rows[kind.theme].append((name, kind.takes))
        for parameter in self.get_params(ctx):
            heading = _FIRST_OPTION_OF.get(parameter.name or "", heading)
            if isinstance(parameter, click.Option) and (row := parameter.get_help_record(ctx)):
                rows[heading].append(row)
        for heading, listed in rows.items():
            with formatter.section(heading):
                formatter.write_dl(listed, col_max=27)


@click.group()
def source() -> None:
    """Add, list and remove sources."""


def _parse_use(context: click.Context, parameter: click.Parameter, text: str | None) -> Any:
    if text is None:
        return None
    chosen = tuple(dict.fromkeys(text.lower().replace(",", " ").split()))
    for one in chosen or [""]:
        if one not in USES:
            raise click.BadParameter(f"there is no use {one!r}{nearest(one, USES)}")
    return chosen


@source.command(cls=_HelpByTheme)
@click.argument("words", nargs=-1, required=True, metavar="[KIND] TARGET")
@click.option("--name", help="What to call it in reports and in --profile.")
@click.option("--use", callback=_parse_use, metavar="USES", help="Any of profile,search,experts.")
@click.option(
    "--network/--no-network",
    default=None,
    help="Let co-authors or connections support your terms.",
)
@click.option("--include", multiple=True, metavar="PATTERN", help="Read only files that match.")
@click.option("--exclude", multiple=True, metavar="PATTERN", help="Pass over files that match.")
@click.option("--author", metavar="NAME", help="Who you are in an aminer-dump.")
@click.option("--password-command", metavar="CMD", help="Prints the password or API key.")
@click.option("--password-env", metavar="VARIABLE", help="Holds the password or API key.")
@click.option("--base-url", metavar="URL", help="Another address for an online service.")
@click.option(
    "--ca-file",
    type=click.Path(),
    metavar="FILE",
    help="The authority that signed the server's certificate.",
)
@account_options
@json_option
def add(words: tuple[str, ...], name: str | None, as_json: bool, **options: Any) -> None:
    """Add a source, or change the options of one that was added.

    The kind of a path or an address is recognised. Given your name, a service of papers lists
    the people who have it, for you to pick from.
    """
    given = {key: value for key, value in options.items() if value not in (None, ())}
    given |= _kind_and_target(words)
    _check_options(given)
    provider, flow = given.pop("provider", None), given.pop("sign_in", None)
    with Home(Paths.default()) as home:
        settings = configuring.resolved(with_person_picked(SourceSettings(**given)), provider)
        name = configuring.name_for(home.config, settings, name)
        settings = configuring.merged(home.config.sources.get(name), settings, given)
        if settings.kind == "imap":
            settings = prepare_login(settings, flow, home.paths.data)
        me_before, verb = home.config.me, "Changed" if name in home.config.sources else "Added"
        failure = configuring.add_source(home, name, settings, given)
        settings = home.config.sources[name]
        if failure:
            warn(f"Added, but it does not work yet: {failure}")
            warn("Run the same command again to change its options.")
        if kinds()[settings.kind].is_mail and not home.config.me:
            warn("No mail counts as yours until you run `penchant init --me ADDRESS`.")
        if as_json:
            print_json([_row(name, settings)])
            return
        say(f"{verb} {name} ({settings.kind}), used for {', '.join(uses(settings))}.")
        if kinds()[settings.kind].is_online_profile and settings.target != words[-1]:
            say(f"It is taken to be {settings.target}")
        if "use" not in given and settings.kind in ("folder", "bibliography"):
            say("It is taken to be your own writing; if it is what you read, add --use search.")
        for address in home.config.me[len(me_before) :]:
            say(f"{address} is taken to be your address.")
        if settings.kind == "imap" and not failure:
            say("Logged in. Only mail that arrives from now on can be flagged.")
        if is_paid(settings):
            say(f"Its calls cost money: it is read once, and again on `penchant sync {name}`.")
        elif not failure:
            say("`penchant sync` reads it once; `penchant run` keeps up with it.")


@source.command("list")
@json_option
def list_sources(as_json: bool) -> None:
    """List the sources."""
    with Home(Paths.default()) as home:
        rows = [_row(name, settings) for name, settings in home.config.sources.items()]
    if as_json:
        print_json(rows)
    elif rows:
        cells = [(row["name"], row["kind"], ",".join(row["use"]), row["target"]) for row in rows]
        print_table(("name", "kind", "use", "target"), cells)
    else:
        say(NO_SOURCES)


@source.command()
@click.argument("name")
@json_option
def remove(name: str, as_json: bool) -> None:
    """Remove a source and delete what Penchant took from it."""
    with Home(Paths.default()) as home:
        settings = home.config.source(name)
        forgetting.remove_sources(home, [name])
        if marks := home.store.journal.marks(settings.target, MarkState.SET):
            warn(
                f"{len(marks)} flags stay; to lose them, add the account again and run `mail undo`."
            )
    if as_json:
        print_json([_row(name, settings)])
    else:
        say(f"Removed {name} and all that Penchant took from it. The source itself is untouched.")


def _kind_and_target(words: tuple[str, ...]) -> dict[str, str]:
    kind = words[0].lower()
    if len(words) > 2:
        raise click.UsageError("a target with spaces in it needs quotes around it")
    if len(words) == 2 and kind not in kinds():
        raise click.UsageError(f"there is no kind {words[0]!r}{nearest(kind, kinds())}")
    if len(words) == 2:
        return {"kind": form_of(kind, words[1]), "target": words[1]}
    if kind in kinds() and not Path(words[0]).exists():
        raise click.UsageError(f"{kind} needs a target: {kinds()[kind].takes}")
    return {"kind": kind_of(words[0]), "target": words[0]}


def _check_options(given: dict[str, Any]) -> None:
    check_account_options(given)
    configuring.check_variable(given.get("password_env"))
    for option in PARTICULAR_OPTIONS:
        if option in given and option not in kinds()[given["kind"]].options:
            raise click.UsageError(f"{given['kind']} has no use for --{option.replace('_', '-')}")


def _row(name: str, settings: SourceSettings) -> dict[str, Any]:
    return {"name": name, "kind": settings.kind, "target": settings.target, "use": uses(settings)}
