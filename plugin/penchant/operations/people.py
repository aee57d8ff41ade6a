"""Who is who in the collection."""

from penchant.home import Home
from penchant.operations.collection import Census, census
from penchant_filters.experts.directory import Directory

__all__ = ["Directory", "directory"]


def directory(home: Home, counted: Census | None = None) -> Directory:
    counted = counted or census(home)
    return Directory(counted.catalogue, counted.identities, home.config.people.groups)
