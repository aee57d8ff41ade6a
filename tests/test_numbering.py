"""Analysing many words at once in numpy gives what going word by word does."""

from collections import Counter
from itertools import islice, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from penchant_filters.search.entries import entries_of
from penchant_filters.search.fields import unstemmed_terms, word_terms
from penchant_profiles.text import analyser, vocabulary
from penchant_profiles.text.analyser import TITLE_BOOST, Vector
from penchant_profiles.text.bags import Run, bags_among, bags_of
from penchant_profiles.text.chunks import Chunks
from penchant_profiles.text.languages import passages
from penchant_profiles.text.terms import occurrences
from penchant_profiles.text.words import normalise, words_of
from tests.samples import note

PIECES = [
    *("glacier", "glaciers", "universities", "v3", "c++", "don't", "a-b", "f(x,y)==", "ab@cd.org"),
    *("the", "of", "und nicht der mit", "les dans nous une", "größer", "冰川融化", "x" * 70, "\0"),
    *(" ", " ", " ", ". ", "\n", "\t", "\x1c", "\x85", "\u2028", "\xa0"),
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join)
documents = st.lists(st.tuples(texts, texts), max_size=5)


def word_by_word(title, text):
    """The words of the title and of the text, each with its language."""
    heading, chunks = title.split(), iter(f"{title} {text}".split())
    spoken = [(one, chunk) for one, n in passages(title, text) for chunk in islice(chunks, n)]
    return [
        [(one, word) for one, chunk in part for word in words_of(chunk, one) if word.stem]
        for part in (spoken[: len(heading)], spoken[len(heading) :])
    ]


@given(st.lists(texts.map(normalise), max_size=5))
def test_chunks_are_those_of_split_and_only_equal_ones_share_a_hash(some):
    chunks, expected = Chunks(some), [chunk for text in some for chunk in text.split()]
    assert chunks.at(np.arange(len(chunks.hashes))) == expected
    assert np.diff(chunks.bounds).tolist() == [len(text.split()) for text in some]
    hashes = chunks.hashes.tolist()
    assert len(set(hashes)) == len(set(expected)) == len(set(zip(hashes, expected, strict=True)))


def test_a_chunks_hash_heeds_every_byte_and_their_order():
    alike = [f"{'a' * at}{one}{'a' * (39 - at)}" for at in range(40) for one in "bc\0"]
    alike += ["a" + "\0" * size for size in range(20)]
    assert len(set(Chunks(alike).hashes.tolist())) == len(alike)


@pytest.mark.parametrize("slot_bits", [1, 19])
@given(rounds=st.lists(documents, max_size=3))
def test_a_vocabulary_gives_the_same_words_whatever_it_has_met(slot_bits, rounds):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(vocabulary, "_SLOT_BITS", slot_bits)
        known = vocabulary.Vocabulary()
        for some in rounds:
            some = [(normalise(title), normalise(text)) for title, text in some]
            numbers, bounds, _ = known.number(some)
            words = [(known.words.languages[one], known.words.all[one]) for one in numbers]
            found = [[one for one in words[a:b] if one[1].stem] for a, b in pairwise(bounds)]
            assert found == [part for one in some for part in word_by_word(*one)]


@given(documents, st.sampled_from([0, 1000]))
def test_entries_count_each_term_of_each_document(some, group):
    notes = {key: note(text, title) for key, (title, text) in enumerate(some, 1)}
    expected = Counter()
    for row, one in enumerate(notes.values()):
        title, text = word_by_word(normalise(f"{one.title} {one.file_name}"), normalise(one.text))
        terms = [term for word in TITLE_BOOST * title + text for term in word_terms(*word) if term]
        terms += [f"title:{term}" for word in title for term in word_terms(*word) if term]
        expected.update((term, row) for term in [*terms, *unstemmed_terms(one)])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(analyser, "_GROUP", group)
        entries = entries_of(notes)
    held = zip(entries.terms, entries.holders, strict=True)
    terms = [term for term, holders in held for _ in range(holders)]
    postings = zip(zip(terms, entries.rows.tolist(), strict=True), entries.counts, strict=True)
    assert list(postings) == sorted(expected.items())


def test_a_count_too_large_to_store_stays_the_largest():
    entries = entries_of({1: note("firn " * 70_000)})
    assert entries.counts[entries.terms.index("en:firn")] == 0xFFFF


@given(st.lists(st.lists(st.sampled_from([0, 1, 2, 3, 2**32 - 1]), max_size=12), max_size=5))
def test_bags_are_ordered_by_term_and_then_by_document(some):
    run = Run.of([Vector(np.array([*ids, 0], np.uint32), 0, frozenset()) for ids in some])
    found, bags = occurrences(run.words), bags_of(run)
    expected = Counter(zip(found.ids.tolist(), run.documents[found.starts].tolist(), strict=True))
    rows = zip(bags.ids.tolist(), bags.documents.tolist(), strict=True)
    assert list(zip(rows, bags.occurrences, strict=True)) == sorted(expected.items())


@given(st.lists(st.lists(st.sampled_from([0, 1, 2, 3, 2**32 - 1]), max_size=12), max_size=5))
def test_the_bags_among_some_terms_have_those_rows_and_the_whole_sizes(some):
    run = Run.of([Vector(np.array([*ids, 0], np.uint32), 0, frozenset()) for ids in some])
    whole = bags_of(run)
    part = bags_among(run, terms := np.unique(whole.ids)[::2])
    for name in ("ids", "documents", "counts", "starts"):
        assert np.array_equal(getattr(part, name), getattr(whole, name)[np.isin(whole.ids, terms)])
    assert np.array_equal(part.sizes, whole.sizes)


def test_a_vocabulary_is_lent_to_one_at_a_time_and_kept_until_it_is_full(monkeypatch):
    with vocabulary.borrowed() as first, vocabulary.borrowed() as second:
        assert first is not second
    monkeypatch.setattr(vocabulary, "_MOST_NUMBERS", 0)
    with vocabulary.borrowed() as third:
        assert third is first
    with vocabulary.borrowed() as fourth:
        assert fourth is not third
