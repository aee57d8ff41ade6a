"""Lets the user say which of the people with their name they are."""

import shlex
import sys
from collections.abc import Sequence

import click

from penchant.cli.output import print_table, say
from penchant.operations.describing import printable
from penchant_profiles.errors import PenchantError
from penchant_profiles.sources.base import SourceSettings
from penchant_profiles.sources.kinds import open_source
from penchant_profiles.sources.people import Candidate, FindsPeople


def with_person_picked(settings: SourceSettings) -> SourceSettings:
    if settings.kind == "imap":  # its target is not yet one that it can be opened with
        return settings
    source = open_source(settings)
    if not isinstance(source, FindsPeople) or not (name := source.name_to_find()):
        return settings
    candidates = source.candidates(name)
    if not candidates:
        raise PenchantError(f"{settings.kind} has nobody named {name}")
    # A service's only match may be a namesake. In the user's own file they know who is there.
    if len(candidates) == 1 and not source.is_remote:
        say(f"You are taken to be {candidates[0].name} ({candidates[0].detail}).", err=True)
        return source.choosing([candidates[0].id])
    _show(candidates)
    if not sys.stdin.isatty():
        how = "in place of the name" if source.is_remote else "to --author"
        example = shlex.quote(candidates[0].id)
        raise PenchantError(f"say which of these you are: give the id {how}, as in {example}")
    return source.choosing([candidates[number - 1].id for number in _ask(len(candidates))])


def _show(candidates: Sequence[Candidate]) -> None:
    rows = [(str(number), one.id, one.name, one.detail) for number, one in enumerate(candidates, 1)]
    print_table(("", "id", "name", "known for"), rows, right=(0,), err=True)


def _ask(count: int) -> list[int]:
    def numbers(answer: str) -> list[int]:
        typed = answer.replace(",", " ").split()
        if not typed or not all(one.isdecimal() and 1 <= int(one) <= count for one in typed):
            raise click.BadParameter(f"{printable(answer)!r} is not among 1 to {count}")
        return list(dict.fromkeys(map(int, typed)))

    say("If you are not among them, press Ctrl-C and give your id instead.", err=True)
    question = "Which are you? (one number, or several)"
    picked: list[int] = click.prompt(question, value_proc=numbers, err=True)
    return picked
