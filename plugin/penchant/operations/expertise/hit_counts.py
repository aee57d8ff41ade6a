"""How many works in OpenAlex have a phrase. Only phrases of public sources are ever sent."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from penchant.caches.topics import TopicCache
from penchant.config.settings import Config, nearest
from penchant.home import Home
from penchant_profiles.errors import PenchantError
from penchant_profiles.expertise.topic_keys import topic_id, topic_key
from penchant_profiles.sources.base import Role, SourceSettings
lazy from penchant_profiles.sources.papers.openalex import OpenAlexSource

_PUBLISHED = ("openalex", "dblp", "semanticscholar", "aminer")
"""The kinds of source that give published papers and nothing else."""


class _Meta(Struct):
    count: int


class _Found(Struct):
    meta: _Meta


def public_keys(home: Home) -> list[int]:
    """The documents whose phrases may be looked up: none, unless the user has turned that on."""
    config = home.config
    if not config.topics.hit_counts:
        return []
    for name in set(config.topics.public) - config.sources.keys():
        cause = f"no source is named {name!r}{nearest(name, config.sources)}"
        raise PenchantError(f"topics.public: {cause}")
    public = [
        name
        for name in config.feeding("experts")
        if name in config.topics.public or config.sources[name].kind in _PUBLISHED
    ]
    stored = home.store.documents
    return sorted({key for name in public for role in Role for key in stored.with_role(name, role)})


def hit_counts(
    config: Config, cache: TopicCache, phrases: Sequence[str]
) -> tuple[dict[str, int], str | None]:
    """By key, for as many of the first phrases as are allowed; and why some are missing."""
    wanted = {topic_key(phrase): phrase for phrase in phrases[: config.topics.look_ups]}
    return counted(config, cache, {key: {"search": f'"{one}"'} for key, one in wanted.items()})


def counted(
    config: Config, cache: TopicCache, wanted: Mapping[str, dict[str, str]]
) -> tuple[dict[str, int], str | None]:
    """By key, how many works each query finds; and why some are missing."""
    known, trouble = cache.hits(), None
    try:
        _look_up(config, cache, {k: one for k, one in wanted.items() if topic_id(k) not in known})
    except PenchantError as error:
        trouble = str(error)
    known = cache.hits()
    return {key: known[topic_id(key)] for key in wanted if topic_id(key) in known}, trouble


def _look_up(config: Config, cache: TopicCache, queries: Mapping[str, dict[str, str]]) -> None:
    if not queries:
        return
    # The user's own OpenAlex source, if there is one, lends its key and its address.
    own = (config.sources[name] for name in config.of_kind("openalex"))
    keyless = SourceSettings(kind="openalex", target="", base_url=config.topics.openalex_url)
    settings = keyless if keyless.base_url else next(own, keyless)
    with OpenAlexSource(settings).connect() as service:
        for key, query in queries.items():
            found = service.get("/works", _Found, {**query, "per_page": "1", "select": "id"})
            cache.add_hits(topic_id(key), found.meta.count)
