"""Heaps' law fitted to the three real mailboxes, and whether the invented mail follows it.

Quotes are left out. Pairs of adjacent words are shown too, since Penchant keeps phrases.
"""

import argparse
import sys
from itertools import pairwise

import numpy as np

from benchmarks import data, invented

FIRST_WORDS = 100_000  # the law holds only for long texts
TOLERANCE = 0.1


def growth(texts):
    """Rows of messages, running words, different words and different pairs, at each doubling."""
    rows, length, words, pairs = [], 0, set(), set()
    for number, text in enumerate(texts, 1):
        found = invented.WORD.findall(text.lower())
        length += len(found)
        words.update(found)
        pairs.update(map(hash, pairwise(found)))
        row = number, length, len(words), len(pairs)
        if length >= FIRST_WORDS * 2 ** len(rows):
            rows.append(row)
    return np.array([*rows, row])


def fitted(rows):
    """K and beta, for words and for pairs."""
    betas, logs = np.polyfit(np.log(rows[:, 1]), np.log(rows[:, 2:]), 1)
    return np.exp(logs), betas


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=200_000)
    size = parser.parse_args().messages
    curves = {
        mailbox: growth(post.text for post in invented.real_posts(mailbox))
        for mailbox in data.MAILBOXES
    }
    curves["all three"] = np.vstack(list(curves.values()))
    mails = invented.Writer().history(size)
    curves["invented"] = growth(invented.post_of(mail.raw).text for mail in mails)
    print(f"{'':10} {'words: K':>9} {'beta':>6} {'pairs: K':>9} {'beta':>6}")
    for name, rows in curves.items():
        laws = zip(*fitted(rows), strict=True)
        print(f"{name:10}", *(f"{k:9.2f} {beta:6.3f}" for k, beta in laws))
    ks, betas = fitted(curves["all three"])
    rows = curves["invented"]
    shares = rows[:, 2:] / (ks * rows[:, 1:2] ** betas)
    print(f"\n{'messages':>9} {'words':>11} {'different':>10} of the law {'pairs':>10} of the law")
    for (messages, length, words, pairs), share in zip(rows, shares, strict=True):
        print(
            f"{messages:9,} {length:11,} {words:10,} {share[0]:10.2f} {pairs:10,} {share[1]:10.2f}"
        )
    if abs(shares[:, 0] - 1).max() > TOLERANCE:
        sys.exit(f"The vocabulary is more than {TOLERANCE:.0%} from the law")


if __name__ == "__main__":
    main()
