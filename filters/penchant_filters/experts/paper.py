"""Expert finding as in Bordea and Buitelaar, "Expertise Mining", sections 3.2 and 4.2."""

import numpy as np

from penchant_filters.experts.directory import Directory
from penchant_filters.experts.library import Library
from penchant_profiles.text.bags import sum_by
from penchant_profiles.text.terms import Floats


def occurrences(library: Library, topic: str) -> Floats:
    """How often each document has the phrase. A reply's subject is not its writer's."""
    counts = np.zeros(library.size)
    for phrase, is_in_language in library.readings(topic).items():
        among = library.holding_all(phrase)
        rows, in_text, in_title = library.phrase_uses(phrase, among[is_in_language[among]])
        own = in_text + (in_title & ~library.catalogue.is_reply[rows])
        counts[rows] = np.maximum(counts[rows], own)
    return counts


def frequencies(directory: Directory, counts: Floats) -> Floats:
    """TF in each person's virtual document."""
    return sum_by(directory.authors, counts[directory.rows], len(directory))


def tf_irf(frequencies: Floats) -> Floats:
    result: Floats = frequencies * np.log(len(frequencies) / max(np.count_nonzero(frequencies), 1))
    return result


def year_counts(library: Library, directory: Directory, counts: Floats) -> Floats:
    """In how many years each person has mentioned it."""
    rows, people = directory.authorships(counts > 0)
    pairs = np.unique([people, library.catalogue.years(rows)], axis=1)
    return sum_by(pairs[0], pairs[1] > 0, len(directory))
