"""Personal names, as bibliographies and mail headers spell them."""

import re
from typing import NamedTuple

from penchant_profiles.text.words import fold, normalise

_RELAY = re.compile(r"\s\(?via\s.*", re.I)
_REMARK = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|\s[|-]\s.*")
_TITLES = frozenset(["dr", "prof", "professor", "mr", "mrs", "ms", "phd"])
_SUFFIXES = frozenset(["jr", "sr", "ii", "iii"])
_TRAILING_INITIALS = re.compile(r"(.*[a-z]\S*) ([A-Z]{1,3})")  # "Lee AB", as in PubMed
_LONGEST = 200


class Name(NamedTuple):
    given: tuple[str, ...]
    family: str

    @property
    def is_full(self) -> bool:
        """Whether two people who bear it are more likely one than two."""
        return any(len(part) > 1 for part in self.given)

    def abbreviates(self, other: Name) -> bool:
        """As "A. Lee" and "Ann Lee" do "Ann B. Lee". "Wei Li" is not short for "Wei Ming Li"."""
        pairs = zip(self.given, other.given, strict=False)
        left_out = other.given[len(self.given) :]
        return (
            self != other
            and self.family == other.family
            and 0 < len(self.given) <= len(other.given)
            and all(mine in (theirs, theirs[0]) for mine, theirs in pairs)
            and not (self.is_full and any(len(part) > 1 for part in left_out))
        )


def without_relay(name: str) -> str:
    """A list that rewrites From calls its members "Ann Lee via Ice"."""
    return _RELAY.sub("", name).strip("'\"") if "via " in name.lower() else name


def read_name(text: str) -> Name:
    """A name without a space, such as the slug `yang-liu-ict`, is not taken apart."""
    if " " not in text and "," not in text:
        return Name((), fold(normalise(text)))
    text = (_REMARK.sub(" ", text := text[:_LONGEST]).strip() or text).strip("'\"")
    if "," not in text and (found := _TRAILING_INITIALS.fullmatch(text)):
        is_suffix = found[2].lower() in _SUFFIXES
        text = text if is_suffix else f"{found[1]}, {' '.join(found[2])}"
    first, *others = fold(normalise(text)).replace("’", "'").split(",")
    words = re.findall(r"[^\s.]+", " ".join([*others, first]))
    suffixes = [word for word in words if word in _SUFFIXES]
    *given, family = [one for one in words if one not in _TITLES and one not in suffixes] or [text]
    parts = (part for word in given for part in word.split("-") if part)
    return Name(tuple(parts), " ".join([family, *suffixes]))
