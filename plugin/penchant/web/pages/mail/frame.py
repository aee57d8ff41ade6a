"""What the Mail page's tabs share."""

from collections.abc import Sequence
from typing import Annotated, Any

from flask import Blueprint, render_template
from msgspec import Meta

from penchant.home import Home
from penchant.operations import jobs
from penchant.operations.errands import Known, errand, of_each_fit
from penchant.operations.mail.learning import rehearse
from penchant.operations.mail.rehearsing import Rehearsal
from penchant.operations.mail.triage import flags_left
from penchant.operations.models.corrections import is_refitting
from penchant.operations.models.periods import date_of
from penchant.operations.status import why_not_flagging
from penchant.store.store import Counter
from penchant.web.context import home
from penchant_profiles.text.terms import Indices

PageNumber = Annotated[int, Meta(ge=1, le=10**6)]

_PAGE = 10

blueprint = Blueprint("mail", __name__)


def rehearsed(opened: Home) -> Known[Rehearsal]:
    snapshot = opened.snapshots.current()
    has_threshold = snapshot and snapshot.summary.has_threshold
    return of_each_fit(opened, rehearse) if has_threshold else Known()


def render(template: str, tab: str, **values: Any) -> str:
    opened = home()
    return render_template(
        template,
        tab=tab,
        config=opened.config,
        obstacle=why_not_flagging(opened),
        is_paused=bool(opened.store.get(Counter.PAUSED)),
        is_undoing=errand(opened, jobs.Job.UNDO).known.is_coming,
        is_refitting=is_refitting(opened),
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


def page_of[T](items: Sequence[T], number: int, size: int = _PAGE) -> Sequence[T]:
    return items[size * (number - 1) : size * number]


def span_of(rehearsal: Rehearsal, places: Indices) -> list[str]:
    times = rehearsal.times[places]
    return [date_of(times.min()), date_of(times.max())]
