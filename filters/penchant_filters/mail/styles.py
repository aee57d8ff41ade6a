"""The ways in which mail can be marked."""

import re

from msgspec import Struct

from penchant_profiles.errors import PenchantError

_STYLE = re.compile(
    r"(flag)()|(keyword):([$\w.-]{1,50})|(label):([^\\\x00-\x1f][^\x00-\x1f]{0,99})"
)


class MarkStyle(Struct, frozen=True):
    kind: str
    name: str = ""

    @classmethod
    def parse(cls, text: str) -> MarkStyle:
        parsed = _STYLE.fullmatch(text)
        if not parsed or not (parsed[4] or "").isascii():
            raise PenchantError(
                f"{text!r} is no mark: use flag, label:NAME, or keyword:NAME (ASCII, no spaces)"
            )
        return cls(*(part for part in parsed.groups() if part is not None))

    @property
    def flags(self) -> list[str]:
        """The IMAP flags that make up the mark. A label is not one."""
        return {"flag": ["\\Flagged"], "keyword": [self.name]}.get(self.kind, [])

    @property
    def sign(self) -> str:
        """What stands among a message's flags while it has the mark."""
        return (self.flags or [f"label {self.name}"])[0].lower()

    @property
    def criteria(self) -> tuple[str, ...]:
        """A search for the mark."""
        searches = {"keyword": ("KEYWORD", self.name), "label": ("X-GM-LABELS", self.name)}
        return searches.get(self.kind, ("FLAGGED",))
