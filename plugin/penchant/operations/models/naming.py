"""The words of the user's name, which sign everything and describe nothing."""

import re
from collections.abc import Collection, Iterable

from penchant.config.settings import Config
from penchant.home import Home
from penchant_profiles.document import Part
from penchant_profiles.text.languages import FALLBACK
from penchant_profiles.text.words import normalise, stem


def own_names(home: Home, config: Config, sources: Iterable[Collection[int]]) -> set[str]:
    """From the config, and from the keys of each source's own documents."""
    names = set(config.names)
    names.update(local for address in config.me if "." in (local := re.split("[+@]", address)[0]))
    aliases = set()
    for keys in sources:
        for person in home.store.documents.people(keys):
            if person.part is Part.ALIAS:
                aliases.add(person.name)
            elif person.part is Part.USER or (
                person.part is Part.AUTHOR and person.address in config.me
            ):
                # "Ann Lee (Glacier Lab)" and "Ann Lee | Acme" say more than a name.
                names.add(re.split(r"[(\[|@]| - | via ", person.name)[0])
    if aliases:
        topics = _ordinary_stems(home, config)
        names.update(word for word in _words(aliases) if stem(word, FALLBACK) not in topics)
    return _words(names) - _words(config.profile.pin)


def _words(names: Iterable[str]) -> set[str]:
    return {word for name in names for word in re.findall(r"[^\W_]+", normalise(name))}


def _ordinary_stems(home: Home, config: Config) -> set[str]:
    """Of what posts, profiles and papers have in lower case: @glaciers writes of a glacier, and
    Ann never of "ann". She may well sign her mail so."""
    stored = home.store.documents
    keys = {one.key for name in config.feeding("profile") for one in stored.own_listings(name)}
    texts = (f"{document.title} {document.text}" for _, document in stored.read(keys))
    words = {word for text in texts for word in re.findall(r"(?<![\w@./])\w+(?![\w@]|\.\w)", text)}
    return {stem(word, FALLBACK) for word in words if word.islower()}
