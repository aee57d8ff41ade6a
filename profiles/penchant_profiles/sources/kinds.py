"""The kinds of source: Penchant's own, and those that other packages name by an entry point."""

from collections.abc import Callable
from functools import cache
lazy from importlib.metadata import entry_points

from penchant_profiles.errors import PenchantError, describe
from penchant_profiles.sources.base import Source, SourceSettings, Use
from penchant_profiles.sources.built_in import BUILT_IN
from penchant_profiles.sources.kind import SourceKind

ENTRY_POINT_GROUP = "penchant.sources"


class _Broken(SourceKind):
    """A package that cannot be imported fails its own sources, and no others."""

    def load(self) -> type[Source]:
        raise PenchantError(self.takes)


class _Kinds(dict[str, SourceKind]):
    def __missing__(self, name: str) -> SourceKind:
        return _Broken("", f"there is no kind {name!r}; was its package uninstalled?")


@cache
def kinds() -> dict[str, SourceKind]:
    """All of them, which takes a look at every installed package."""
    points = entry_points(group=ENTRY_POINT_GROUP)
    others = {point.name: _loaded(point.value, point.load) for point in points}
    return _Kinds(sorted((others | BUILT_IN).items()))


def is_kind(name: str) -> bool:
    return name in BUILT_IN or name in kinds()


def kind_named(name: str) -> SourceKind:
    return BUILT_IN.get(name) or kinds()[name]


def open_source(settings: SourceSettings) -> Source:
    return kind_named(settings.kind).load()(settings)


def uses(settings: SourceSettings) -> tuple[Use, ...]:
    return kind_named(settings.kind).use if settings.use is None else settings.use


def is_paid(settings: SourceSettings) -> bool:
    return kind_named(settings.kind).refresh_minutes is None


def refresh_seconds(settings: SourceSettings) -> float | None:
    minutes = settings.refresh_minutes or kind_named(settings.kind).refresh_minutes
    return 60 * minutes if minutes else None


def _loaded(place: str, load: Callable[[], object]) -> SourceKind:
    try:
        if isinstance(kind := load(), SourceKind):
            return kind
        cause = "it is not a SourceKind"
    except Exception as error:
        cause = describe(error)
    return _Broken("", f"{place} cannot be loaded: {cause}")
