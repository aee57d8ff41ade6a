"""From scored candidates to a short list that does not repeat itself."""

from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import islice

import numpy as np

from penchant_profiles.document import Document, Kind
from penchant_profiles.expertise.keyphrases.candidates import Candidates, candidates_of
from penchant_profiles.expertise.keyphrases.features import clues, features
from penchant_profiles.expertise.keyphrases.ranker import Ranker, shipped
from penchant_profiles.expertise.keyphrases.tokens import Role, Table, Tokens, tokens_of
from penchant_profiles.text.words import stem

# No mail was labelled, and the ranker takes it for news, whose keys are mostly single words.
# So a mail's subject and its longer phrases gain these log odds.
_IN_SUBJECT, _SEVERAL_WORDS = 0.7, 0.5
_MOSTLY = 0.8  # a phrase with this share of its uses inside better ones is a mere piece
_SPELLINGS = 12  # occurrences enough to see how a phrase is usually written
_stem = lru_cache(maxsize=1 << 14)(stem)


def key_phrases(document: Document, top: int, ranker: Ranker | None = None) -> list[str]:
    """Best first, as the document writes them."""
    tokens = tokens_of(document)
    found = candidates_of(tokens)
    if not len(found.ids):
        return []
    scores = (ranker or shipped()).scores(features(tokens, found), clues(tokens, found))
    names = []
    if document.kind is Kind.MAIL:
        scores += _IN_SUBJECT * (found.firsts < tokens.title_end)
        scores += _SEVERAL_WORDS * (found.lengths > 1)
        names = [_stems(person.name, tokens.language) for person in document.people]
    return list(islice(_varied(tokens, found, scores, names), top))


def _varied(
    tokens: Tokens, found: Candidates, scores: Table, names: Collection[frozenset[str]]
) -> Iterator[str]:
    """Leaves out what better phrases have said: another spelling, or a mere piece of them."""
    chosen = set()
    is_said = bytearray(len(tokens.words))
    for phrase in np.argsort(-scores, kind="stable").tolist():
        length = int(found.lengths[phrase])
        spans = [slice(at, at + length) for at in found.places(phrase)]
        if sum([all(is_said[span]) for span in spans]) / len(spans) >= _MOSTLY:
            continue
        text = _spelling(tokens, spans)
        stems = _stems(text, tokens.language)
        if len(text) > 1 and stems not in chosen and not any(stems <= name for name in names):
            chosen.add(stems)
            for span in spans:
                is_said[span] = [True] * length
            yield text


def _spelling(tokens: Tokens, spans: list[slice]) -> str:
    """Its commonest form as a noun, with no more capitals than it needs."""
    nouns = [span for span in spans if tokens.roles[span.stop - 1] <= Role.GERUND][:_SPELLINGS]
    forms = [" ".join([word for word, _ in tokens.words[span]]) for span in nouns]
    if len(forms) == 1:
        return forms[0]
    lowered = [form.lower() for form in forms]
    commonest = max(lowered, key=lowered.count)
    spellings = [form for form in forms if form.lower() == commonest]
    return min(spellings, key=lambda form: sum(map(str.isupper, form)))


def _stems(phrase: str, language: str) -> frozenset[str]:
    return frozenset([_stem(word, language) for word in phrase.lower().replace("-", " ").split()])
