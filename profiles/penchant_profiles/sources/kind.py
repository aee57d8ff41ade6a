"""What is known of a kind of source without importing its code."""

from dataclasses import dataclass
from pkgutil import resolve_name

from penchant_profiles.errors import PenchantError, describe
from penchant_profiles.sources.base import Source, Use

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
