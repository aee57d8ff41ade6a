"""What an account on a social site comes to: a bio, what its owner wrote, and their network."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import msgspec
from msgspec.structs import replace

from penchant_profiles.document import Document
from penchant_profiles.sources.base import Known, Role
from penchant_profiles.sources.sections import Section
from penchant_profiles.sources.social.posts import MAX_FOLLOWS, MAX_POSTS


def records[T](pages: Iterable[list[Any] | None], shape: type[T]) -> Iterator[T]:
    """One record of another shape does not cost the rest."""
    for record in chain.from_iterable(page or [] for page in pages):
        with suppress(msgspec.ValidationError):
            yield msgspec.convert(record, shape, strict=False)


def bio_section(bio: Document, known: Known) -> Section:
    """A blank bio is no text of the user's, but it does replace the one that they have deleted."""
    return Section("bio", [bio] if bio.text or known.items("bio") else [])


def own_section(name: str, posts: Iterable[Document], bio: Document, cursor: str = "") -> Section:
    """Each post tells what the user is called, since there may be no bio to do so."""
    signed = (replace(one, people=bio.people) for one in posts if one.text)
    return Section(name, islice(signed, MAX_POSTS), cursor=cursor)


def network_section(name: str, texts: Iterable[Document]) -> Section:
    return Section(name, (one for one in islice(texts, MAX_FOLLOWS) if one.text), Role.NETWORK)
