"""The documents that expertise is mined from."""

import time

from penchant.home import Home
from penchant.store.collection import cards, keys_in, listings
from penchant_filters.experts.catalogue import Catalogue
from penchant_profiles.model.copies import repeats


def collection_keys(home: Home) -> list[int]:
    """Of the sources used for `experts`: each paper once, and no bulk mail. Ascending."""
    return sorted(catalogue(home).keys.tolist())


def catalogue(home: Home) -> Catalogue:
    database = home.store.database
    keys = set(keys_in(database, home.config.feeding("experts")))
    keys -= {one.key for one in repeats(listings(database, keys))}
    return Catalogue.empty().plus(cards(database, keys, time.time()))
