"""The Sources page."""

import re
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from flask import Blueprint, abort, render_template, request, url_for
from msgspec import Meta, Struct
from werkzeug import Response

from penchant.operations import configuring
from penchant.operations.errands import errand, queue
from penchant.operations.jobs import Job
from penchant.operations.sources import adding, forgetting, uploads
from penchant.operations.status import source_statuses
from penchant.store.store import Counter
from penchant.web.context import done, given, home
from penchant.web.pages.source_wording import discreet, look, place_of
from penchant_profiles.errors import PenchantError
from penchant_profiles.sources.base import USES, SourceSettings
from penchant_profiles.sources.kinds import is_paid, kinds, uses

_SKIPPED_PAGE = 25

blueprint = Blueprint("sources", __name__)


class _Asked(Struct, frozen=True):
    added: str = ""
    page: Annotated[int, Meta(ge=1, le=10**6)] = 1


class _Chosen(Struct, frozen=True):
    profile: bool = False
    search: bool = False
    experts: bool = False
    network: bool = False

    @property
    def choices(self) -> configuring.Choices:
        use = tuple(one for one in USES if getattr(self, one))
        return configuring.Choices(use, self.network)


class _Typed(_Chosen, frozen=True):
    target: Annotated[str, Meta(max_length=2000)] = ""
    kind: Annotated[str, Meta(max_length=64)] = ""
    name: Annotated[str, Meta(max_length=200)] = ""


class _Addresses(Struct, frozen=True):
    add: Annotated[str, Meta(max_length=1000)] = ""
    drop: str | None = None


@blueprint.get("/sources")
def page() -> str:
    name = given(_Asked).added
    settings = home().config.sources.get(name)
    return _overview(adding.Proposal(name, settings, True) if settings else None, _Typed())


@blueprint.post("/sources")
def review() -> str:
    """It changes nothing. It is posted because an address may hold a key."""
    typed = given(_Typed)
    return _overview(adding.propose(home(), typed.target, typed.kind), typed)


@blueprint.post("/sources/add")
def add() -> Response:
    typed = given(_Typed)
    added = adding.add_typed(home(), typed.target, typed.kind, typed.name, typed.choices)
    notice = f"Changed {added.name}." if added.is_known else f"Added {added.name}."
    return done(notice, url_for(".page"))


@blueprint.post("/sources/upload")
def upload() -> Response:
    files = [one for one in request.files.getlist("file") if one.filename]
    if len(files) != 1:
        raise PenchantError("choose one file")
    files[0].close()
    added = adding.add_upload(home(), files[0].filename or "", Path(files[0].stream.name))
    if not added.is_known:
        return done(f"Added {added.name}.", url_for(".page", added=added.name))
    queue(home(), Job.SYNC, added.name)
    notice = f"Updated {added.name}: this export takes the place of the earlier one."
    return done(notice, url_for(".page"))


@blueprint.post("/sources/addresses")
def addresses() -> Response:
    asked = given(_Addresses)
    typed = [word for word in re.split(r"[\s,;]+", asked.add) if "@" in word]
    if not typed and not asked.drop:
        raise PenchantError("give a mail address, as in ann@example.org")
    configuring.change_addresses(home(), typed, asked.drop)
    return done("Your addresses are saved; the model is catching up.", url_for(".page"))


@blueprint.get("/sources/<name>")
def source(name: str) -> str:
    settings, number = _require(name), given(_Asked).page
    [status] = [one for one in source_statuses(home()) if one.name == name]
    return _render(
        "sources_one.html",
        status=status,
        settings=settings,
        number=number,
        skipped=status.skipped[_SKIPPED_PAGE * (number - 1) : _SKIPPED_PAGE * number],
        has_more=len(status.skipped) > _SKIPPED_PAGE * number,
    )


@blueprint.post("/sources/<name>/choices")
def choose(name: str) -> Response:
    _require(name)
    configuring.set_choices(home(), name, given(_Chosen).choices)
    return done(f"Changed {name}; the model is catching up.", _origin(name))


@blueprint.post("/sources/<name>/sync")
def sync(name: str) -> Response:
    if is_paid(_require(name)):
        raise PenchantError(f"reading it costs money, so it takes `penchant sync {name}`")
    if not errand(home(), Job.SYNC, name).known.is_coming:
        queue(home(), Job.SYNC, name)
    return done(f"Syncing {name}.", _origin(name))


@blueprint.get("/sources/<name>/remove")
def confirm(name: str) -> str:
    settings, opened = _require(name), home()
    return _render(
        "sources_remove.html",
        name=name,
        documents=opened.store.source(name).count(),
        flags=forgetting.standing_flags(opened, [name]),
        is_upload=uploads.is_upload(opened.paths, settings),
        is_account=settings.kind == "imap",
    )


@blueprint.post("/sources/<name>/remove")
def remove(name: str) -> Response:
    _require(name)
    forgetting.drop_sources(home(), [name])
    queue(home(), Job.REFRESH)
    return done(f"Removed {name}. What came from it is being deleted.", url_for(".page"))


def _require(name: str) -> SourceSettings:
    return home().config.sources.get(name) or abort(404, "There is no such source any more.")


def _origin(name: str) -> str:
    return url_for(".source", name=name) if request.form.get("stay") else url_for(".page")


def _overview(proposal: adding.Proposal | None, typed: _Typed) -> str:
    opened = home()
    return _render(
        "sources.html",
        statuses=source_statuses(opened),
        proposal=proposal,
        typed=typed,
        typed_kinds=sorted(((one, look(one).label) for one in adding.typed_kinds()), key=_by_label),
        unindexed=opened.store.get(Counter.UNINDEXED),
        troubles=opened.store.troubles(),
        max_bytes=uploads.MAX_BYTES,
    )


def _by_label(choice: tuple[str, str]) -> str:
    return choice[1].lower()


def _is_busy(name: str) -> bool:
    state = home().store.source(name).state()
    is_first = not (state.synced or state.error)
    return is_first or bool(state.remaining) or errand(home(), Job.SYNC, name).known.is_coming


def _render(template: str, **values: Any) -> str:
    opened = home()
    return render_template(
        template,
        settings_of=opened.config.sources,
        me=opened.config.me,
        kinds=kinds(),
        look=look,
        discreet=discreet,
        place_of=partial(place_of, opened.paths),
        uses=uses,
        is_paid=is_paid,
        is_remote=lambda settings: kinds()[settings.kind].load().is_remote,
        busy={name for name in opened.config.sources if _is_busy(name)},
        **values,
    )
