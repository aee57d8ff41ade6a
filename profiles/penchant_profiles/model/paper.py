"""The term model of Cox and Verberne, section 3.2, with nothing added."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping

from penchant_profiles.text.languages import STOP_WORDS

_STOP_WORDS = STOP_WORDS["en"] | STOP_WORDS["nl"]
# The paper's Table 3 lists "why-questions" as one term.
_UNIGRAM = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
_NON_ASCII_SEPARATOR = re.compile(r"[^\w\x00-\x7f\u0300-\u036f]")


def to_ascii(text: str) -> str:
    """Accents are folded, and letters that ASCII lacks are ignored."""
    decomposed = _NON_ASCII_SEPARATOR.sub(" ", unicodedata.normalize("NFKD", text))
    return decomposed.encode("ascii", "ignore").decode().lower()


def count_unigrams(texts: Iterable[str]) -> Counter[str]:
    words = (word for text in texts for word in _UNIGRAM.findall(to_ascii(text)))
    return Counter(word for word in words if word not in _STOP_WORDS)


def user_probabilities(own: Counter[str], network: Counter[str]) -> dict[str, float]:
    """Equation 2: the network supports a term only if the user has it."""
    size = own.total() + network.total()
    return {term: (count + network[term]) / size for term, count in own.items()}


def term_scores(user: Mapping[str, float], background: Mapping[str, float]) -> dict[str, float]:
    """Equation 1, best first, scaled so that the best is 1, less scores of zero or below."""
    general: dict[str, float] = {}
    for word, probability in background.items():
        folded = word if word.isascii() else to_ascii(word)
        general[folded] = general.get(folded, 0) + probability
    unseen = min(background.values())
    scores = {term: r * math.log(r / general.get(term, unseen)) for term, r in user.items()}
    ranked = sorted((-score, term) for term, score in scores.items() if score > 0)
    return {term: score / ranked[0][0] for score, term in ranked}
