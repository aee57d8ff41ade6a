"""Saffron's opening order (Bordea and Buitelaar, section 5.1): the sum of one's topics' ranks."""

import numpy as np
from scipy import sparse

from penchant_filters.experts.catalogue import Catalogue
from penchant_filters.experts.directory import Directory
from penchant_profiles.expertise.topics import Topics
from penchant_profiles.text.terms import Floats, Mask


def rank_sums(
    topics: Topics, catalogue: Catalogue, people: Directory, is_heard: Mask
) -> tuple[Floats, Floats]:
    """Of each document and of each person. A topic counts once, however often they have it."""
    rows = catalogue.rows_of(topics.keys.astype(np.int64))
    counts = (rows >= 0) & np.append(is_heard, False)[rows]
    size = len(catalogue.keys) + 1  # one for the documents that have left
    has = sparse.csr_array((counts, rows % size, topics.starts.copy()), (len(topics), size))
    wrote = sparse.csr_array(
        (np.ones(len(people.rows), np.bool_), (people.rows, people.authors)), (size, len(people))
    )
    return (topics.scores @ has)[:-1], topics.scores @ (has @ wrote)
