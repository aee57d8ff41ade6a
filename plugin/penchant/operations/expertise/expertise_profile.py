"""The user's own expertise topics as a profile, so that experiments can compare the two papers."""

import math
from collections import Counter
from collections.abc import Collection
from itertools import accumulate

from penchant.config.settings import Config
from penchant.home import Home
from penchant_profiles.expertise.noun_phrases import MAX_CHARACTERS
from penchant_profiles.expertise.own_topics import introduced_phrases, topic_usage
from penchant_profiles.expertise.skill_types import with_plurals
from penchant_profiles.model.usage import Usage

_BUDGET = 5_000_000
"""Topics are taken from this much of a source's latest text, and then counted in all of it."""


class OwnTopics:
    """Reads no cache of topics, and no document twice: a replay asks again at every step."""

    def __init__(self, home: Home, config: Config) -> None:
        self._stored = home.store.documents
        self._forms = with_plurals(config.topics.all_skill_types)
        self._phrases: dict[int, list[str]] = {}

    def usage(self, keys: Collection[int], whole: Usage) -> Usage:
        """From these documents alone, whose usage of every term is `whole`."""
        latest = self._latest(keys)
        for key, document in self._stored.read(set(latest) - self._phrases.keys()):
            self._phrases[key] = introduced_phrases(document, self._forms)
        return topic_usage(
            Counter(one for key in latest for one in self._phrases.get(key, ())), whole
        )

    def _latest(self, keys: Collection[int]) -> list[int]:
        sizes, dates = self._stored.sizes(keys), self._stored.dates(keys, math.inf)
        newest = sorted(sizes, key=lambda key: (dates.get(key, math.inf), key), reverse=True)
        before = accumulate((min(sizes[key], MAX_CHARACTERS) for key in newest), initial=0)
        return [key for key, size in zip(newest, before, strict=False) if size < _BUDGET]
