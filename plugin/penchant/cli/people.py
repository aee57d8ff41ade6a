"""people: who is who in the collection, with show, merge and split."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from typing import Any

import click

from penchant.cli.options import COUNT, json_option
from penchant.cli.output import print_json, print_table, say, warn
from penchant.home import Home, Paths
from penchant.operations.expertise import people as operation
from penchant.operations.expertise.collection import Evidence
from penchant.operations.expertise.people import Author

_LATEST = 10
_ALSO = 3

group_option = click.option(
    "--group", metavar="NAME", help="Only a group of the config, an affiliation or a mail domain."
)


def limit_option[F: Callable[..., Any]](default: int) -> Callable[[F], F]:
    return click.option(
        "--limit",
        type=COUNT,
        default=default,
        show_default=True,
        help="How many.",
    )


@click.group(invoke_without_command=True)
@limit_option(20)
@group_option
@json_option
@click.pass_context
def people(context: click.Context, limit: int, group: str | None, as_json: bool) -> None:
    """List the collection's authors, or correct who is who."""
    if not context.invoked_subcommand:
        context.invoke(list_people, limit=limit, group=group, as_json=as_json)


@people.command("list")
@click.argument("name", required=False)
@limit_option(20)
@group_option
@json_option
def list_people(name: str | None, limit: int, group: str | None, as_json: bool) -> None:
    """Those with most documents, or those with NAME in their name or address."""
    with Home(Paths.default()) as home:
        found = operation.authors(home, name, group, limit)
    if not found:
        warn(f"No author has {name!r} in their name or address." if name else "No one.")
    if as_json:
        print_json(map(asdict, found))
    elif found:
        rows = [(one.name, f"{one.documents:,}", span(one.years), _also(one)) for one in found]
        print_table(("Name", "Documents", "Years", "Also known as"), rows, right=[1])


@people.command()
@click.argument("name", nargs=-1, required=True)
@json_option
def show(name: Sequence[str], as_json: bool) -> None:
    """One person's spellings, addresses, affiliations and latest documents."""
    with Home(Paths.default()) as home:
        author = operation.author(home, " ".join(name), _LATEST)
    if as_json:
        print_json([asdict(author)])
        return
    say(author.name, bold=True)
    lines = {
        "Spelled": author.spellings,
        "Known as": author.known_as,
        "At": author.affiliations,
        "Documents": [", ".join(filter(None, [f"{author.documents:,}", span(author.years)]))],
    }
    for label, values in lines.items():
        if values:
            say(f"{label + ':':11}{'; '.join(values)}")
    print_evidence(author.latest, "  ")


@people.command()
@click.argument("names", nargs=-1, required=True)
def merge(names: Sequence[str]) -> None:
    """Say that these names, addresses or ids are one person's."""
    if len(names) < 2:
        raise click.UsageError("give two or more, each in quotes")
    with Home(Paths.default()) as home:
        operation.merge(home, names)
        author = operation.author(home, names[0], 0)
    say(f"{author.name} is one person, with {author.documents:,} documents.")


@people.command()
@click.argument("name", nargs=-1, required=True)
def split(name: Sequence[str]) -> None:
    """Say that this spelling, address or id is someone else's."""
    with Home(Paths.default()) as home:
        operation.split(home, handle := " ".join(name))
    say(f"{handle} is now kept apart. `penchant people merge` undoes that.")


def span(years: Sequence[int]) -> str:
    return "-".join(map(str, dict.fromkeys([*years[:1], *years[-1:]])))


def print_evidence(evidence: Iterable[Evidence], indent: str) -> None:
    for one in evidence:
        say(f"{indent}{one.year or '':4}  {one.title or '(no title)'}")


def _also(author: Author) -> str:
    others = [one for one in [*author.spellings, *author.known_as] if one != author.name]
    return "; ".join(others[:_ALSO]) + "; ..." * (len(others) > _ALSO)
