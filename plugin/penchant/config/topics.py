"""The settings of topic mining."""

from msgspec import Struct


class TopicSettings(Struct, frozen=True):
    pass
