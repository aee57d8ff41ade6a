"""The user's always and never rules."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from penchant_filters.mail.signals import Envelope


def matching_rule(rules: Iterable[str], mail: Envelope) -> str | None:
    """A rule is a sender's address or domain, with * for anything, or begins with `list:` or
    `subject:`. An address rule never looks at the display name, which anyone can choose."""
    for rule in rules:
        if _matches(rule.strip().lower(), mail):
            return rule
    return None


def _matches(rule: str, mail: Envelope) -> bool:
    kind, _, text = (part.strip() for part in rule.partition(":"))
    if kind == "subject":
        return bool(text) and text in mail.subject
    if kind == "list":
        return bool(text) and text in mail.mailing_list.lower()
    if "@" in rule.lstrip("@"):
        return fnmatchcase(mail.sender, rule)
    domain = mail.sender.rpartition("@")[2]
    return fnmatchcase(domain, rule.lstrip("@")) or domain.endswith(f".{rule.lstrip('@')}")
