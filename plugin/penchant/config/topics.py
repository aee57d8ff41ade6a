"""The settings of topic mining."""

from typing import Annotated

from msgspec import Meta, Struct

from penchant_profiles.expertise.skill_types import SKILL_TYPES


class TopicSettings(Struct, frozen=True):
    fields: tuple[str, ...] = tuple(SKILL_TYPES)
    skill_types: tuple[str, ...] = ()
    hit_counts: bool = False
    look_ups: Annotated[int, Meta(ge=0, le=1000)] = 50
    public: tuple[str, ...] = ()
    openalex_url: str | None = None

    def __post_init__(self) -> None:
        for field in self.fields:
            if field.strip().lower() not in SKILL_TYPES:
                raise ValueError(f"{field!r} is not one of the fields: {', '.join(SKILL_TYPES)}")
        for word in self.skill_types:
            if len(word.split()) != 1:
                raise ValueError(f"a skill type is one noun, such as 'method', and not {word!r}")

    @property
    def all_skill_types(self) -> frozenset[str]:
        own = frozenset(word.strip().lower() for word in self.skill_types)
        return own.union(*(SKILL_TYPES[field.strip().lower()] for field in self.fields))
