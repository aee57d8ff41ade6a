"""The default ranking: a topic is what documents are about, and not just what they often say.

The paper counts only what follows a skill type. Titles say more: nobody calls a paper or a thread
"experimental results".
"""

from collections import Counter
from collections.abc import Collection

import numpy as np
from scipy import sparse

from penchant_profiles.expertise.hollow import is_hollow
from penchant_profiles.expertise.mentions import Candidates, Matrix, Mentions, Ranking
from penchant_profiles.expertise.ranks import COMMON_WORD
from penchant_profiles.expertise.yields import yields
from penchant_profiles.text.terms import Floats, Indices

_SMALL_COLLECTION = 100  # with fewer threads, what a single one is about is a topic too
_IN_TITLE, _INTRODUCED, _DWELT_ON, _IN_PASSING = 1, 0.3, 0.1, 0.01
_LEAST_SUPPORT = 0.1
_DWELLING = 3  # mentions in one document
_USUALLY_WHOLE = 0.3
_USUALLY_LAST = 0.5
_ONE_WORD = 0.3
_ACTION = 0.1
_ESTABLISHED = 10  # in a profile, a topic of so many threads counts half
_PIECES = 32  # of the candidates, taken one at a time to spare memory


def rank_topics(mentions: Mentions, skill_types: Collection[str]) -> Ranking:
    everywhere = np.ones(len(mentions.phrases), np.bool_)
    least = 1 if mentions.subjects.max(initial=0) < _SMALL_COLLECTION else 2
    candidates = Candidates(mentions, everywhere, least, mentions.acronyms())
    weights = _specificity(candidates)
    holds, ends = candidates.within(weights > 0)
    phrases = mentions.matrix((holds.sum(axis=0) > 0)[mentions.phrases])  # the rest hold none
    titles = mentions.matrix(mentions.in_title)
    places = np.arange(len(mentions.keys), dtype=np.int32)
    threads = sparse.csr_array(
        (np.ones(len(places), np.float32), (places, mentions.subjects.astype(np.int32))),
        (len(places),) * 2,
    )

    def spread(spelled: Matrix, found: Matrix, times: int = 1) -> Floats:
        """In how many threads: a long one, and a mail that is sent every week, count once."""
        counts = np.zeros(len(weights))
        for piece in range(min(_PIECES, len(counts))):
            has_it = spelled[piece::_PIECES] @ found >= times
            counts[piece::_PIECES] = np.diff((has_it @ threads).indptr)
        return counts

    def frequencies(rows: Indices) -> Matrix:
        return (holds[rows] @ phrases).log1p() + 2 * (holds[rows] @ titles).sign()

    uses = mentions.counts(everywhere).astype(np.float32)
    mentioned, total = spread(holds, phrases), np.maximum(holds @ uses, 1)
    # "Neural machine" is hardly ever a whole phrase, or the end of one.
    weights *= np.minimum(candidates.counts(everywhere) / total / _USUALLY_WHOLE, 1)
    weights *= np.minimum(ends @ uses / total / _USUALLY_LAST, 1)
    weights *= mentioned >= least
    support = (
        _IN_TITLE * spread(holds, titles)
        + _DWELT_ON * spread(holds, phrases, _DWELLING)
        + _IN_PASSING * mentioned
    )
    # Judged without them, or a skill type would vouch for its own phrases.
    found = yields(candidates, weights * support / np.maximum(mentioned, 1), skill_types)
    learned = {one.word for one in found if one.is_learned}
    introduced = mentions.introduced_by({*skill_types, *learned})
    support += _INTRODUCED * spread(ends, mentions.matrix(introduced))
    scores = weights * support * (support >= _LEAST_SUPPORT * (least > 1))
    return Ranking(
        candidates,
        scores / (scores.max(initial=0) or 1),
        scores / (mentioned + _ESTABLISHED),
        frequencies,
        found,
        smoothing=1,
    )


def _specificity(candidates: Candidates) -> Floats:
    background, verbs = candidates.mentions.background, _verbs(candidates.mentions)

    def specificity(key: str, label: str) -> float:
        if is_hollow(label):
            return 0
        if " " in label or len(candidates.word_keys(label)) > 1:
            return _ACTION if label.split()[0].lower() in verbs else 1
        return _ONE_WORD * min(COMMON_WORD / 3 / background.get(key, 1e-9), 1) ** 2

    return np.fromiter(
        map(specificity, candidates.keys, candidates.labels, strict=True), np.float64
    )


def _verbs(mentions: Mentions) -> set[str]:
    """The gerunds that begin phrases and seldom end them: "detecting", but not "reading"."""
    firsts, lasts = Counter[str](), Counter[str]()
    for spelling in mentions.spellings:
        if "ing" in spelling and len(words := spelling.lower().split()) > 1:
            firsts[words[0]] += 1
            lasts[words[-1]] += 1
    return {word for word in firsts if word.endswith("ing") and firsts[word] > 3 * lasts[word]}
