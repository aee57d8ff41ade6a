"""Saffron's opening order (Bordea and Buitelaar, section 5.1): the sum of one's topics' ranks."""

import numpy as np
from scipy import sparse

from penchant_filters.experts.catalogue import Catalogue
from penchant_filters.experts.directory import Directory
from penchant_profiles.expertise.mentions import Matrix
from penchant_profiles.expertise.topics import Topics
from penchant_profiles.text.terms import Floats, Mask


def rank_sums(
    topics: Topics, catalogue: Catalogue, people: Directory, is_heard: Mask
) -> tuple[Floats, Floats]:
    """Of each document and of each person. A topic counts once, however often they have it."""
    size = len(catalogue.keys) + 1  # one for the documents that have left
    by_key = catalogue.rows_of(np.arange(topics.keys.max(initial=0) + 1)) % size
    rows = by_key.astype(np.int32)[topics.keys]
    counts, starts = np.append(is_heard, False)[rows], topics.starts.astype(np.int32)
    has = sparse.csr_array((counts, rows, starts), (len(topics), size))
    return (topics.scores @ has)[:-1], topics.scores @ (has @ authorship(people, size))


def authorship(people: Directory, size: int) -> Matrix:
    """The catalogue's rows by their people. Any further rows are empty."""
    places = people.rows.astype(np.int32), people.authors.astype(np.int32)
    return sparse.csr_array((np.ones(len(people.rows), np.bool_), places), (size, len(people)))
