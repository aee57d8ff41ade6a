"""One person's topics as a usage of terms. Every fit makes it, so it takes the short way: only
what follows a skill type is tagged, and neither nltk nor scipy is imported."""

import re
from collections import Counter
from collections.abc import Container, Mapping
from dataclasses import replace

import numpy as np

from penchant_profiles.document import Document
from penchant_profiles.expertise.noun_phrases import MAX_CHARACTERS, opening_phrase
from penchant_profiles.expertise.ranks import COMMON_WORD, ranks
from penchant_profiles.expertise.skill_types import ARTICLES, PREPOSITIONS
from penchant_profiles.expertise.tagging import tagged_sentences
from penchant_profiles.model.usage import Usage, only
from penchant_profiles.text.analyser import own_words, readings
from penchant_profiles.text.background import general_frequencies
from penchant_profiles.text.bags import sum_by
from penchant_profiles.text.languages import FALLBACK
from penchant_profiles.text.terms import find, look_up, occurrences
from penchant_profiles.text.words import GAP

_PREPOSITION = re.compile(rf"\s(?i:{'|'.join(sorted(PREPOSITIONS))})\s")
_LONGEST_NOUN, _LONGEST_PHRASE = 30, 100  # in characters


def introduced_phrases(document: Document, skill_types: Container[str]) -> list[str]:
    """Given the skill types in all their forms."""
    found = []
    for part in own_words(document):
        for match in _PREPOSITION.finditer(part, 0, MAX_CHARACTERS):
            start = match.start()
            before = part[max(start - _LONGEST_NOUN, 0) : start].split()[-1:]
            if before and before[0].lower() in skill_types:
                following = next(tagged_sentences(part[start : start + _LONGEST_PHRASE]))[1:]
                has_article = bool(following) and following[0][0].lower() in ARTICLES
                found.append(opening_phrase(following[has_article:]))
    return list(filter(None, found))


def topic_usage(introduced: Mapping[str, int], whole: Usage) -> Usage:
    """A topic weighs R x TF, and so do the words and phrases in it. The background of what is
    being ranked later does the work of IRF."""
    common = general_frequencies(FALLBACK, COMMON_WORD) if introduced else {}
    frequencies = Counter[tuple[int, ...]]()
    for phrase, count in introduced.items():
        if phrase.lower() not in common:
            frequencies.update(dict.fromkeys(readings(phrase, [FALLBACK]), count))
    lengths = np.array(list(map(len, frequencies)), np.int64)
    rank = ranks(lengths.astype(np.float64), np.array(list(frequencies.values()), np.float64))
    terms = occurrences(np.array([word for one in frequencies for word in (*one, GAP)], np.uint32))
    topics = np.repeat(np.arange(len(lengths)), lengths + 1)[terms.starts]
    # A topic is as frequent as its rarest term, which for up to three words is itself.
    frequency = np.ones(len(lengths))
    np.minimum.at(frequency, topics, look_up(whole.ids, whole.probability, terms.ids))
    is_used, rows = find(whole.ids, terms.ids)
    weights = sum_by(rows, (rank * frequency)[topics[is_used]], len(whole.ids))
    total = weights[whole.lengths == 1].sum()
    weighted = replace(whole, probability=weights / (total or 1), size=whole.size * bool(total))
    return only(weighted, weights > 0)
