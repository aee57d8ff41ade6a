"""The kinds of source, each named by an entry point. Its code is imported only when it is used."""

from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pkgutil import resolve_name

from penchant_profiles.errors import PenchantError, describe
from penchant_profiles.sources.base import Source, SourceSettings, Use

ENTRY_POINT_GROUP = "penchant.sources"
WEEKLY = 7 * 24 * 60
TOKEN = ("password_command", "password_env")
PARTICULAR_OPTIONS = (*TOKEN, "base_url", "ca_file", "include", "exclude", "author")


@dataclass(frozen=True, slots=True)
class SourceKind:
    implementation: str
    """The source's class, as `module:name`."""
    takes: str
    """What its target is, for `source add --help`."""
    use: tuple[Use, ...] = ("profile",)
    refresh_minutes: float | None = WEEKLY
    """None: only when the user asks, since each reading costs money."""
    is_online_profile: bool = True
    """Whether it is one of the `online` model's sources, or else of the `local` one's."""
    is_mail: bool = False
    is_last_resort: bool = False
    """It recognises any folder or address, so other kinds are asked first."""
    options: tuple[str, ...] = PARTICULAR_OPTIONS
    """Those that it heeds. `source add` refuses the others."""
    theme: str = "From other packages"

    def load(self) -> type[Source]:
        try:
            source: type[Source] = resolve_name(self.implementation)
        except Exception as error:
            cause = describe(error)
            raise PenchantError(f"{self.implementation} cannot be loaded: {cause}") from None
        return source


class _Broken(SourceKind):
    """A package that cannot be imported fails its own sources, and no others."""

    def load(self) -> type[Source]:
        raise PenchantError(self.takes)


class _Kinds(dict[str, SourceKind]):
    def __missing__(self, name: str) -> SourceKind:
        return _Broken("", f"there is no kind {name!r}; was its package uninstalled?")


@cache
def kinds() -> dict[str, SourceKind]:
    points = sorted(entry_points(group=ENTRY_POINT_GROUP), key=_is_built_in)
    return _Kinds(sorted({point.name: _kind(point) for point in points}.items()))


def open_source(settings: SourceSettings) -> Source:
    return kinds()[settings.kind].load()(settings)


def uses(settings: SourceSettings) -> tuple[Use, ...]:
    return kinds()[settings.kind].use if settings.use is None else settings.use


def is_paid(settings: SourceSettings) -> bool:
    return kinds()[settings.kind].refresh_minutes is None


def refresh_seconds(settings: SourceSettings) -> float | None:
    minutes = settings.refresh_minutes or kinds()[settings.kind].refresh_minutes
    return 60 * minutes if minutes else None


def _is_built_in(point: EntryPoint) -> bool:
    return point.module == f"{__package__}.built_in"


def _kind(point: EntryPoint) -> SourceKind:
    try:
        if isinstance(kind := point.load(), SourceKind):
            return kind
        cause = "it is not a SourceKind"
    except Exception as error:
        cause = describe(error)
    return _Broken("", f"{point.value} cannot be loaded: {cause}")
