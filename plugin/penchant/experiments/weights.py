"""Source weights that follow the evidence, cautiously."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from penchant.experiments.evidence import Purpose, Table
from penchant.experiments.findings import Recommendation, Section, listed
from penchant.experiments.inference import Difference

_DOUBLING_GAIN = 0.1


def with_weights(section: Section, current: Mapping[str, float]) -> Section:
    """Adds a recommendation. A source that the user gave no weight keeps none."""
    sources = [arm for arm in section.arms if arm.info.purpose is Purpose.SOURCE]
    if len(sources) < 2:
        return section
    weights = {
        arm.name: _weight(arm.name, section.source_tests, len(sources))
        if current[arm.name]
        else 0.0
        for arm in sources
    }
    obstacle = ""
    if undated := [arm.name for arm in sources if arm.info.may_know_future]:
        obstacle = f"{listed(undated)} may know the future"
    elif not section.winner:
        obstacle = "no source is clearly better than another"
    table = Table(
        "Source weights",
        ("source", "now", "recommended"),
        [(arm.label, float(current[arm.name]), weights[arm.name]) for arm in sources],
        f"Not to be applied: {obstacle}." if obstacle else "--apply writes these to the config.",
    )
    recommendation = Recommendation(weights, obstacle)
    return replace(section, tables=[*section.tables, table], recommendation=recommendation)


def _weight(source: str, tests: Sequence[Difference], sources: int) -> float:
    """From 0.5 to 2, by how far the source is ahead of the average one."""
    lead = sum(_shrunk(test) for test in tests if test.first == source)
    lead -= sum(_shrunk(test) for test in tests if test.second == source)
    return round(math.pow(2, max(-1, min(lead / sources / _DOUBLING_GAIN, 1))), 2)


def _shrunk(test: Difference) -> float:
    """A gain within one standard error counts for nothing, and a sure one in full."""
    return test.gain - test.error**2 / test.gain if abs(test.gain) > test.error else 0.0
