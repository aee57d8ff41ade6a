"""What a report is made of, whichever way it is then shown."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from penchant.experiments.evidence import ArmInfo, Cell, Estimate, Purpose, Table
from penchant.experiments.inference import Difference

FUTURE_MARK = "*"
FUTURE_CAVEAT = f" ({FUTURE_MARK} may know the future)"
FUTURE_NOTE = f"{FUTURE_MARK} has text with no date, so it may know the future and look too good."


class Answer(NamedTuple):
    question: str
    text: str
    tests: Sequence[Difference] = ()


@dataclass(frozen=True, slots=True)
class ArmResult:
    name: str
    info: ArmInfo
    figures: dict[str, Estimate]
    """By metric. The first is the one that arms are ranked and tested by."""

    @property
    def label(self) -> str:
        return marked(self.name, self.info)

    @property
    def lead(self) -> Estimate:
        return next(iter(self.figures.values()))


class Recommendation(NamedTuple):
    weights: dict[str, float]
    obstacle: str
    """Why they are not to be applied, if there is a reason."""


class Need(NamedTuple):
    """How much more evidence a verdict takes."""

    more: int
    units: tuple[str, str]
    is_least: bool = False
    """Nothing can be tested before then. Otherwise it is an estimate of what would decide."""

    def __str__(self) -> str:
        more = counted(self.more, *(f"more {unit}" for unit in self.units))
        return f"{'at least' if self.is_least else 'about'} {more}"

    @property
    def verdict(self) -> str:
        return f"Too little data: {self} needed."


@dataclass(frozen=True, slots=True)
class Section:
    """What one kind of evidence shows."""

    evidence: str
    title: str
    verdict: str = ""
    is_thin: bool = False
    """There is too little to test anything."""
    is_decided: bool = False
    need: Need | None = None
    winner: str | None = None
    source_tests: Sequence[Difference] = ()
    answers: Sequence[Answer] = ()
    notes: Sequence[str] = ()
    metrics: Mapping[str, str] = field(default_factory=dict)
    """The heading of each key of an arm's figures."""
    arms: Sequence[ArmResult] = ()
    """Best first."""
    sources: Mapping[str, ArmInfo] = field(default_factory=dict)
    """All that were tried, also those that could not be measured."""
    counts: Mapping[str, int] = field(default_factory=dict)
    curves: Mapping[str, Sequence[ArmResult]] = field(default_factory=dict)
    """By source, smallest first."""
    tables: Sequence[Table] = ()
    recommendation: Recommendation | None = None
    legend: str = ""

    def all_tables(self) -> list[Table]:
        rows: list[tuple[Cell, ...]] = [(arm.label, *arm.figures.values()) for arm in self.arms]
        arms = Table("Arms, best first", ("arm", *self.metrics.values()), rows, self.legend)
        return [arms, *self.tables] if rows else list(self.tables)

    def arm_records(self) -> Iterator[dict[str, Any]]:
        """A source that could not be measured comes last, with no figures."""
        blank = dict.fromkeys(key + end for key in self.metrics for end in ("", "_low", "_high"))
        figures = {arm.name: _flat(arm.figures.items()) for arm in self.arms}
        for name, info in ({arm.name: arm.info for arm in self.arms} | dict(self.sources)).items():
            yield {
                "arm": name,
                **figures.get(name, blank),
                "purpose": info.purpose,
                "kind": info.kind,
                "origin": info.origin,
                "may_know_future": info.may_know_future,
                "evidence": self.evidence,
                **self.counts,
            }

    def records(self) -> Iterator[dict[str, Any]]:
        """Every row of every table, with the name of its table."""
        for record in self.arm_records():
            yield {"evidence": self.evidence, "table": "Arms"} | record
        for table in self.tables:
            for row in table.rows:
                cells = _flat(zip(table.columns, row, strict=True))
                yield {"evidence": self.evidence, "table": table.title} | cells

    def sentences(self) -> list[str]:
        answers = [f"{answer.question} {answer.text}" for answer in self.answers]
        return [one for one in (self.verdict, *answers, *self.notes) if one]


def in_order(sections: Iterable[Section | None]) -> list[Section]:
    """A report opens with the first of its sections that has an answer, or comes closest."""
    return sorted(
        filter(None, sections), key=lambda one: (not one.is_decided, not one.verdict, one.is_thin)
    )


def marked(name: str, info: ArmInfo) -> str:
    return name + FUTURE_MARK * info.may_know_future


def having(arms: Mapping[str, ArmInfo], *purposes: Purpose) -> list[str]:
    return [name for name, info in arms.items() if info.purpose in purposes]


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"


def shown(cell: Cell) -> str:
    if isinstance(cell, Estimate):
        bounds = ", ".join(f"{one:z.3f}".replace("0.", ".") for one in cell[1:] if one is not None)
        return f"{cell.value:z.3f} [{bounds}]" if bounds else f"{cell.value:z.3f}"
    if isinstance(cell, float):
        return "<0.001" if 0 < cell < 0.001 else f"{cell:z.3f}"
    if isinstance(cell, int):
        return f"{cell:,}"
    return "-" if cell is None else cell


def number_columns(table: Table) -> list[int]:
    places = range(len(table.columns))
    return [at for at in places if not any(isinstance(row[at], str) for row in table.rows)]


def _flat(cells: Iterable[tuple[str, Cell]]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, cell in cells:
        if isinstance(cell, Estimate):
            flat |= {key: cell.value, f"{key}_low": cell.low, f"{key}_high": cell.high}
        else:
            flat[key] = cell
    return flat
