"""What a title or a subject says of its document's place among the others."""

import re

from penchant_profiles.document import digest
from penchant_profiles.text.analyser import bare_subject

_SUMS_UP = re.compile(
    r"\b(?:overview|findings of|survey|tutorial|handbook|state of the art|meta-analysis"
    r"|(?:a|systematic|literature|critical|scoping) review\b(?! corpus| data))\b"
)
_SETS_TASK = re.compile(r"\b(?:shared task|evaluation campaign|task \d+:)")
_TAKES_PART = re.compile(r" (?:at|in|for) .{0,60}task|@|system|submission|participat")
_REPLY = re.compile(r"\b(?:re|aw|antw|sv)\s?:", re.I)
_LONGEST = 400


def is_overview(title: str) -> bool:
    """Surveys, tutorials and the reports of shared tasks come from those who oversee a field."""
    title = title[:_LONGEST].lower()
    return bool(_SUMS_UP.search(title) or (_SETS_TASK.search(title) and not _TAKES_PART.search(title)))


def is_reply(subject: str) -> bool:
    return _REPLY.search(subject.removesuffix(bare_subject(subject))) is not None


def thread_of(subject: str) -> int:
    """By subject, since much mail lacks references and a weekly notice says the same each week.
    0 if there is none."""
    bare = bare_subject(subject).strip().lower()
    return int(digest(bare)[:15], 16) if bare else 0
