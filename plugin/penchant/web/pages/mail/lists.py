"""New and past mail with its reasons, and the user's feedback on it."""

import time
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct
from werkzeug import Response

from penchant.operations.mail import reviewing
from penchant.web.context import done, given, here, home
from penchant.web.pages.items import require_item
from penchant.web.pages.mail.frame import PageNumber, blueprint, page_of, rehearsed, render, span_of
from penchant_filters.mail.policy import DAY
from penchant_filters.score import Score

_LONGEST_DAYS = 30
_RULED_OUT = -50  # only a rule gives such a score, and then the miss is not near
_NOTICES = {
    "more": "Penchant will flag more mail like this. It learns that in the background",
    "less": "Penchant will flag less mail like this. It learns that in the background",
    "clear": "Your feedback is taken back",
}


class _Asked(Struct, frozen=True):
    days: Annotated[int, Meta(ge=1, le=_LONGEST_DAYS)] = 7
    page: PageNumber = 1
    near: PageNumber = 1


class _Feedback(Struct, frozen=True):
    key: Annotated[int, Meta(ge=0, le=10**12)]
    wish: Literal["more", "less", "clear"]


@blueprint.get("/mail")
def page() -> str:
    """Until there is new mail, stored mail shows what to expect."""
    return new() if home().store.log.has_judged(time.time() - _LONGEST_DAYS * DAY) else past()


@blueprint.get("/mail/new")
def new() -> str:
    opened, asked = home(), given(_Asked)
    above, below = reviewing.judged(opened, asked.days)
    near = [one for one in below if one.value > _RULED_OUT]
    shown = page_of(above, asked.page), page_of(near, asked.near)
    best, misses = (reviewing.reviewed(opened, {one.key: one.score for one in s}) for s in shown)
    return render(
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
    known = rehearsed(opened)
    if not (rehearsal := known.value):
        return render("mail_waiting.html", "past", known=known)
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
        for shown in (page_of(above, asked.page), page_of(near, asked.near))
    )
    return render(
        "mail_lists.html",
        "past",
        asked=asked,
        known=known,
        best=best,
        misses=misses,
        counts=(len(above), len(near), len(places)),
        marks={int(rehearsal.keys[at]): "over" for at in above if not is_flagged[at]},
        span=span_of(rehearsal, places),
    )


@blueprint.get("/mail/feedback")
def feedback() -> str:
    opened, asked = home(), given(_Asked)
    said = list(opened.store.reactions.feedback())
    rows = reviewing.reviewed(opened, dict.fromkeys(page_of(said, asked.page), Score(0)))
    return render("mail_feedback.html", "feedback", asked=asked, rows=rows, total=len(said))


@blueprint.post("/mail")
@blueprint.post("/mail/new")
@blueprint.post("/mail/past")
@blueprint.post("/mail/feedback")
def give_feedback() -> Response:
    asked = given(_Feedback)
    mail, _ = require_item(asked.key)
    reviewing.note_feedback(home(), [mail], {"more": True, "less": False}.get(asked.wish))
    return done(_NOTICES[asked.wish], here())
