"""Who is who in the collection."""

import numpy as np

from penchant.home import Home
from penchant.operations.collection import catalogue
from penchant_filters.experts.directory import Directory
from penchant_filters.experts.identities import identify

__all__ = ["Directory", "directory"]


def directory(home: Home) -> Directory:
    found, settings = catalogue(home), home.config.people
    identities = identify(found.bylines, settings.same, settings.apart)
    return Directory(found, np.array(identities, np.int64), settings.groups)
