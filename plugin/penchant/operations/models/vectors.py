"""Stored documents as vectors."""

from collections.abc import Collection

from penchant.home import Home
from penchant_profiles.text.analyser import Vector, vector_of


def vectors_for(home: Home, keys: Collection[int]) -> dict[int, Vector]:
    """From the cache, or from the text for those that the indexer has yet to reach."""
    vectors = home.vectors.read(keys)
    missing = home.store.documents.read(key for key in keys if key not in vectors)
    vectors |= {key: vector_of(document) for key, document in missing}
    return {key: vectors[key] for key in keys if key in vectors}
