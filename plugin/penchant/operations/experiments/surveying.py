"""The survey's questions and answers, and what follows from them: figures and better blends."""

import time
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import msgspec

from penchant.config.settings import BLEND, PERSONAL, WORK, nearest
from penchant.experiments.survey_figures import SurveyFigures, measured
from penchant.home import Home
from penchant.operations.jobs import Job, request
from penchant_profiles.document import digest
from penchant_profiles.errors import PenchantError
from penchant_profiles.model.answers import Answer, Side
from penchant_profiles.model.judgments import adjusted, side_blend
from penchant_profiles.model.usage import Usage, blend
from penchant_profiles.text.analyser import readings
from penchant_profiles.text.terms import MAX_PHRASE_WORDS
from penchant_profiles.text.words import GAP, fold

_SIDES = {WORK: Side.PROFESSIONAL, PERSONAL: Side.PERSONAL}


class Question(NamedTuple):
    term: str
    answer: Answer | None


def questions(home: Home) -> list[Question]:
    """Every term once, in alphabetical order, with nothing to tell where it came from."""
    answers = home.store.survey.answers()
    terms = sorted(home.store.survey.terms(), key=lambda term: (fold(term), term))
    return [Question(term, answers.get(term)) for term in terms]


def next_place(asked: Sequence[Question], place: int) -> int | None:
    """Where to go from a term, given the answers from before it was left. One who is changing an
    answer is going through them all; anyone else passes over what is answered."""
    later = range(place + 1, len(asked))
    return next((at for at in later if asked[place].answer or not asked[at].answer), None)


def answer(home: Home, answers: Mapping[str, Answer], *, is_invented: bool = False) -> None:
    """Saves at once. The model follows with `finish`."""
    terms = set(home.store.survey.terms())
    if unknown := sorted(answers.keys() - terms):
        raise PenchantError(f"{unknown[0]!r} is not in the survey{nearest(unknown[0], terms)}")
    home.store.survey.save(answers, is_invented=is_invented)


def finish(home: Home) -> None:
    request(home, Job.REFRESH)


def await_pause(home: Home, seconds: float) -> None:
    """Returns once no answer has changed for that long."""
    before = None
    while before != (before := answers_stamp(home)):
        time.sleep(seconds)


def figures(home: Home) -> SurveyFigures | None:
    """None until a term has been answered."""
    survey = home.store.survey
    if not (method := survey.method()) or not (answers := survey.answers()):
        return None
    return measured(method, survey.lists(), answers, is_invented=survey.is_invented())


def with_answers(
    home: Home, parts: Mapping[str, tuple[Usage, float]], languages: Collection[str]
) -> dict[str, Usage]:
    """The blend of these sources' usages and weights, and each side that has a relevant term."""
    weighted = list(parts.values())
    # Where two spellings are one term to the model, the kinder answer holds.
    answers = sorted(home.store.survey.answers().items(), key=lambda item: item[1].specificity)
    judgments = {words: one for term, one in answers for words in term_readings(term, languages)}
    if not judgments:
        return {BLEND: blend(weighted)}
    sides = {
        arm: side_blend(weighted, judgments, side)
        for arm, side in _SIDES.items()
        if any(one.is_on(side) for one in judgments.values())
    }
    blends = {arm: usage for arm, usage in sides.items() if len(usage.ids)}
    return {BLEND: adjusted(blend(weighted), judgments), **blends}


def answers_stamp(home: Home) -> str:
    return digest(msgspec.json.encode(home.store.survey.answers()))


def term_readings(term: str, languages: Collection[str]) -> set[tuple[int, ...]]:
    """Whole readings only: "die casting", read as German, is no verdict on "casting"."""
    length = len(term.replace("-", " ").split())
    found = readings(term, languages) if length <= MAX_PHRASE_WORDS else ()
    return {words for words in found if len(words) == length and GAP not in words}
