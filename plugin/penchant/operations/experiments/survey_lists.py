"""Draws the lists that the survey asks about. They then stay as they are until drawn again."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from penchant.experiments.evidence import Purpose
from penchant.home import Home
from penchant.operations.experiments.surveying import term_readings
from penchant.operations.models.modelling import arms_for, estimate_usages, writings_of
from penchant.operations.models.profiling import overridden, paper_terms, top_terms
from penchant.store.survey import TermList
from penchant_profiles.errors import PenchantError
from penchant_profiles.model.usage import term_id
from penchant_profiles.sources.base import Role
from penchant_profiles.text.languages import FALLBACK
from penchant_profiles.text.words import stem

TOP = 20


def start(home: Home, method: str | None = None, *, restart: bool = False) -> None:
    """Does nothing to a survey that is under way, unless `restart`. `method` is default or paper;
    None is the one in use."""
    survey = home.store.survey
    if (current := survey.method()) and not restart:
        if method not in (None, current):
            raise PenchantError(
                f"the survey was begun with --method {current}; add --restart to draw new lists"
            )
        return
    method = method or current or "default"
    if not (lists := list(_drawn(home, method))):
        raise PenchantError(
            "no terms yet: add a source with your own writing and run `penchant sync`"
        )
    answered = survey.answers()
    if method != "paper":
        lists = _spelled_alike(lists, answered)
    survey.replace(method, lists, _still_used(home, answered) if answered else {})


def _drawn(home: Home, method: str) -> Iterator[TermList]:
    config, silent = home.config, set[str]()
    for name, arm in arms_for(config, writings_of(home, config)).items():
        if arm.purpose is Purpose.MIX or (source := arm.sources[0]) in silent:
            continue
        has_network = arm.has_network(config, source) and bool(
            home.store.documents.with_role(source, Role.NETWORK)
        )
        if method == "paper":
            best = paper_terms(home, overridden(config, None, has_network), source, TOP)
        else:
            best = top_terms(home, config, name, TOP)
        if terms := tuple(one.term for one in best):
            yield TermList(source, config.sources[source].kind, has_network, terms)
        else:
            silent.add(source)


def _spelled_alike(lists: list[TermList], answered: Collection[str]) -> list[TermList]:
    """One source's "glacier" and another's "glaciers" are one term, to ask about and to overlap."""

    def stems(term: str) -> tuple[str, ...]:
        return tuple(stem(word, FALLBACK) for word in term.split())

    terms = [*answered, *(term for one in lists for term in one.terms)]
    spelled = {stems(term): term for term in reversed(terms)}
    return [
        replace(one, terms=tuple(dict.fromkeys(spelled[stems(term)] for term in one.terms)))
        for one in lists
    ]


def _still_used(home: Home, terms: Collection[str]) -> dict[str, list[str]]:
    """By source, the terms that its model has, however far down."""
    usages = estimate_usages(home, home.config, writings_of(home, home.config))
    ids = {term: list(map(term_id, term_readings(term, usages.languages))) for term in terms}
    used = {
        name: set(usages.arms[name].ids.tolist())
        for name in usages.arms.keys() & home.config.sources
    }
    return {
        name: [one for one in terms if not has.isdisjoint(ids[one])] for name, has in used.items()
    }
