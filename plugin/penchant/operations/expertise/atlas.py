"""What browsing the collection needs and no request could wait for. It is drawn after mining.

It holds no word or name. A person is in it as their signatures, each a document's key and a
position among its authors, so it stays usable while documents come and go.
"""

import time
from collections.abc import Iterator

from msgspec import Struct

from penchant.caches.records import read_record, write_record
from penchant.caches.topics import read_topics
from penchant.config.settings import Config
from penchant.home import Home
from penchant.operations.expertise.collection import census
from penchant.operations.expertise.mining import Method, settings_stamp
from penchant.operations.expertise.people import directory
from penchant_filters.experts.directory import Directory
from penchant_filters.experts.library import best
from penchant_filters.experts.voting import heard
from penchant_profiles.document import digest
from penchant_profiles.text.terms import Floats, Indices
lazy from penchant_filters.experts.rank_sums import rank_sums

_NAME = "atlas.bin"


class Atlas(Struct, frozen=True):
    settings: str
    mined: float
    """When."""
    keys: Indices
    ranked: Indices
    """The documents that were mined, and those that have topics by the sum of their ranks."""
    signed: Indices
    positions: Indices
    signers: Indices
    """For each signature: the key, the position, and the person by the atlas's own numbers."""
    person_sums: Floats
    members: dict[str, int]
    """The person that each member of the config's groups is, by its digest; -1 if none or many."""


def read_atlas(home: Home) -> Atlas | None:
    return read_record(home.cache / _NAME, Atlas)


def is_drawn(home: Home) -> bool:
    """For the settings as they are now."""
    return (found := read_atlas(home)) is not None and found.settings == settings_stamp(home)


def draw_atlas(home: Home, mined_keys: Indices | None = None) -> None:
    """Without keys, of the topics that were mined before."""
    if (topics := read_topics(home.cache, Method.DEFAULT)) is None:
        return
    counted, mined = census(home), time.time()
    catalogue, people = counted.catalogue, directory(home, counted)
    if mined_keys is None:
        old = read_atlas(home)
        mined_keys, mined = (old.keys, old.mined) if old else (catalogue.keys, mined)
    is_heard = heard(catalogue, people, home.config.me)
    document_sums, person_sums = rank_sums(topics, catalogue, people, is_heard)
    atlas = Atlas(
        settings_stamp(home),
        mined,
        mined_keys,
        catalogue.keys[::-1][
            best(document_sums[::-1], len(document_sums))
        ],  # of equals, the newest
        *catalogue.signatures(),
        people.owners[catalogue.byline_places],
        person_sums,
        dict(_members(home.config, people)),
    )
    with home.staging() as staging:
        write_record(home.cache / _NAME, atlas, staging)


def _members(config: Config, people: Directory) -> Iterator[tuple[str, int]]:
    for name in {name for names in config.people.groups.values() for name in names}:
        found = people.fitting(name)
        yield digest(name), found[0] if len(found) == 1 else -1
