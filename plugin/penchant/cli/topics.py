"""topics."""

import json
import shutil
import textwrap
import time
from dataclasses import asdict

import click

from penchant.cli.options import COUNT, json_option
from penchant.cli.output import print_json, print_table, say, warn
from penchant.home import Home, Paths
from penchant.operations.expertise.collection import require_sources
from penchant.operations.expertise.mining import Method, Mined, mined
from penchant.operations.expertise.topics import (
    Detail,
    Evidence,
    Topic,
    as_skos,
    documents_of,
    top_topics,
    topic_detail,
)

_LISTED, _EXPORTED, _DETAILED = 20, 500, 10


@click.command()
@click.argument("words", nargs=-1, metavar="[TOPIC]")
@click.option("--person", metavar="NAME", help="One person's topics, with evidence.")
@click.option("--group", metavar="NAME", help="A group's topics, with evidence.")
@click.option(
    "--top",
    type=COUNT,
    metavar="K",
    help=f"How many.  [default: {_LISTED}; {_DETAILED} of each for a TOPIC; {_EXPORTED} in SKOS]",
)
@click.option(
    "--method",
    type=click.Choice([one.value for one in Method]),
    default=Method.DEFAULT.value,
    help="paper: exactly Bordea and Buitelaar's.",
)
@click.option("--skill-types", is_flag=True, help="Show the nouns that introduce topics instead.")
@click.option("--skos", is_flag=True, help="Print the topics as SKOS in JSON-LD.")
@json_option
def topics(
    words: tuple[str, ...],
    person: str | None,
    group: str | None,
    top: int | None,
    method: str,
    skill_types: bool,
    skos: bool,
    as_json: bool,
) -> None:
    """Show the topics of a collection, a person or a group.

    The collection is every source that is used for experts. It is mined when you first ask.
    """
    if person is not None and group is not None:
        raise click.UsageError("give --person or --group, not both")
    if bool(words) + skill_types + skos > 1:
        raise click.UsageError("give only one of TOPIC, --skill-types and --skos")
    if skill_types and (person or group or method == Method.PAPER):
        raise click.UsageError("skill types are learned from the whole collection, by default")
    with Home(Paths.default()) as home:
        require_sources(home)
        among = documents_of(home, person, group)
        found = mined(home, Method(method))
        if skos:
            click.echo(json.dumps(as_skos(found, top or _EXPORTED, among), indent=1))
        elif skill_types:
            _show_skill_types(found, top or _LISTED, as_json)
        elif words:
            _show_detail(topic_detail(found, " ".join(words), top or _DETAILED, among), as_json)
        else:
            _show_topics(top_topics(found, top or _LISTED, among), among is not None, as_json)


def _show_topics(rows: list[Topic], is_profile: bool, as_json: bool) -> None:
    if not rows and is_profile:
        warn("Their documents have none of the collection's topics.")
    elif not rows:
        warn("No topics were found. `penchant status` shows what has been read.")
    elif not any(one.people for one in rows):
        warn("These have no people, since their documents name no author.")
    if as_json:
        print_json(map(asdict, rows))
    elif rows:
        print_table(
            ("topic", "score", "documents", *(["such as"] if is_profile else ["people"])),
            [
                (
                    one.topic,
                    f"{one.score:.2f}" if one.score >= 0.1 else f"{one.score:.2g}",
                    f"{one.documents:,}",
                    "".join(map(_cited, one.evidence[:1])) if is_profile else f"{one.people:,}",
                )
                for one in rows
            ],
            right=(1, 2) if is_profile else (1, 2, 3),
        )


def _show_detail(detail: Detail, as_json: bool) -> None:
    if as_json:
        print_json([asdict(detail)])
        return
    say(detail.topic, bold=True)
    width = shutil.get_terminal_size().columns
    lines = {
        "also": ", ".join(detail.variants),
        "broader": ", ".join(detail.broader),
        "narrower": ", ".join(detail.narrower),
        "related": ", ".join(detail.related),
        "people": f"{detail.people:,}" * bool(detail.people),
        "documents": f"{detail.documents:,}",
    }
    for name, text in lines.items():
        if text:
            say(textwrap.fill(text, width, initial_indent=f"{name:11}", subsequent_indent=" " * 11))
    for one in detail.evidence:
        say(f"  {_cited(one, width - 2)}")


def _show_skill_types(found: Mined, top: int, as_json: bool) -> None:
    rows = found.skill_types()[:top]
    if as_json:
        print_json(
            {
                "skill_type": one.word,
                "uses": one.uses,
                "yield": one.share,
                "topics": one.topics,
                "learned": one.is_learned,
            }
            for one in rows
        )
        return
    print_table(
        ("skill type", "uses", "yield", "topics", ""),
        [
            (
                one.word,
                f"{one.uses:,}",
                f"{one.share:.0%}",
                f"{one.topics:,}",
                "learned" * one.is_learned,
            )
            for one in rows
        ],
        right=(1, 2, 3),
    )


def _cited(evidence: Evidence, width: int = 60) -> str:
    year = time.strftime(" (%Y)", time.gmtime(evidence.written)) if evidence.written else ""
    title, room = " ".join(evidence.title.split()) or "(no subject)", max(width - len(year), 10)
    return (title if len(title) <= room else title[: room - 1] + "…") + year
