"""The documents whose key phrases people have chosen, and how a list of phrases is marked."""

from functools import cache

from nltk.stem import PorterStemmer

from benchmarks import data
from penchant_profiles.document import Document, Kind

SETS = {"SemEval": "keys_semeval2010", "Inspec": "keys_inspec", "news": "keys_news500n"}

_stem = cache(PorterStemmer(PorterStemmer.MARTIN_EXTENSIONS).stem)


def split(name):
    """The training and the test records. News has no split, so its odd lines are the test."""
    records = data.records(SETS[name])
    if name == "news":
        return records[::2], records[1::2]
    return [[one for one in records if (one["split"] == "test") == is_test] for is_test in (0, 1)]


def document(record):
    return Document(Kind.FILE, record["id"], "", record["text"])


def stemmed(phrase):
    return " ".join(map(_stem, phrase.lower().split()))


def keys_of(record):
    """Each key as the set of its accepted forms."""
    return {frozenset(key if record["stemmed"] else map(stemmed, key)) for key in record["keys"]}


def marks(records, lists, depth):
    """Micro-averaged precision, recall and F, in percent."""
    hits = given = wanted = 0
    for record, phrases in zip(records, lists, strict=True):
        phrases = set(list(dict.fromkeys(map(stemmed, phrases)))[:depth])
        hits += sum(not phrases.isdisjoint(key) for key in keys_of(record))
        given, wanted = given + len(phrases), wanted + len(record["keys"])
    return 100 * hits / given, 100 * hits / wanted, 200 * hits / (given + wanted)
