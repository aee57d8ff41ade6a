"""The PDF that LinkedIn makes of a profile. Its headings are translated, but its layout is not."""

import re
from collections.abc import Callable, Iterator
from enum import Enum
from itertools import groupby, pairwise

from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats.pdf_lines import Line, pdf_lines

MAX_PAGES = 100

_MAIN_LEFT, _MAIN_RIGHT = 210, 565
_PLACE_GAP = 18  # a place stands 15 points below its dates, and a description 21
_MAX_PLACE_WORDS = 6
_SIDEBAR_WRAP_GAP = 15  # a wrapped line stands 13 points lower, and the next item 17
_YEARS = re.compile(r"(?:· ?)?\([^()]{0,30}\b\d{4}[^()]{0,40}\)$")
# Nothing in the layout tells this list from the skills.
_LANGUAGES = re.compile(r"languages|talen|sprachen|langues|idiomas|lingue|språk|sprog|języki", re.I)


class _Style(Enum):
    """By font size."""

    NAME = 26
    HEADING = 15.75
    SIDEBAR_HEADING = 13
    LARGE = 12  # the headline, the summary, an employer or a school
    JOB = 11.5
    SMALL = 10.5
    FOOTER = 9


def profile_text(data: bytes) -> tuple[str, str]:
    """The name, and a line for each item of the profile: its title, a tab and its text."""
    lines = [
        line
        for line in pdf_lines(data, MAX_PAGES)
        if line.text and _style(line) is not _Style.FOOTER
    ]
    sidebar = _split([one for one in lines if one.left < _MAIN_LEFT], _Style.SIDEBAR_HEADING)
    top, *sections = _split([one for one in lines if one.left >= _MAIN_LEFT], _Style.HEADING)
    name = " ".join(line.text for line in top if _style(line) is _Style.NAME)
    if not name or _style(top[0]) is not _Style.NAME or len(sidebar) < 2:
        raise UnreadableError("is not laid out as a profile from LinkedIn's Save to PDF")
    headline = [line for line in top if _style(line) is not _Style.NAME][:-1]  # then the place
    items = [(_joined(headline), "")]
    for _, *section in sections:
        items += _items(section)
    for heading, *listed in sidebar[2:]:  # the first is the contact data
        if not _LANGUAGES.fullmatch(heading.text):
            items += [(one, "") for one in _unwrapped(listed, _is_close)]
    return name, "\n".join(f"{title}\t{text}" for title, text in items if title or text)


def _style(line: Line) -> _Style:
    return min(_Style, key=lambda style: abs(style.value - line.size))


def _split(lines: list[Line], style: _Style) -> list[list[Line]]:
    """What comes before any heading, and then each heading with what follows it."""
    parts: list[list[Line]] = [[]]
    for line in lines:
        last = parts[-1][-1] if parts[-1] else None
        if _style(line) is not style:
            parts[-1].append(line)
        elif not (last and _style(last) is style):  # or it is a heading's second line
            parts.append([line])
    return parts


def _items(section: list[Line]) -> Iterator[tuple[str, str]]:
    has_jobs = any(_style(line) is _Style.JOB for line in section)
    runs = [(style, list(run)) for style, run in groupby(section, _style)]
    title, text = "", list[str]()
    for (above, _), (style, run) in pairwise([(None, []), *runs]):
        if style is not _Style.SMALL and above is _Style.SMALL and (title or not has_jobs):
            yield title, _sentences(text)
            title, text = "", []
        if style is _Style.JOB:
            title = _joined(run)
        elif style is _Style.LARGE:
            text += _unwrapped(run, _is_full)
        elif not has_jobs:
            text.append(_YEARS.sub("", _joined(run)).strip())
        elif above is _Style.JOB:  # or it says how long someone was with an employer
            text += _unwrapped(_description(run), _is_full)
    yield title, _sentences(text)


def _description(job: list[Line]) -> list[Line]:
    """What follows the dates and the place, which a job may lack."""
    dates, *rest = job
    if not rest:
        return []
    if rest[0].page == dates.page:
        has_place = dates.y - rest[0].y < _PLACE_GAP
    else:
        has_place = len(rest[0].text.split()) <= _MAX_PLACE_WORDS and rest[0].text[-1] not in ".:"
    return rest[has_place:]


def _unwrapped(lines: list[Line], is_wrapped: Callable[[Line, Line], bool]) -> list[str]:
    texts = [line.text for line in lines[:1]]
    for above, line in pairwise(lines):
        if not is_wrapped(above, line):
            texts.append(line.text)
        else:
            texts[-1] += line.text if re.search(r"\w-$", above.text) else f" {line.text}"
    return texts


def _joined(lines: list[Line]) -> str:
    return "".join(_unwrapped(lines, lambda above, line: True))


def _sentences(texts: list[str]) -> str:
    """A full stop keeps lines that were typed apart from making a phrase."""
    return ". ".join(text.removesuffix(".") for text in texts if text)


def _is_full(above: Line, line: Line) -> bool:
    """Whether the line's first word would not have fitted above."""
    return above.right + 0.55 * line.size * (1 + len(line.text.split()[0])) > _MAIN_RIGHT


def _is_close(above: Line, line: Line) -> bool:
    return above.page == line.page and above.y - line.y < _SIDEBAR_WRAP_GAP
