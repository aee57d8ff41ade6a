"""Template filters."""

import re
from collections.abc import Callable
from typing import Any

from markupsafe import Markup

from penchant.operations.describing import ago, day_of, one_line, printable, reason_text
from penchant_filters.search.snippets import Highlighted


def finalised(value: Any) -> Any:
    """Applied to all that a template prints. A value that a form must send back as it is
    gets past by being escaped first, as in `value | e`."""
    return printable(value) if type(value) is str else value


def marked(highlighted: Highlighted) -> Markup:
    text, position, parts = printable(highlighted.text), 0, []
    for start, end in highlighted.spans:
        parts += [text[position:start], Markup("<mark>%s</mark>") % text[start:end]]
        position = end
    return Markup().join([*parts, text[position:]])


def sentence(message: str) -> Markup:
    """A message that was written for a terminal, with its `commands` set as code."""
    parts = re.split(r"`([^`]+)`", printable(message) + "." * message[-1:].isalnum())
    if re.match(r"[a-z]+ ", parts[0]):
        parts[0] = parts[0][0].upper() + parts[0][1:]
    return Markup().join(
        Markup("<code>%s</code>") % part if at % 2 else part for at, part in enumerate(parts)
    )


def counted(count: int, singular: str = "", plural: str = "") -> str:
    noun = singular if count == 1 or not singular else plural or f"{singular}s"
    return f"{count:,} {noun}".strip()


FILTERS: dict[str, Callable[..., Any]] = {
    one.__name__: one for one in (ago, counted, day_of, marked, one_line, reason_text, sentence)
}
