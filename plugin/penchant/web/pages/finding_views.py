"""A section of the report, as the Experiments page shows it."""

import re
from dataclasses import replace

from markupsafe import Markup

from penchant.experiments import charts
from penchant.experiments.evidence import Purpose
from penchant.experiments.findings import FUTURE_CAVEAT, FUTURE_NOTE, Section


def headline(section: Section) -> Markup:
    """The verdict, with the names of sources set apart from its words."""
    names = "|".join(map(re.escape, section.sources))
    parts = re.split(
        rf"(?<!\S)({names})(?=[*,. ](?!\w)| )", section.verdict.replace(FUTURE_CAVEAT, "")
    )
    return Markup().join(
        Markup("<em>%s</em>") % part if at % 2 else part for at, part in enumerate(parts)
    )


def footnote(section: Section) -> str:
    return FUTURE_NOTE if FUTURE_CAVEAT in section.verdict else ""


def sources_alone(section: Section) -> Section:
    arms = [one for one in section.arms if one.info.purpose is Purpose.SOURCE]
    return replace(section, arms=arms if len(arms) > 1 else [], curves={})


def drawn(section: Section) -> list[tuple[Markup, Markup]]:
    """Each chart for a wide and for a narrow window. They escape their own text."""
    wide, narrow = (charts.charts_of(section, width) for width in (charts.WIDE, charts.NARROW))
    return [(Markup(one), Markup(other)) for one, other in zip(wide, narrow, strict=True)]
