"""How well each noun serves as a skill type in a collection, and which to learn from it."""

import math
from collections import Counter
from collections.abc import Collection

import numpy as np

from penchant_profiles.expertise.mentions import Candidates
from penchant_profiles.expertise.skill_types import with_plurals
from penchant_profiles.expertise.topic_keys import word_key
from penchant_profiles.expertise.topics import Yield
from penchant_profiles.text.terms import Floats

_TOPICAL = 0.1
_LEAST_TOPICS = 10  # "state of" is followed by one phrase, however often


def yields(candidates: Candidates, aboutness: Floats, known: Collection[str]) -> list[Yield]:
    """The known skill types, and the nouns that do clearly better than those together; the most
    fruitful first. `aboutness` is how often a candidate is the subject where it is mentioned."""
    mentions, forms = candidates.mentions, with_plurals(known)
    singular = {word_key(noun): noun for noun in sorted(mentions.nouns, key=len, reverse=True)}
    words = [forms.get(noun) or singular[word_key(noun)] for noun in mentions.nouns]
    is_topic = np.append(aboutness >= _TOPICAL, False)
    places = np.flatnonzero(mentions.is_introduced)
    rows = candidates.of_spelling[mentions.phrases[places]]
    introducers = np.array(words, object)[mentions.introducers]
    examples = dict(zip(introducers, map(int, mentions.keys_at(places)), strict=True))
    bears = is_topic[rows]
    uses, hits = Counter(introducers), Counter(introducers[bears])
    topics = Counter(
        word for word, _ in set(zip(introducers[bears], map(int, rows[bears]), strict=True))
    )
    usual = sum(hits[word] for word in known) / max(sum(uses[word] for word in known), 1)

    def is_better(word: str) -> bool:
        error = math.sqrt(usual * (1 - usual) / uses[word])
        return topics[word] >= _LEAST_TOPICS and hits[word] / uses[word] > usual + 3 * error

    found = [
        Yield(word, times, hits[word] / times, topics[word], word not in known, examples[word])
        for word, times in uses.items()
        if word in known or is_better(word)
    ]
    return sorted(found, key=lambda one: (-one.topics, -one.share, one.word))
