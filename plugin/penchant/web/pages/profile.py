"""The Profile page: the user's terms, where they come from, and pins and bans."""

from typing import Annotated, Any, Literal

from flask import Blueprint, render_template
from msgspec import Meta, Struct
from werkzeug import Response

from penchant.config.settings import BLEND
from penchant.operations.configuring import write_terms
from penchant.operations.errands import Known, of_each_fit
from penchant.operations.models import witnessing
from penchant.operations.models.corrections import Corrections, is_refitting
from penchant.operations.models.history import History, trace
from penchant.operations.models.movers import standing
from penchant.operations.models.portrait import Portrait, as_it_stands, portray
from penchant.web.context import done, given, here, home
from penchant_profiles.document import digest
from penchant_profiles.errors import PenchantError

_Term = Annotated[str, Meta(max_length=300)]
_TERMS, _MOVERS, _WITNESSES = 25, 10, 5
_LATELY = 0.25  # of the documents, unless the user chooses a span
_NOTICES = {"pin": "Pinned “{}”", "ban": "Banned “{}”", "reset": "“{}” counts as any other term"}

blueprint = Blueprint("profile", __name__)


class _Asked(Struct, frozen=True):
    source: str = BLEND
    span: str = ""
    term: _Term = ""
    page: Annotated[int, Meta(ge=1, le=1000)] = 1


class _Correction(Struct, frozen=True):
    how: Literal["pin", "ban", "reset"]
    term: _Term = ""


@blueprint.get("/profile")
def page() -> str:
    asked, known = given(_Asked), _standing()
    if asked.source != BLEND:
        home().config.source(asked.source)
    features = known.value.features.get(asked.source, []) if known.value else []
    if features:
        of_each_fit(home(), trace)  # so that the evidence is ready when a term is chosen
    return _render(
        "profile_terms.html",
        known,
        asked=asked,
        features=features[_TERMS * (asked.page - 1) : _TERMS * asked.page],
        has_more=len(features) > _TERMS * asked.page,
    )


@blueprint.get("/profile/sources")
def sources() -> str:
    return _render("profile_sources.html", _standing())


@blueprint.get("/profile/time")
def over_time() -> str:
    asked, traced, span, change = given(_Asked), of_each_fit(home(), trace), "", None
    if (history := traced.value) and history.changes:
        span = asked.span if asked.span in history.changes else _telling_span(history)
        change = standing(home(), history.languages, history.changes[span], _MOVERS)
    return _render("profile_time.html", _standing(), traced, span=span, change=change)


@blueprint.get("/profile/term")
def term() -> str:
    opened, asked = home(), given(_Asked)
    known, traced = _standing(), of_each_fit(opened, trace)
    portrait, history = known.value, traced.value
    corrections = Corrections(opened, portrait.languages if portrait else ())
    is_banned, use, rates = corrections.is_banned(asked.term), None, None
    feature = portrait.named(asked.term) if portrait else None
    found = feature or (history.mover(asked.term) if history else None)
    if found and portrait and not is_banned:
        use = history.uses.get(found.id) if history else None
        rates = witnessing.rates_of(opened, found.id, portrait.shares)
    keys = witnessing.present(opened, use.keys.tolist()) if use else []
    shown = keys[_WITNESSES * (asked.page - 1) : _WITNESSES * asked.page]
    return _render(
        "profile_term.html",
        known,
        traced,
        asked=asked,
        pin=corrections.pin_of(asked.term),
        is_banned=is_banned,
        use=use if keys else None,
        rates=rates,
        witnesses=witnessing.witnesses(opened, asked.term, shown) if shown else [],
        kept=len(keys),
        has_more=len(keys) > _WITNESSES * asked.page,
        query=witnessing.as_phrase(asked.term),
    )


@blueprint.post("/profile")
@blueprint.post("/profile/time")
@blueprint.post("/profile/term")
def correct() -> Response:
    opened, asked = home(), given(_Correction)
    if not asked.term.strip():
        raise PenchantError("type a word or a phrase first")
    write_terms(opened, [asked.term], None if asked.how == "reset" else asked.how)
    return done(_NOTICES[asked.how].format(asked.term.strip()), here())


def _standing() -> Known[Portrait]:
    known = of_each_fit(home(), portray, patience=0.15)
    portrait = known.value or Portrait({}, {}, {}, [], set())
    return known._replace(value=as_it_stands(home(), portrait))


def _telling_span(history: History) -> str:
    def oddness(span: str) -> tuple[bool, float]:
        change = history.changes[span]
        lately = change.lately / (change.before + change.lately)
        return not (change.rose or change.fell), abs(lately - _LATELY)

    return min(history.changes, key=oddness)


def _render(
    template: str, known: Known[Portrait], traced: Known[History] | None = None, **values: Any
) -> str:
    opened, traced = home(), traced or Known()
    return render_template(
        template,
        config=opened.config,
        portrait=known.value,
        history=traced.value,
        is_behind=is_refitting(opened) or known.is_coming or traced.is_coming,
        failures=[
            *opened.store.troubles().values(),
            *filter(None, (known.failure, traced.failure)),
        ],
        pin_of=Corrections(opened).pin_of,
        id_of=lambda text: digest(text)[:10],
        **values,
    )
