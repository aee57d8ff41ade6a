"""Expert finding as in Bordea and Buitelaar, "Expertise Mining", sections 3.2 and 4.2."""

import math
import re
from collections.abc import Sequence

import numpy as np

from penchant_filters.experts.directory import Directory
from penchant_filters.experts.identities import Byline
from penchant_filters.experts.library import Library, Uses
from penchant_profiles.text.bags import sum_by
from penchant_profiles.text.terms import Floats


def occurrences(library: Library, topic: str, short: Uses | None) -> Floats:
    """How often each document has the phrase. A reply's subject is not its writer's."""
    found = []
    for phrase, languages in library.readings(topic).items():
        among = library.holding_all(phrase)
        among = among[library.are_in(languages, among)]
        found.append(_counts(library, library.phrase_uses(phrase, among)))
    limits = [np.max(found, axis=0)] if found else []
    counts: Floats = np.min(limits if short is None else [*limits, _counts(library, short)], axis=0)
    return counts


def _counts(library: Library, uses: Uses) -> Floats:
    counts = np.zeros(library.size)
    counts[uses.rows] = uses.in_text + (uses.in_title & ~library.catalogue.is_reply[uses.rows])
    return counts


def frequencies(directory: Directory, counts: Floats) -> Floats:
    """TF in each person's virtual document."""
    return sum_by(directory.authors, counts[directory.rows], len(directory))


def tf_irf(frequencies: Floats) -> Floats:
    return frequencies * math.log(len(frequencies) / (int(np.count_nonzero(frequencies)) or 1))


def year_counts(library: Library, directory: Directory, counts: Floats) -> Floats:
    """In how many years each person has mentioned it."""
    rows, people = directory.authorships(counts > 0)
    pairs = np.unique([people, library.catalogue.years(rows)], axis=1)
    return sum_by(pairs[0], pairs[1] > 0, len(directory))


def author_filter(bylines: Sequence[Byline]) -> str:
    """How to ask OpenAlex for one person's works. The paper asked Sindice, which has closed."""
    if known := [one.id for one in bylines if re.fullmatch(r"A\d+", one.id)]:
        return f"authorships.author.id:{known[0]}"
    if known := [one.orcid for one in bylines if one.orcid]:
        return f"authorships.author.orcid:{known[0]}"
    words = re.findall(r"[^\W_]+", " ".join(reversed(bylines[0].name.split(","))))
    return f'raw_author_name.search:"{" ".join(words)}"'
