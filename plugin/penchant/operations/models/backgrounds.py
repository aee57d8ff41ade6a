"""The general word frequencies that a home's models are set against."""

from collections.abc import Iterable
from contextlib import suppress

from penchant.caches.records import read_record, write_record
from penchant.config.settings import Config
from penchant.home import Home
from penchant_profiles.errors import PenchantError, describe
from penchant_profiles.formats.frequencies import read_frequencies
from penchant_profiles.sources.base import expanded
from penchant_profiles.text.background import Background, by_stem, general_background, highest


def background_for(home: Home, config: Config, languages: Iterable[str]) -> Background:
    listed = listed_frequencies(config)
    return highest([by_stem(listed, one) if listed else _general(home, one) for one in languages])


def listed_frequencies(config: Config) -> dict[str, float] | None:
    if not config.profile.background:
        return None
    path = expanded(config.profile.background)
    try:
        return read_frequencies(path)
    except OSError as error:
        raise PenchantError(f"cannot read the background list {path}: {describe(error)}") from None


def _general(home: Home, language: str) -> Background:
    """Saved, since stemming a language's words takes longer than the rest of a small fit."""
    path = home.cache / f"{language}.background"
    if background := read_record(path, Background):
        return background
    background = general_background(language)
    with suppress(OSError), home.staging() as staging:  # a keeper that starts clears the staging
        write_record(path, background, staging)
    return background
