"""The analyser's version, which a home needs before it needs the analyser."""

import Stemmer

_REVISION = 4  # raise it when any text comes out differently: the caches are then rebuilt


def analyser_version() -> str:
    return f"{_REVISION}-{Stemmer.version()}"
