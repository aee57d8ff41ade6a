"""The Mail page: what was flagged and why, and the user's say in it."""

import time
from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
from flask import Blueprint, current_app, render_template, url_for
from msgspec import Meta, Struct
from msgspec.structs import replace
from werkzeug import Response

from penchant.home import Home
from penchant.operations import jobs
from penchant.operations.aside import Aside, apart, started
from penchant.operations.mail import reviewing
from penchant.operations.mail.rehearsing import Rehearsal, flagging_arms, rehearse
from penchant.operations.mail.triage import flags_left
from penchant.operations.mail.tuning import set_amounts
from penchant.operations.models.fitting import current_snapshot
from penchant.operations.status import why_not_flagging
from penchant.store.store import Counter
from penchant.web.charts import histogram
from penchant.web.context import done, given, here, home
from penchant.web.pages.items import require_item
from penchant_filters.mail.policy import DAY
from penchant_filters.score import Score
from penchant_profiles.errors import describe
from penchant_profiles.text.terms import Indices

_T = TypeVar("_T")
_Number = Annotated[int, Meta(ge=1, le=10**6)]
_Budget = Annotated[int, Meta(ge=0, le=10**6)]
_PAGE, _CHANGES = 10, 8
_LONGEST_DAYS = 30
_RULED_OUT = -50  # only a rule gives such a score, and then the miss is not near
_UNDOING = "penchant.undoing"
_NOTICES = {
    "more": "Penchant will flag more mail like this. It learns that in the background",
    "less": "Penchant will flag less mail like this. It learns that in the background",
    "clear": "Your feedback is taken back",
}

blueprint = Blueprint("mail", __name__)
_rehearsal = Aside[Rehearsal](partial(apart, function=rehearse))


class _Asked(Struct, frozen=True):
    days: Annotated[int, Meta(ge=1, le=_LONGEST_DAYS)] = 7
    page: _Number = 1
    near: _Number = 1


class _Feedback(Struct, frozen=True):
    key: Annotated[int, Meta(ge=0, le=10**12)]
    wish: Literal["more", "less", "clear"]


class _Trial(Struct, frozen=True):
    shift: Annotated[float, Meta(ge=-100, le=100)] | None = None
    """None until the form has been sent. From then on, no budget means that none is wanted."""
    budget: _Budget | None = None
    page: _Number = 1


class _Amounts(Struct, frozen=True):
    share: Annotated[float, Meta(gt=0, le=1)]
    per_day: Annotated[float, Meta(gt=0, le=10**9)]
    budget: _Budget | None = None


@blueprint.get("/mail")
def page() -> str:
    """Until there is new mail, stored mail shows what to expect."""
    return new() if home().store.log.has_judged(time.time() - _LONGEST_DAYS * DAY) else past()


@blueprint.get("/mail/new")
def new() -> str:
    opened, asked = home(), given(_Asked)
    above, below = reviewing.judged(opened, asked.days)
    near = [one for one in below if one.value > _RULED_OUT]
    shown = _page_of(above, asked.page), _page_of(near, asked.near)
    best, misses = (reviewing.reviewed(opened, {one.key: one.score for one in s}) for s in shown)
    return _render(
        "mail_lists.html",
        "new",
        asked=asked,
        best=best,
        misses=misses,
        counts=(len(above), len(near), len(above) + len(below)),
        marks={one.key: one.mark for one in shown[0]},
        is_all_flagged=all(one.was_flagged for one in above),
    )


@blueprint.get("/mail/past")
def past() -> str:
    opened, asked = home(), given(_Asked)
    known = _rehearsal.latest(opened)
    if not (rehearsal := known.value):
        return _render("mail_waiting.html", "past", known=known)
    margins = rehearsal.margins(opened.config.mail)
    is_flagged = rehearsal.flagged(opened.config.mail)
    places = np.flatnonzero(rehearsal.times > rehearsal.times.max() - asked.days * DAY)
    places = places[np.argsort(-margins[places], kind="stable")]
    above = places[margins[places] > 0].tolist()
    near = places[(margins[places] <= 0) & (margins[places] > _RULED_OUT)].tolist()
    best, misses = (
        reviewing.explained(
            opened, rehearsal.arm, {int(rehearsal.keys[at]): float(margins[at]) for at in shown}
        )
        for shown in (_page_of(above, asked.page), _page_of(near, asked.near))
    )
    return _render(
        "mail_lists.html",
        "past",
        asked=asked,
        known=known,
        best=best,
        misses=misses,
        counts=(len(above), len(near), len(places)),
        marks={int(rehearsal.keys[at]): "over" for at in above if not is_flagged[at]},
        span=_span(rehearsal, places),
    )


@blueprint.get("/mail/feedback")
def feedback() -> str:
    opened, asked = home(), given(_Asked)
    said = list(opened.store.reactions.feedback())
    rows = reviewing.reviewed(opened, dict.fromkeys(_page_of(said, asked.page), Score(0)))
    return _render("mail_feedback.html", "feedback", asked=asked, rows=rows, total=len(said))


@blueprint.post("/mail")
@blueprint.post("/mail/new")
@blueprint.post("/mail/past")
@blueprint.post("/mail/feedback")
def give_feedback() -> Response:
    asked = given(_Feedback)
    mail, _ = require_item(asked.key)
    reviewing.note_feedback(home(), [mail], {"more": True, "less": False}.get(asked.wish))
    return done(_NOTICES[asked.wish], here())


@blueprint.get("/mail/threshold")
def threshold() -> str:
    opened, trial = home(), given(_Trial)
    known = _rehearsal.latest(opened)
    if not (rehearsal := known.value):
        return _render("mail_waiting.html", "threshold", known=known)
    now = tried = opened.config.mail
    if trial.shift is not None:
        tried = replace(rehearsal.shifted(now, trial.shift), max_per_day=trial.budget)
    margins, bar = rehearsal.margins(now), rehearsal.bar(now)
    before, after = rehearsal.flagged(now), rehearsal.flagged(tried)
    changed = np.flatnonzero(before != after)[::-1].tolist()
    shown = {int(rehearsal.keys[at]): at for at in _page_of(changed, trial.page, _CHANGES)}
    values = {key: float(margins[at]) for key, at in shown.items()}
    unruled = rehearsal.is_unruled
    return _render(
        "mail_threshold.html",
        "threshold",
        trial=trial,
        known=known,
        rehearsal=rehearsal,
        now=now,
        tried=tried,
        before=before,
        after=after,
        floor=rehearsal.floor - bar,
        chart=histogram(margins[unruled], rehearsal.bar(tried) - bar),
        over_budget=int(((rehearsal.margins(tried) > 0) & ~after).sum()),
        ruled=(int((rehearsal.rulings > 0).sum()), int((rehearsal.rulings < 0).sum())),
        gained=int((after & ~before).sum()),
        lost=int((before & ~after).sum()),
        rows=reviewing.explained(opened, rehearsal.arm, values),
        marks={key: "gained" if after[at] else "lost" for key, at in shown.items()},
        has_more=len(changed) > _CHANGES * trial.page,
        span=_span(rehearsal, np.arange(len(margins))),
        has_other_models=bool(flagging_arms(opened.config) - {rehearsal.arm}),
    )


@blueprint.post("/mail/threshold")
def apply() -> Response:
    amounts = given(_Amounts)
    set_amounts(home(), amounts.share, amounts.per_day, amounts.budget)
    return done("Saved. It holds for the mail that comes from now on", url_for(".threshold"))


@blueprint.get("/mail/flagging")
def flagging() -> str:
    """Asks before flags are taken back or flagging is resumed, and tells how that went."""
    opened, reports, failure = home(), [], None
    if (undoing := _undoing()) and undoing.done():
        error = undoing.exception()
        reports, failure = ([], describe(error)) if error else (undoing.result(), None)
    standing = opened.store.journal.count_standing(opened.config.sources)
    return _render("mail_flagging.html", "", standing=standing, reports=reports, failure=failure)


@blueprint.post("/mail/undo")
def undo() -> Response:
    opened = home()
    if not (undoing := _undoing()) or undoing.done():
        opened.store.set(Counter.PAUSED, 1)  # now, so that a resume cannot come before it
        current_app.extensions[_UNDOING] = started(partial(jobs.request, opened, jobs.Job.UNDO))
    return done("Flagging is paused", url_for(".flagging"))


@blueprint.post("/mail/resume")
def resume() -> Response:
    jobs.resume(home())
    current_app.extensions.pop(_UNDOING, None)
    return done("Flagging is resumed", url_for(".page"))


def _render(template: str, tab: str, **values: Any) -> str:
    opened, undoing = home(), _undoing()
    return render_template(
        template,
        tab=tab,
        config=opened.config,
        obstacle=why_not_flagging(opened),
        is_paused=bool(opened.store.get(Counter.PAUSED)),
        is_undoing=bool(undoing and not undoing.done()),
        is_refitting=current_snapshot(opened) is None,
        is_spent=not flags_left(opened),
        has_profile=bool((snapshot := opened.snapshots.current()) and snapshot.has_profile),
        troubles=_troubles(opened),
        wishes=opened.store.reactions.feedback(),
        **values,
    )


def _troubles(opened: Home) -> dict[str, str]:
    states = {name: opened.store.source(name).state() for name in opened.config.of_kind("imap")}
    errors = {f"reading {name}": state.error for name, state in states.items() if state.error}
    return errors | opened.store.troubles()


def _undoing() -> Future[list[jobs.Report]] | None:
    return current_app.extensions.get(_UNDOING)


def _page_of(items: Sequence[_T], number: int, size: int = _PAGE) -> Sequence[_T]:
    return items[size * (number - 1) : size * number]


def _span(rehearsal: Rehearsal, places: Indices) -> list[str]:
    times = rehearsal.times[places]
    return [time.strftime("%F", time.localtime(one)) for one in (times.min(), times.max())]
