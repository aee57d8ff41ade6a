"""Findings that take long to work out, kept in the cache for the page."""

import shutil
import time
from enum import StrEnum
from functools import partial
from pathlib import Path

import msgspec

from penchant.experiments.findings import Section
from penchant.home import Home
from penchant.operations.errands import errand, in_turn
from penchant.operations.experiments import comparing
from penchant_profiles.document import digest

_LIVE_SECONDS = 600


class Study(StrEnum):
    LIVE = "live"
    REPLAY = "replay"


class Kept(msgspec.Struct, frozen=True):
    stamp: str
    made: float
    sections: list[Section]


class Standing(msgspec.Struct, frozen=True):
    kept: Kept | None
    """The latest, which may be of other settings while the next is worked out."""
    is_working: bool
    failure: str | None


def standing(home: Home, study: Study) -> Standing:
    """Never waits. What is missing or out of date is begun, unless that has just failed."""
    own, stamp = errand(home, study), _stamp(home, study)
    before, kept = own.known, read(home, study)  # in this order, or it could end between them
    if (kept and kept.stamp == stamp) or before.is_coming or not _is_ready(home, study):
        return Standing(kept, before.is_coming, before.failure)
    begin = own.keep_up if before.failure else own.start
    begin(partial(_keep, home, study, stamp), stamp)
    return Standing(kept, not own.known.failure, own.known.failure)


def renew(home: Home, study: Study) -> None:
    stamp = _stamp(home, study)
    errand(home, study).start(partial(_keep, home, study, stamp), stamp)


def read(home: Home, study: Study) -> Kept | None:
    try:
        return msgspec.msgpack.decode((_folder(home) / study).read_bytes(), type=Kept)
    except FileNotFoundError, msgspec.DecodeError:
        return None


def discard(home: Home) -> None:
    shutil.rmtree(_folder(home), ignore_errors=True)


def _is_ready(home: Home, study: Study) -> bool:
    """A replay of a mailbox that is half read would be kept as if it were the answer."""
    states = [home.store.source(name).state() for name in home.config.sources]
    return study is Study.LIVE or (bool(states) and all(one.synced or one.error for one in states))


def _stamp(home: Home, study: Study) -> str:
    config = home.config
    period = time.time() // _LIVE_SECONDS if study is Study.LIVE else 0
    is_read = [bool(home.store.source(name).state().synced) for name in config.sources]
    bearing = config.me, config.sources, config.arms, config.mail, config.profile.ban
    return digest(msgspec.json.encode([bearing, is_read, period]))


def _keep(home: Home, study: Study, stamp: str) -> None:
    sources = set(home.config.sources)
    encoded = in_turn(home, _worked_out, study, stamp)
    home.reload()
    if sources <= home.config.sources.keys():  # or it would name one that was just removed
        with home.staging() as folder:
            (folder / study).write_bytes(encoded)
            _folder(home).mkdir(exist_ok=True)
            (folder / study).replace(_folder(home) / study)


def _worked_out(home: Home, study: Study, stamp: str) -> bytes:
    is_live = study is Study.LIVE
    sections = comparing.observed(home) if is_live else [comparing.replay_mail(home)]
    kept = Kept(stamp, time.time(), sections)
    return msgspec.msgpack.encode(kept, enc_hook=lambda number: number.item())  # numpy's


def _folder(home: Home) -> Path:
    return home.cache / "findings"
