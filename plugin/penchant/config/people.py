"""The settings that say who is who, and what is known of venues."""

from msgspec import Struct, field


class PeopleSettings(Struct, frozen=True):
    """A person is given by a name, an address, an ORCID iD or a database's id."""

    same: tuple[tuple[str, ...], ...] = ()
    apart: tuple[str, ...] = ()
    groups: dict[str, tuple[str, ...]] = field(default_factory=dict)
    venues: str | None = None
    """The path of a table with calls for papers and impact figures."""
