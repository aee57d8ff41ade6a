"""From scored candidates to a short list that does not repeat itself."""

from collections import Counter
from collections.abc import Collection, Iterator
from heapq import heapify, heappop, heappush
from itertools import islice

from penchant_profiles.document import Document, Kind
from penchant_profiles.expertise.keyphrases.candidates import Candidates, candidates_of
from penchant_profiles.expertise.keyphrases.features import clues, features
from penchant_profiles.expertise.keyphrases.ranker import Ranker, shipped
from penchant_profiles.expertise.keyphrases.tokens import Role, Table, Tokens, tokens_of
from penchant_profiles.text.words import stem

_OVERLAP = 0.7  # the log odds that a phrase loses for each better one that it holds or lies in
_SPELLINGS = 12  # occurrences enough to see how a phrase is usually written


def key_phrases(document: Document, top: int, ranker: Ranker | None = None) -> list[str]:
    """Best first, as the document writes them."""
    tokens = tokens_of(document)
    found = candidates_of(tokens)
    if not len(found.ids):
        return []
    scores = (ranker or shipped()).scores(features(tokens, found), clues(tokens, found))
    people = document.people if document.kind is Kind.MAIL else ()
    names = [_stems(person.name, tokens.language) for person in people]
    return list(islice(_varied(tokens, found, scores, names), top))


def _varied(
    tokens: Tokens, found: Candidates, scores: Table, names: Collection[frozenset[str]]
) -> Iterator[str]:
    chosen: list[frozenset[str]] = []
    # With each phrase goes the number of chosen ones that it has been compared with.
    queue = [(-score, phrase, 0) for phrase, score in enumerate(scores.tolist())]
    heapify(queue)
    while queue:
        cost, phrase, compared = heappop(queue)
        text = _spelling(tokens, found, phrase)
        stems = _stems(text, tokens.language)
        if len(text) < 2 or stems in chosen or any(stems <= name for name in names):
            continue
        if overlaps := sum(stems < other or stems > other for other in chosen[compared:]):
            heappush(queue, (cost + _OVERLAP * overlaps, phrase, len(chosen)))
        else:
            chosen.append(stems)
            yield text


def _spelling(tokens: Tokens, found: Candidates, phrase: int) -> str:
    """Its commonest form as a noun, with no more capitals than it needs."""
    length, places = found.lengths[phrase], found.places(phrase)
    nouns = places[tokens.roles[places + length - 1] <= Role.GERUND][:_SPELLINGS]
    forms = [" ".join([word for word, _ in tokens.words[at : at + length]]) for at in nouns]
    commonest = Counter(map(str.lower, forms)).most_common(1)[0][0]
    spellings = [form for form in forms if form.lower() == commonest]
    return min(spellings, key=lambda form: sum(map(str.isupper, form)))


def _stems(phrase: str, language: str) -> frozenset[str]:
    return frozenset(stem(word, language) for word in phrase.lower().replace("-", " ").split())
