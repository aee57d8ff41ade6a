"""Which bylines are one person. In doubt they stay two: a wrong merge credits a stranger."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence

from msgspec import Struct

from penchant_filters.experts.names import Name, read_name, without_relay
from penchant_filters.experts.robots import is_robot
from penchant_profiles.text.words import fold, normalise

_ISSUERS = re.compile(r"(?P<openalex>A\d+$)|(?P<dblp>.*/)|(?P<semantic>\d+$)|(?P<aminer>)")
_STRANGERS = 3  # unrelated names at one address: it is a service's, not a person's


class Byline(Struct, frozen=True, array_like=True, gc=False):
    """One way in which documents name an author."""

    name: str
    address: str = ""
    orcid: str = ""
    id: str = ""
    affiliation: str = ""

    @property
    def handles(self) -> list[str]:
        """What the user may call it by."""
        return list(filter(None, [self.name, self.address, self.orcid, self.id]))


def byline_of(name: str, address: str, orcid: str = "", id: str = "", place: str = "") -> Byline:
    bare = without_relay(name)
    return Byline(name, address, orcid, id, place) if bare == name else Byline(bare)


def plain(handle: str) -> str:
    return " ".join(fold(normalise(handle)).split()).removeprefix("https://orcid.org/")


def identify(
    bylines: Sequence[Byline], same: Iterable[Iterable[str]] = (), apart: Collection[str] = ()
) -> list[int]:
    """For each byline, the place of the first that is the same person's."""
    people, names = _Partition(bylines), [read_name(one.name) for one in bylines]
    same = [list(map(plain, handles)) for handles in same]
    called = _by_handle(bylines) if same or apart else {}
    sides: list[tuple[str, ...]] = [()] * len(bylines)
    for handle in map(plain, apart):
        for place in called.get(handle, ()):
            sides[place] += (handle,)
    shared = _shared_addresses(bylines, names)
    shared |= {one.address for one in bylines if is_robot(one.name, one.address)}
    addresses = ["" if one.address in shared else one.address for one in bylines]
    for marks in ([one.orcid for one in bylines], [one.id for one in bylines], addresses):
        for group in _groups((side, one) if one else None for side, one in zip(sides, marks)):  # noqa: B905
            people.join_if_agreed(group)
    for group in _groups(
        (side, name, "" if name.is_full else address) if name.family else None
        for side, name, address in zip(sides, names, addresses, strict=True)
    ):
        people.join_if_agreed(group)
    _join_abbreviations(people, names, addresses, sides)
    for handles in same:
        people.join([place for handle in handles for place in called.get(handle, ())])
    return list(map(people.root, range(len(bylines))))


class _Partition:
    def __init__(self, bylines: Sequence[Byline]) -> None:
        self._parents = list(range(len(bylines)))
        self._ids = {place: _ids(one) for place, one in enumerate(bylines) if one.orcid or one.id}

    def root(self, place: int) -> int:
        parents = self._parents
        while parents[place] != place:
            parents[place] = parents[parents[place]]
            place = parents[place]
        return place

    def join(self, places: Iterable[int]) -> None:
        roots = sorted(set(map(self.root, places)))
        for other in roots[1:]:
            self._parents[other] = roots[0]
            if other in self._ids:
                self._ids[roots[0]] = self._ids.get(roots[0], {}) | self._ids.pop(other)

    def join_if_agreed(self, places: Iterable[int]) -> None:
        """Where two have different ids, only those without any are joined."""
        roots = set(map(self.root, places))
        ids = {pair for root in roots for pair in self._ids.get(root, {}).items()}
        orcids = {self._ids.get(root, {}).get("orcid") for root in roots}
        # A database may have split a person whom their ORCID iD shows to be one.
        is_agreed = len(dict(ids)) == len(ids) or (len(orcids) == 1 and None not in orcids)
        self.join(root for root in roots if is_agreed or root not in self._ids)


def _join_abbreviations(
    people: _Partition, names: list[Name], addresses: list[str], sides: list[tuple[str, ...]]
) -> None:
    bearers = defaultdict(list)
    for place, name in enumerate(names):
        if name.given and not sides[place]:
            bearers[name].append(place)
    beginning = defaultdict(list)
    for name in bearers:
        for start in {name.given[0], name.given[0][0]}:
            beginning[start, name.family].append(name)
    # The fullest first, so that "A. Lee" finds "Ann Lee" and "Ann B. Lee" joined already.
    for name in sorted(bearers, key=lambda name: -len(" ".join(name.given))):
        fuller = filter(name.abbreviates, beginning[name.given[0], name.family])
        places = [place for other in fuller for place in bearers[other]]
        if len(set(map(people.root, places))) == 1:
            fitting = [place for place in bearers[name] if name.is_full or not addresses[place]]
            people.join_if_agreed([places[0], *fitting])


def _shared_addresses(bylines: Sequence[Byline], names: Sequence[Name]) -> set[str]:
    used: defaultdict[str, list[set[str]]] = defaultdict(list)
    for byline, name in zip(bylines, names, strict=True):
        if byline.address and byline.name and "@" not in byline.name:
            words, earlier = {*name.given, name.family}, used[byline.address]
            if len(earlier) < _STRANGERS and all(map(words.isdisjoint, earlier)):
                earlier.append(words)
    return {address for address, unrelated in used.items() if len(unrelated) == _STRANGERS}


def _ids(byline: Byline) -> dict[str, str]:
    """By who gave them out. Ids of two databases say nothing about each other."""
    issuer = _ISSUERS.match(byline.id)
    assert issuer
    ids = {"orcid": byline.orcid, str(issuer.lastgroup): byline.id}
    return {name: value for name, value in ids.items() if value}


def _by_handle(bylines: Sequence[Byline]) -> Mapping[str, list[int]]:
    called = defaultdict(list)
    for place, byline in enumerate(bylines):
        for handle in byline.handles:
            called[plain(handle)].append(place)
    return called


def _groups(labels: Iterable[Hashable]) -> list[list[int]]:
    """The places that share a label other than None."""
    groups = defaultdict(list)
    for place, label in enumerate(labels):
        if label is not None:
            groups[label].append(place)
    return [group for group in groups.values() if len(group) > 1]
