"""The Experiments page: the verdict, and the survey."""

from functools import partial
from typing import Annotated, Any, Literal

from flask import Blueprint, redirect, render_template, url_for
from msgspec import Meta, Struct
from werkzeug import Response

from penchant.experiments.findings import Section, in_order, number_columns, shown
from penchant.experiments.report import survey_section
from penchant.home import Home
from penchant.operations.errands import errand, in_turn, queue
from penchant.operations.experiments import comparing, keeping, survey_lists, surveying
from penchant.operations.experiments.keeping import Kept, Study
from penchant.operations.jobs import Job
from penchant.web.context import done, given, home
from penchant.web.pages import finding_views
from penchant_profiles.errors import PenchantError
from penchant_profiles.model.answers import IRRELEVANT, MAX_SPECIFICITY, Answer, Side

_DRAWING, _FINISHING = "drawing the survey", "finishing the survey"
_PAUSE_SECONDS = 15

blueprint = Blueprint("experiments", __name__)


class _Place(Struct, frozen=True):
    at: Annotated[int, Meta(ge=1)] | None = None


class _Given(Struct, frozen=True):
    term: Annotated[str, Meta(max_length=1000)]
    side: Literal["none", "professional", "personal", "both"]
    specificity: Annotated[int, Meta(ge=0, le=MAX_SPECIFICITY)] = 0


@blueprint.get("/experiments")
def page() -> str:
    opened = home()
    live, replay = (keeping.standing(opened, study) for study in Study)
    sections = _sections(live.kept, replay.kept)
    return _render(
        "experiments.html",
        live=live,
        replay=replay,
        sections=sections,
        recommendation=comparing.recommended(sections),
        weights={name: one.weight for name, one in opened.config.sources.items()},
        profiled=opened.config.feeding("profile"),
        views=finding_views,
    )


@blueprint.post("/experiments/replay")
def replay() -> Response:
    keeping.renew(home(), Study.REPLAY)
    return done("Replaying your mail. You can leave this page meanwhile.", url_for(".page"))


@blueprint.post("/experiments/weights")
def weigh() -> Response:
    opened = home()
    chosen = comparing.recommended(_sections(*(keeping.read(opened, study) for study in Study)))
    if chosen.obstacle:
        raise PenchantError(f"no weight was changed: {chosen.obstacle}")
    comparing.write_weights(opened, chosen.weights)
    return done("The weights are saved; the model is catching up.", url_for(".page"))


@blueprint.get("/experiments/survey")
def survey() -> str:
    _, is_drawing, failure = errand(home(), _DRAWING).known
    questions, at = surveying.questions(home()), given(_Place).at
    if is_drawing or not questions:
        return _render("experiments_start.html", is_drawing=is_drawing, failure=failure)
    unanswered = (place for place, one in enumerate(questions) if not one.answer)
    place = at - 1 if at and at <= len(questions) else next(unanswered, None)
    if place is None:
        return results()
    onward = _address(surveying.next_place(questions, place))
    return _render("experiments_question.html", place=place, onward=onward)


@blueprint.post("/experiments/survey/draw")
def draw() -> Response:
    opened = home()
    errand(opened, _DRAWING).start(partial(_draw, opened))
    return done("Drawing your terms.", url_for(".survey"))


@blueprint.post("/experiments/survey")
def answer() -> Response:
    opened, said = home(), given(_Given)
    if said.side != "none" and not said.specificity:
        raise PenchantError(f"first say how specific it is, from 1 to {MAX_SPECIFICITY}")
    before = surveying.questions(opened)
    judged = IRRELEVANT if said.side == "none" else Answer(said.specificity, Side(said.side))
    surveying.answer(opened, {said.term: judged})
    errand(opened, _FINISHING).start(partial(_finish, opened))
    place = [one.term for one in before].index(said.term)
    return redirect(_address(surveying.next_place(before, place)), 303)


@blueprint.get("/experiments/survey/results")
def results() -> str:
    figures = surveying.figures(home())
    section = survey_section([figures]) if figures else None
    return _render(
        "experiments_results.html",
        figures=figures,
        tables=section.tables if section else [],
        failure=errand(home(), _DRAWING).known.failure,
    )


def _draw(opened: Home) -> None:
    before = surveying.answers_stamp(opened)
    in_turn(opened, partial(survey_lists.start, restart=True))
    if surveying.answers_stamp(opened) != before:
        queue(opened, Job.REFRESH)


def _finish(opened: Home) -> None:
    """Not after each answer: a large model would be fitted all the while."""
    surveying.await_pause(opened, _PAUSE_SECONDS)
    queue(opened, Job.REFRESH)


def _address(place: int | None) -> str:
    return url_for(".results") if place is None else url_for(".survey", at=place + 1)


def _sections(*kept: Kept | None) -> list[Section]:
    """Of those that lack evidence, the one that lacks least comes first."""
    sections = [section for one in kept if one for section in one.sections]
    sections.sort(key=lambda one: (one.need.more, -one.counts["messages"]) if one.need else (0, 0))
    return in_order(sections)


def _render(template: str, **values: Any) -> str:
    questions = surveying.questions(home())
    return render_template(
        template,
        questions=questions,
        answered=sum(bool(one.answer) for one in questions),
        shown=shown,
        number_columns=number_columns,
        **values,
    )
