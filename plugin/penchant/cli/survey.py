"""survey."""

import re
import sys
from pathlib import Path

import click

from penchant.cli.options import METHOD, json_option
from penchant.cli.output import print_json, say, warn
from penchant.home import Home, Paths
from penchant.operations.describing import printable
from penchant.operations.experiments import survey_lists, survey_sheet, surveying
from penchant_profiles.model.answers import IRRELEVANT, MAX_SPECIFICITY, Answer, Side

_SIDES = {"w": Side.PROFESSIONAL, "p": Side.PERSONAL, "b": Side.BOTH}
_RELEVANT = re.compile(rf"([1-{MAX_SPECIFICITY}])([{''.join(_SIDES)}])")
_KEYS = """Does the term describe you or your interests?
  n        no
  1w..5b   yes: 1 (very general) to 5 (very specific), then w (work), p (personal) or b (both)
  Enter    skip        <  back        q  quit; every answer is saved as you give it
"""
_MAX_PROBLEMS = 20
_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.option(
    "--method",
    type=METHOD,
    help="paper: exactly Cox and Verberne's single words.",
)
@click.option("--restart", is_flag=True, help="Draw new lists, keeping answers that still apply.")
@click.option("--review", is_flag=True, help="Go through the answered terms too.")
@click.option("--export", "blank", type=_FILE, help="Write a CSV file to fill in.")
@click.option("--answers", "filled", type=_FILE, help="Take the answers from such a file.")
@json_option
def survey(
    method: str | None,
    restart: bool,
    review: bool,
    blank: Path | None,
    filled: Path | None,
    as_json: bool,
) -> None:
    """Judge your top terms, to compare and improve models."""
    is_asking = not (blank or filled or as_json)
    if is_asking and not _is_terminal():
        raise click.UsageError("questions need a terminal; use --export, --answers or --json")
    problems: list[str] = []
    with Home(Paths.default()) as home:
        before = surveying.answers_stamp(home)
        survey_lists.start(home, method, restart=restart)
        if filled:
            saved, problems = survey_sheet.read_sheet(home, filled)
            say(f"Answers taken from {filled}: {saved:,}", err=as_json)
            for problem in problems[:_MAX_PROBLEMS]:
                warn(f"Not taken: {problem}")
            if more := problems[_MAX_PROBLEMS:]:
                warn(f"Nor {len(more):,} more.")
        if is_asking:
            try:
                _ask(home, review=review)
            except click.Abort:  # Ctrl-C or Ctrl-D, in the middle of a line
                say(err=True)
        if surveying.answers_stamp(home) != before:
            say("Updating your model.", err=True)
            surveying.finish(home)
        if blank:
            survey_sheet.write_sheet(home, blank)
            say(f"Fill in {blank}, save it as CSV, and give it to --answers.", err=as_json)
        if as_json:
            print_json(survey_sheet.rows(home))
        else:
            _say_progress(home)
    if problems:
        sys.exit(1)


def _is_terminal() -> bool:
    return sys.stdin.isatty()


def _ask(home: Home, *, review: bool) -> None:
    answers = dict(surveying.questions(home))
    terms = list(answers)
    # Going back reaches every term; going on passes over those answered on an earlier day.
    due = {place for place, term in enumerate(terms) if review or not answers[term]}
    if due:
        say(_KEYS, err=True)
    width, place = max(map(len, terms), default=0), min(due, default=len(terms))
    while place < len(terms):
        term = terms[place]
        line = f"{place + 1:3}/{len(terms)}  {term:{width}} {_keys(answers[term]):4}"
        typed = click.prompt(printable(line), "", show_default=False, prompt_suffix="> ", err=True)
        typed = "".join(typed.lower().split())
        if typed in ("q", "quit"):
            return
        if typed in ("<", "back"):
            due.add(place := max(place - 1, 0))
            continue
        if given := _answer(typed):
            surveying.answer(home, {term: given})
            answers[term] = given
        elif typed not in ("", "s", "skip"):
            warn("Type n, or 1 to 5 with w, p or b, as in 4w. Enter skips, < goes back, q quits.")
            continue
        place = min((later for later in due if later > place), default=len(terms))


def _answer(typed: str) -> Answer | None:
    if found := _RELEVANT.fullmatch(typed) or _RELEVANT.fullmatch(typed[::-1]):
        return Answer(int(found[1]), _SIDES[found[2]])
    return IRRELEVANT if typed in ("n", "no", "0") else None


def _keys(answer: Answer | None) -> str:
    if not answer:
        return ""
    letters = [letter for letter, side in _SIDES.items() if side is answer.side]
    return f"[{answer.specificity}{letters[0]}]" if letters else "[n]"


def _say_progress(home: Home) -> None:
    questions = surveying.questions(home)
    answered = sum(one.answer is not None for one in questions)
    say(f"{answered:,} of {len(questions):,} terms are answered.", bold=True)
    if answered < len(questions):
        say("`penchant survey` asks about the rest.")
    else:
        say("See the figures with `penchant experiment report`, or change answers with --review.")
