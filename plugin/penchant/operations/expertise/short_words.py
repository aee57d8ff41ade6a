"""A topic's letters and numbers are in no cache, so the text is read: for "R", all of it."""

from penchant.home import Home
from penchant.operations.errands import apart, errand
from penchant.operations.expertise.panorama import Panorama
from penchant_filters.experts.library import Uses
from penchant_filters.experts.short_words import short_uses, short_words
from penchant_profiles.errors import PenchantError
from penchant_profiles.text.terms import Indices

_FEW = 500  # documents that take less time to read than a process takes to start


def read_uses(view: Panorama, topic: str) -> Uses | None:
    """None if it has no such word."""
    return (
        _by_row(view, _read(view.home, topic, _keys(view, topic))) if short_words(topic) else None
    )


def uses_if_read(view: Panorama, topic: str) -> Uses | None:
    """Of a topic that has such words. None while they, or another topic's, are being read."""
    home, keys = view.home, _keys(view, topic)
    if len(keys) <= _FEW:
        return _by_row(view, _read(home, topic, keys))
    stamp = topic, view.atlas and view.atlas.mined
    known = errand(home, _read).keep_up(lambda: (stamp, _read(home, topic, keys)), stamp)
    if known.failure and not known.is_coming:
        raise PenchantError(f"cannot read the documents: {known.failure}")
    return _by_row(view, known.value[1]) if known.value and known.value[0] == stamp else None


def _keys(view: Panorama, topic: str) -> Indices:
    """The documents that have its other words."""
    keys = view.catalogue.keys
    return keys[view.texts.holding(topic)] if view.texts.readings(topic) else keys


def _read(home: Home, topic: str, keys: Indices) -> Uses:
    """With keys in place of rows."""
    return (
        _read_here(home, topic, keys) if len(keys) <= _FEW else apart(home, _read_here, topic, keys)
    )


def _read_here(home: Home, topic: str, keys: Indices) -> Uses:
    return short_uses(short_words(topic), home.store.documents.read(keys.tolist()))


def _by_row(view: Panorama, by_key: Uses) -> Uses:
    rows = view.rows_of(by_key.rows)
    return by_key._replace(rows=rows).only(rows >= 0)
