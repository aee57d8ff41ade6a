"""Fits the key phrase ranker that Penchant ships, on training documents only.

With --folds it cross-validates instead, and writes nothing. The keys were chosen by the papers'
authors and readers (SemEval-2010 Task 5, Kim et al.), by professional indexers (Hulth 2003; data
from the Inspec Database kindly supplied by The IET) and by crowd workers (Marujo et al. 2012).
"""

import argparse
from dataclasses import asdict, replace
from typing import NamedTuple

import numpy as np
from sklearn.neural_network import MLPClassifier

from benchmarks import keys
from penchant_profiles.expertise.keyphrases.candidates import candidates_of
from penchant_profiles.expertise.keyphrases.choosing import key_phrases
from penchant_profiles.expertise.keyphrases.features import clues, features
from penchant_profiles.expertise.keyphrases.ranker import WEIGHTS, Ranker, recall, track_record
from penchant_profiles.expertise.keyphrases.tokens import Role, tokens_of

# There are few papers, and the crowd marked many everyday words of the news.
SET_WEIGHTS = {"SemEval": 5, "Inspec": 1, "news": 0.7}
NETWORKS, HIDDEN, PENALTY = 5, 48, 0.2
LEARNING_RATES = [0.003] * 6 + [0.0005] * 2  # one for each pass
LEAST_SEEN = 3
UNTAGGED_EVERY, UNTAGGED_WEIGHT = 3, 0.5
FORGETTING = 0.15  # the share of examples without a track record, as in a field that is new


class Example(NamedTuple):
    features: np.ndarray
    clues: np.ndarray
    is_key: np.ndarray
    weight: float


def example(tokens, record, weight):
    found, forms = candidates_of(tokens), frozenset().union(*keys.keys_of(record))
    is_key = [
        keys.stemmed(" ".join(word for word, _ in tokens.words[start : start + length])) in forms
        for start, length in zip(found.firsts, found.lengths, strict=True)
    ]
    return Example(features(tokens, found), clues(tokens, found), np.array(is_key), weight)


def untagged(tokens):
    """English as the tagger would see another language, to teach the ranker to do without it."""
    nouns = np.where(tokens.shapes[:, 0] > 0, Role.NAME, Role.NOUN)
    is_stop_word = (tokens.roles > Role.OF) & (tokens.roles <= Role.OTHER_WORD)
    roles = np.where(is_stop_word & (tokens.roles != Role.NUMBER), Role.DETERMINER, tokens.roles)
    shapes = tokens.shapes.copy()
    shapes[:, 5:] = 0
    return replace(
        tokens, roles=np.where(roles < Role.OF, nouns, roles), shapes=shapes, language=""
    )


def examples(sets):
    for name, records in sets.items():
        for number, record in enumerate(records):
            tokens = tokens_of(keys.document(record))
            yield example(tokens, record, SET_WEIGHTS[name])
            if number % UNTAGGED_EVERY == 0 and name != "news":
                yield example(untagged(tokens), record, SET_WEIGHTS[name] * UNTAGGED_WEIGHT)


def tally(some):
    """The clues, and in how many of the documents each was seen and was key."""
    seen = np.concatenate([np.setdiff1d(one.clues, np.uint64(0)) for one in some])
    key = np.concatenate([np.setdiff1d(one.clues[one.is_key], np.uint64(0)) for one in some])
    known, counts = np.unique(seen, return_counts=True)
    key_counts = np.bincount(np.searchsorted(known, key), minlength=len(known))
    return known, np.column_stack([counts, key_counts]).astype(np.float32)


def is_worth_keeping(tallies):
    return (tallies[..., 0] >= LEAST_SEEN) | (tallies[..., 1] > 0)


def inputs_of(one, known, tallies, chance):
    """A document's own keys are left out of the track records that it is shown."""
    others = recall(known, tallies, one.clues)
    if one.clues.any():
        others -= recall(*tally([one]), one.clues)
    others *= is_worth_keeping(others)[..., None] & (chance.random() > FORGETTING)
    return np.hstack([one.features, track_record(others)])


def fit(sets, networks=NETWORKS):
    chance = np.random.default_rng(0)
    every = list(examples(sets))
    known, tallies = tally(every)
    inputs = np.vstack([inputs_of(one, known, tallies, chance) for one in every])
    is_key = np.concatenate([one.is_key for one in every])
    weights = np.concatenate([np.full(len(one.is_key), one.weight, np.float32) for one in every])
    lowest, highest = inputs.min(axis=0), inputs.max(axis=0)
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 0.1
    inputs = (inputs - mean) / spread
    fitted = [network(inputs, is_key, weights / weights.mean(), seed) for seed in range(networks)]
    # Side by side, the networks are one wide network that gives their mean.
    hidden = np.hstack([one.coefs_[0] for one in fitted]) / spread[:, None]
    bias = np.concatenate([one.intercepts_[0] for one in fitted]) - mean @ hidden
    output = np.concatenate([one.coefs_[1][:, 0] for one in fitted]) / networks
    # Weights that have decayed to nearly nothing would make the arithmetic very slow.
    hidden, bias, output = (one.round(6) for one in (hidden, bias, output))
    is_used = abs(output) > 1e-4
    hidden, bias, output = hidden[:, is_used].copy(), bias[is_used], output[is_used]
    is_kept = is_worth_keeping(tallies)
    return Ranker(known[is_kept], tallies[is_kept], lowest, highest, hidden, bias, output)


def network(inputs, is_key, weights, seed):
    model = MLPClassifier(
        [HIDDEN], alpha=PENALTY, batch_size=512, random_state=np.random.RandomState(seed)
    )
    for rate in LEARNING_RATES:
        model.set_params(learning_rate_init=rate)
        vars(model).pop("_optimizer", None)  # or it would keep its first rate
        model.partial_fit(inputs, is_key, sample_weight=weights, classes=[False, True])
    return model


def cross_validate(sets, folds):
    tested, lists = {name: [] for name in sets}, {name: [] for name in sets}
    for fold in range(folds):
        rest = {
            name: [one for at, one in enumerate(records) if at % folds != fold]
            for name, records in sets.items()
        }
        ranker = fit(rest, networks=2)
        for name, records in sets.items():
            tested[name] += (held := records[fold::folds])
            lists[name] += [key_phrases(keys.document(one), 15, ranker) for one in held]
    for name in sets:
        scores = [keys.marks(tested[name], lists[name], depth)[2] for depth in (5, 10, 15)]
        print(f"{name:8} F@5, 10, 15:", *(f"{score:6.2f}" for score in scores))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folds", type=int)
    folds = parser.parse_args().folds
    sets = {name: keys.split(name)[0] for name in keys.SETS}
    if folds:
        cross_validate(sets, folds)
    else:
        np.savez_compressed(WEIGHTS, **asdict(fit(sets)))
        print(f"{WEIGHTS.name}: {WEIGHTS.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
