"""Cox and Verberne's Tables 4 to 8, for one person or for many."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import combinations, product
from statistics import fmean, variance
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct
from msgspec.structs import replace
lazy from scipy.special import stdtr

from penchant.experiments.evidence import Table
from penchant.experiments.inference import holm
from penchant.store.survey import TermList
from penchant_profiles.model.answers import MAX_SPECIFICITY, Answer, Side

_Count = Annotated[int, Meta(ge=0)]
_Share = Annotated[float, Meta(ge=0, le=1)]
_OVERLAP = "The share of their top terms that two models have in common."
_ROUNDING = 1e-12  # a variance below this is none


class ListFigures(Struct, frozen=True):
    """A figure is taken over the answered terms, and is None while those are under half."""

    source: str
    kind: str
    has_network: bool
    terms: _Count
    answered: _Count
    average_precision: _Share | None
    specificity: Annotated[float, Meta(ge=0, le=MAX_SPECIFICITY)] | None
    professional: _Share | None
    overlaps: tuple[_Share, ...]
    """With each of the person's lists, in their order."""


class SurveyFigures(Struct, frozen=True):
    method: str
    terms: _Count
    answered: _Count
    is_invented: bool
    lists: tuple[ListFigures, ...]

    def __post_init__(self) -> None:
        if any(len(one.overlaps) != len(self.lists) for one in self.lists):
            raise ValueError("each list needs one overlap for every list")

    @property
    def is_complete(self) -> bool:
        return self.answered == self.terms


class _Model(NamedTuple):
    source: str
    has_network: bool = False

    def __str__(self) -> str:
        return self.source + "/network" * self.has_network


class _Test(NamedTuple):
    first: str
    second: str
    kind: str
    size: int
    difference: float
    t: float | None = None
    p: float | None = None


type _Person = dict[_Model, list[ListFigures]]
type _Measure = Callable[[ListFigures], float | None]

_MEASURES: dict[str, tuple[_Measure, str]] = {
    "average precision": (
        lambda one: one.average_precision,
        "1 if a model's relevant terms all come before its other ones.",
    ),
    "specificity": (lambda one: one.specificity, "From 1 to 5, and 0 for an irrelevant term."),
    "professional share": (
        lambda one: one.professional,
        "The share of the relevant terms that are professional, or both.",
    ),
}


def overlap(first: Collection[str], second: Collection[str]) -> float:
    """Equation 4."""
    return 2 * len(set(first) & set(second)) / (len(first) + len(second))


def average_precision(is_relevant: Sequence[bool]) -> float:
    """Equation 3, and 0 for a list with no relevant term."""
    places = [place for place, is_hit in enumerate(is_relevant, 1) if is_hit]
    return _mean([hits / place for hits, place in enumerate(places, 1)]) or 0.0


def measured(
    method: str, lists: Sequence[TermList], answers: Mapping[str, Answer], *, is_invented: bool
) -> SurveyFigures:
    def of_list(one: TermList) -> ListFigures:
        given = [answers[term] for term in one.terms if term in answers]
        used = given if 2 * len(given) >= len(one.terms) else []
        return ListFigures(
            one.source,
            one.kind,
            one.has_network,
            len(one.terms),
            len(given),
            average_precision([answer.is_relevant for answer in used]) if used else None,
            _mean([answer.specificity for answer in used]),
            _mean([answer.is_on(Side.PROFESSIONAL) for answer in used if answer.is_relevant]),
            tuple(overlap(one.terms, other.terms) for other in lists),
        )

    terms = {term for one in lists for term in one.terms}
    answered = len(terms.intersection(answers))
    return SurveyFigures(method, len(terms), answered, is_invented, tuple(map(of_list, lists)))


def anonymous(figures: SurveyFigures) -> SurveyFigures:
    """Kinds in place of names. A second source of a kind is numbered, as in "folder 2"."""
    seen: Counter[str] = Counter()
    names = {}
    for source, kind in {one.source: one.kind for one in figures.lists}.items():
        seen[kind] += 1
        names[source] = f"{kind} {seen[kind]}" if seen[kind] > 1 else kind
    return replace(figures, lists=tuple(replace(x, source=names[x.source]) for x in figures.lists))


def tables(figures: Sequence[SurveyFigures]) -> list[Table]:
    """One person's by source, or many people's by kind. Methods are never pooled."""
    found = []
    for method in sorted({one.method for one in figures}):
        alike = [one for one in figures if one.method == method]
        heading = "Survey" + " of the paper's unigrams" * (method == "paper")
        heading += " (invented answers)" * any(one.is_invented for one in alike)
        for table in _tables(alike) if len(figures) > 1 else _own_tables(*alike):
            note = " ".join([table.note, *_caveats(alike)])
            found.append(Table(f"{heading}: {table.title}", table.columns, table.rows, note))
    return [table for table in found if table.rows]


def _own_tables(figures: SurveyFigures) -> Iterator[Table]:
    """One person has no variances, and so no tests."""
    names = [str(_Model(one.source, one.has_network)) for one in figures.lists]
    named = list(zip(names, figures.lists, strict=True))
    yield Table(
        "your judgment",
        ("model", *_MEASURES),
        [(name, *(measure(one) for measure, _ in _MEASURES.values())) for name, one in named],
        " ".join(f"{name.capitalize()}: {note}" for name, (_, note) in _MEASURES.items()),
    )
    rows: list[tuple[str | float, ...]] = [(name, *one.overlaps) for name, one in named]
    yield Table("overlap", ("model", *names), list(rows) if len(rows) > 1 else [], _OVERLAP)


def _tables(figures: Sequence[SurveyFigures]) -> Iterator[Table]:
    people: list[_Person] = [defaultdict(list) for _ in figures]
    for person, theirs in zip(people, figures, strict=True):
        for one in theirs.lists:
            person[_Model(one.kind, one.has_network)].append(one)
    models = sorted({model for person in people for model in person})
    spread = ("people", "mean", "variance")
    yield Table(
        "overlap",
        ("model", "other", *spread),
        [
            (str(first), str(second), *_spread(values))
            for first, second in combinations(models, 2)
            if (values := _overlaps(figures, people, first, second))
        ],
        _OVERLAP,
    )
    tests = []
    for name, (measure, note) in _MEASURES.items():
        samples = {
            model: _means([list(map(measure, person.get(model, ()))) for person in people])
            for model in models
        }
        rows = [(str(model), *_spread(values)) for model, values in samples.items()]
        yield Table(name, ("model", *spread), list(rows), note)
        tests += [(name, one) for one in (*_paired(people, measure), *_independent(samples))]
    corrected = iter(holm([test.p for _, test in tests if test.p is not None]))
    yield Table(
        "t-tests",
        ("figure", "model", "against", "test", "n", "difference", "t", "p", "corrected p"),
        [(name, *test, next(corrected)) for name, test in tests if test.p is not None],
        "A test takes two or more people whose figures vary. Holm's correction covers the table.",
    )


def _overlaps(
    figures: Sequence[SurveyFigures], people: Sequence[_Person], first: _Model, second: _Model
) -> list[float]:
    return _means(
        [
            [
                one.overlaps[theirs.lists.index(other)]
                for one, other in product(person.get(first, ()), person.get(second, ()))
                if first.source != second.source or one.source == other.source
            ]
            for theirs, person in zip(figures, people, strict=True)
        ]
    )


def _paired(people: Sequence[_Person], measure: _Measure) -> Iterator[_Test]:
    """With the network against without: for each source, and for all of them together."""

    def gains(person: _Person, sources: Collection[str]) -> list[float | None]:
        lists = [one for model in person if model.source in sources for one in person[model]]
        values = {(one.source, one.has_network): measure(one) for one in lists}
        return [
            value - alone
            for (source, has_network), value in values.items()
            if has_network and value is not None
            if (alone := values.get((source, False))) is not None
        ]

    sources = sorted({model.source for person in people for model in person if model.has_network})
    groups = {source: [source] for source in sources}
    if len(sources) > 1:
        groups["all sources"] = sources
    for name, members in groups.items():
        if differences := _means([gains(person, members) for person in people]):
            test = _Test(
                str(_Model(name, True)), name, "paired", len(differences), fmean(differences)
            )
            yield _tested(test, [differences])


def _independent(samples: Mapping[_Model, list[float]]) -> Iterator[_Test]:
    alone = {str(model): one for model, one in samples.items() if one and not model.has_network}
    for first, second in combinations(alone, 2):
        one, other = alone[first], alone[second]
        test = _Test(first, second, "independent", len(one + other), fmean(one) - fmean(other))
        yield _tested(test, [one, other])


def _tested(test: _Test, samples: Sequence[list[float]]) -> _Test:
    """One sample's mean against 0, or two samples' by Welch. Either way, from their moments."""
    if min(map(len, samples)) < 2 or max(map(variance, samples)) < _ROUNDING:
        return test
    errors = [(variance(one) / len(one), len(one)) for one in samples]
    total = sum(error for error, _ in errors)
    freedom = total**2 / sum(error**2 / (size - 1) for error, size in errors)
    t = test.difference / total**0.5
    return test._replace(t=t, p=float(2 * stdtr(freedom, -abs(t))))


def _caveats(figures: Sequence[SurveyFigures]) -> Iterator[str]:
    if invented := sum(one.is_invented for one in figures):
        whose = f" of {invented} of the {len(figures)} people" * (len(figures) > 1)
        yield f"The answers{whose} are invented."
    if not all(one.is_complete for one in figures):
        answered, terms = sum(one.answered for one in figures), sum(one.terms for one in figures)
        yield f"Incomplete: {answered:,} of {terms:,} terms are answered, and only those count."


def _means(by_person: Sequence[Sequence[float | None]]) -> list[float]:
    """One value for each person who has any, so that no one counts twice."""
    known = ([value for value in values if value is not None] for values in by_person)
    return [fmean(values) for values in known if values]


def _spread(values: Sequence[float]) -> tuple[int, float | None, float | None]:
    return len(values), _mean(values), variance(values) if len(values) > 1 else None


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None
