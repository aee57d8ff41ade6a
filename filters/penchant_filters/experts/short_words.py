"""The letters and numbers of a topic. Vectors lack them, yet vitamin D is not vitamin C."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from penchant_filters.experts.library import Uses
from penchant_profiles.document import Document
from penchant_profiles.text.analyser import own_words, readings
from penchant_profiles.text.languages import FALLBACK

_TOKEN = re.compile(r"[^\W_]+(?:['’.][^\W_]+)*[+#]*")
_SHORT = re.compile(r"[A-Za-z]|\d[\d.]*")
_JOINT, _END = r"[\s‐–-]{0,3}", r"(?![\w+#&'’]|\.\w)"


def short_words(topic: str) -> list[re.Pattern[str]]:
    """Each with the word that it belongs to ("type 2", "k-means"), or else alone, in capitals."""
    tokens, found = list(_TOKEN.finditer(topic)), []
    for at, token in enumerate(tokens):
        if not _SHORT.fullmatch(token[0]):
            continue
        short, is_last = re.escape(token[0]), at == len(tokens) - 1
        before = tokens[at - 1][0] if at else ""
        if not is_last and topic[token.end()] == "-":
            found.append(rf"(?i)\b{short}{_JOINT}{re.escape(tokens[at + 1][0].removesuffix('s'))}")
        elif readings(before, [FALLBACK]) and (is_last or short != "a"):
            found.append(rf"(?i)\b{re.escape(before)}s?{_JOINT}{short}{_END}")
        elif short.upper() not in ("A", "I"):
            found.append(rf"(?<![\w&.'’°\\-]){short.upper()}{_END}")
    return list(map(re.compile, found))


def short_uses(
    patterns: Sequence[re.Pattern[str]], documents: Iterable[tuple[int, Document]]
) -> Uses:
    """In those of the documents, given by row, whose author wrote them all."""
    found = []
    for row, document in documents:
        if all(one.search(document.title) or one.search(document.text) for one in patterns):
            title, text = own_words(document)
            in_text = min(len(one.findall(text)) for one in patterns)
            if (in_title := all(one.search(title) for one in patterns)) or in_text:
                found.append((row, in_text, in_title))
    rows, in_texts, in_titles = np.array(found, np.int64).reshape(-1, 3).T
    return Uses(rows, in_texts.astype(np.float64), in_titles > 0)
