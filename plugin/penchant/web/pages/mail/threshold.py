"""What another threshold would flag, and saving it."""

from typing import Annotated

import numpy as np
from flask import url_for
from msgspec import Meta, Struct
from msgspec.structs import replace
from werkzeug import Response

from penchant.operations.mail import reviewing
from penchant.operations.mail.rehearsing import flagging_arms
from penchant.operations.mail.tuning import set_amounts
from penchant.web.charts import histogram
from penchant.web.context import done, given, home
from penchant.web.pages.mail.frame import PageNumber, blueprint, page_of, rehearsed, render, span_of

_Budget = Annotated[int, Meta(ge=0, le=10**6)]
_CHANGES = 8


class _Trial(Struct, frozen=True):
    shift: Annotated[float, Meta(ge=-100, le=100)] | None = None
    """None until the form has been sent. From then on, no budget means that none is wanted."""
    budget: _Budget | None = None
    page: PageNumber = 1


class _Amounts(Struct, frozen=True):
    share: Annotated[float, Meta(gt=0, le=1)]
    per_day: Annotated[float, Meta(gt=0, le=10**9)]
    budget: _Budget | None = None


@blueprint.get("/mail/threshold")
def threshold() -> str:
    opened, trial = home(), given(_Trial)
    known = rehearsed(opened)
    if not (rehearsal := known.value):
        return render("mail_waiting.html", "threshold", known=known)
    now = tried = opened.config.mail
    if trial.shift is not None:
        tried = replace(rehearsal.shifted(now, trial.shift), max_per_day=trial.budget)
    margins, bar = rehearsal.margins(now), rehearsal.bar(now)
    before, after = rehearsal.flagged(now), rehearsal.flagged(tried)
    changed = np.flatnonzero(before != after)[::-1].tolist()
    shown = {int(rehearsal.keys[at]): at for at in page_of(changed, trial.page, _CHANGES)}
    values = {key: float(margins[at]) for key, at in shown.items()}
    unruled = rehearsal.is_unruled
    return render(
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
        span=span_of(rehearsal, np.arange(len(margins))),
        has_other_models=bool(flagging_arms(opened.config) - {rehearsal.arm}),
    )


@blueprint.post("/mail/threshold")
def apply() -> Response:
    amounts = given(_Amounts)
    set_amounts(home(), amounts.share, amounts.per_day, amounts.budget)
    return done("Saved. It holds for the mail that comes from now on", url_for(".threshold"))
