"""The settings that say who is who."""

from msgspec import Struct


class PeopleSettings(Struct, frozen=True):
    pass
