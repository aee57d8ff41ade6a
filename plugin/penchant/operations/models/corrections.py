"""Pins and bans as they stand in the config, which a model or the log may not know of yet."""

from collections.abc import Iterable
from dataclasses import replace

from penchant.home import Home
from penchant.operations.models.freshness import current_snapshot
from penchant_filters.score import Reason, Score
from penchant_profiles.text.analyser import readings
from penchant_profiles.text.languages import FALLBACK


class Corrections:
    def __init__(self, home: Home, languages: Iterable[str] = ()) -> None:
        self._config, self._languages = home.config, {FALLBACK, *languages}
        self._pins = {words: pin for pin in self._config.profile.pin for words in self._read(pin)}
        self.banned = {words for ban in self._config.profile.ban for words in self._read(ban)}

    def pin_of(self, term: str) -> str | None:
        """As the config spells it."""
        return next((self._pins[words] for words in self._read(term) if words in self._pins), None)

    def is_banned(self, term: str) -> bool:
        """A ban takes the phrases that hold it along, unless they are pinned."""
        return not self.pin_of(term) and any(
            words[start:end] in self.banned
            for words in self._read(term)
            for end in range(len(words) + 1)
            for start in range(end)
        )

    def applied_to(self, score: Score) -> Score:
        """Without banned terms, or sources that have been removed, among its reasons."""
        reasons = map(self._corrected, score.reasons)
        return Score(score.value, tuple(one for one in reasons if one.term))

    def _corrected(self, reason: Reason) -> Reason:
        if reason.kind not in ("profile", "learned"):
            return reason
        terms = [term for term in reason.term.split(", ") if not self.is_banned(term)]
        sources = [one for one in reason.sources if one in ("pinned", *self._config.sources)]
        return replace(reason, term=", ".join(terms), sources=tuple(sources))

    def _read(self, term: str) -> set[tuple[int, ...]]:
        return readings(term, self._languages)


def is_refitting(home: Home) -> bool:
    """The model has yet to follow the settings, and nothing keeps a daemon from seeing to that."""
    return current_snapshot(home) is None and not home.store.troubles()


def languages_of(home: Home, keys: Iterable[int]) -> set[str]:
    return {one for vector in home.vectors.read(keys).values() for one in vector.languages}
