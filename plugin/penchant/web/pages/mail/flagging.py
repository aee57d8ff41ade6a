"""Taking flags back, and resuming."""

from flask import url_for
from werkzeug import Response

from penchant.operations import jobs
from penchant.operations.errands import errand, queue
from penchant.store.store import Counter
from penchant.web.context import done, home
from penchant.web.pages.mail.frame import blueprint, render


@blueprint.get("/mail/flagging")
def flagging() -> str:
    """Asks before flags are taken back or flagging is resumed, and tells how that went."""
    opened = home()
    undoing = errand(opened, jobs.Job.UNDO).known
    standing = opened.store.journal.count_standing(opened.config.sources)
    return render("mail_flagging.html", "", standing=standing, undoing=undoing)


@blueprint.post("/mail/undo")
def undo() -> Response:
    opened = home()
    if not errand(opened, jobs.Job.UNDO).known.is_coming:
        opened.store.set(Counter.PAUSED, 1)
        queue(opened, jobs.Job.UNDO)
    return done("Flagging is paused", url_for(".flagging"))


@blueprint.post("/mail/resume")
def resume() -> Response:
    jobs.resume(home())
    errand(home(), jobs.Job.UNDO).forget()
    return done("Flagging is resumed", url_for(".page"))
