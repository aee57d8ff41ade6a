"""Checks of the set-up and of every source. None changes anything on a server."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from penchant.home import Home
from penchant_profiles.errors import PenchantError, ServiceError, UnreadableError, describe
from penchant_profiles.sources.base import Role, Source, SourceSettings
from penchant_profiles.sources.disk.tree import LocalSource
from penchant_profiles.sources.kinds import kinds, open_source
from penchant_profiles.user_folders import PRIVATE_MARKER
lazy from penchant_filters.search.engine import how_to_install, is_installed
lazy from penchant_profiles.sources.imap.account import Account
lazy from penchant_profiles.sources.imap.connection import Connection
lazy from penchant_profiles.sources.imap.folders import Folder
lazy from penchant_profiles.sources.online import OnlineSource

type Status = Literal["ok", "warning", "failed"]
type _Finding = tuple[str, Status, str]

LARGE_INDEX = 100_000  # documents

_FOLDERS_ASKED = 10
_KEY_ADVICE = "give a valid API key with --password-env"


@dataclass(frozen=True, slots=True)
class Check:
    source: str | None
    check: str
    status: Status
    """With a warning, Penchant works, but less well."""
    detail: str


def examine(home: Home) -> Iterator[Check]:
    yield from (Check(None, *finding) for finding in _set_up(home))
    for name, settings in home.config.sources.items():
        subject = "source"
        try:
            subject, findings = _checks_of(home, open_source(settings))
            for finding in findings:
                yield Check(name, *finding)
        except Exception as error:  # no source may stop the rest
            yield Check(name, subject, "failed", describe(error))


def _set_up(home: Home) -> Iterator[_Finding]:
    if home.config.me:
        yield "me", "ok", ", ".join(home.config.me)
    else:
        has_mail = any(kinds()[one.kind].is_mail for one in home.config.sources.values())
        status: Status = "failed" if has_mail else "warning"
        yield "me", status, "no mail counts as yours; run `penchant init --me ADDRESS`"
    yield from _engine(home)
    snapshot = home.snapshots.current()
    if snapshot and snapshot.has_profile:
        yield "profile", "ok", "`penchant profile` shows it"
    elif not home.config.feeding("profile"):
        yield "profile", "failed", "none yet; add what you wrote with `penchant source add`"
    else:
        advice = "run `penchant sync`, and check that a source holds your own writing"
        yield "profile", "failed", f"none yet; {advice}"


def _engine(home: Home) -> Iterator[_Finding]:
    engine = home.config.search.engine
    size = len(home.store.documents.searchable(home.config.feeding("search")))
    if not is_installed(engine):
        yield "engine", "failed", how_to_install(engine)
    elif engine == "whoosh" and size > LARGE_INDEX:
        advice = 'set search.engine to "tantivy"'
        if not is_installed("tantivy"):
            advice = f'run `pip install ".[tantivy]"` in your clone of Penchant, and {advice}'
        gain = f"for an index of {size:,} documents in about a third of the space"
        yield "engine", "warning", f"{gain}, {advice}"


def _checks_of(home: Home, source: Source) -> tuple[str, Iterator[_Finding]]:
    if source.settings.kind == "imap":
        return "login", _account(home, source.settings)
    if isinstance(source, LocalSource):
        return "path", _path(source)
    return "service", _service(source)


def _path(source: LocalSource) -> Iterator[_Finding]:
    root = source.root
    try:
        is_empty = _is_empty(root)
    except OSError as error:
        advice = "mend its permissions" if isinstance(error, PermissionError) else "mount it"
        raise PenchantError(f"{root}: {describe(error)}; {advice}, or remove the source") from None
    source.resolve(source.settings.target)
    if os.path.lexists(root / PRIVATE_MARKER):
        yield "path", "failed", f"{root} is not read until its {PRIVATE_MARKER} is deleted"
    elif is_empty:
        yield "path", "warning", f"{root} is empty; if it is on a drive, mount that"
    else:
        yield "path", "ok", f"{root} can be read"


def _is_empty(path: Path) -> bool:
    if path.is_dir():
        return not any(path.iterdir())
    with path.open("rb") as file:
        return not file.read(1)


def _service(source: Source) -> Iterator[_Finding]:
    finding = None
    if isinstance(source, OnlineSource):
        with source.connect() as service:
            try:
                finding = source.check(service)
            except ServiceError as error:
                takes_key = "password_env" in kinds()[source.settings.kind].options
                if takes_key and error.status in (401, 403):
                    raise PenchantError(f"{error} ({_KEY_ADVICE})") from None
                if error.status == 404:
                    raise PenchantError(f"{error} (check the target)") from None
                raise
    yield "service", "ok", finding or "not asked; `penchant status` tells how the last sync went"


def _account(home: Home, settings: SourceSettings) -> Iterator[_Finding]:
    # A hold stays, so that running this again and again is safe.
    account = Account(settings, home.paths.data)
    with account.connect() as connection:
        client, folders = connection.client, connection.folders()
        connection.select(folders[0].name)  # Microsoft may accept a login and then open nothing
        yield "login", "ok", f"{account.address.user} at {account.address.host}"
        how = "STARTTLS" if account.address.scheme == "imap" else "from the start"
        yield "tls", "ok", f"{client.socket().version()}, {how}, certificate verified"
        if sent := [folder.name for folder in folders if folder.role is Role.SENT]:
            yield "sent", "ok", ", ".join(sent)
        else:
            advice = "show it to IMAP in your provider's settings, or name it Sent"
            yield (
                "sent",
                "warning",
                f"no folder of sent mail, so replies are noticed late; {advice}",
            )
        if client.has_capability("IDLE"):
            yield "idle", "ok", "new mail is announced at once"
        else:
            yield "idle", "warning", "not offered, so the daemon asks for new mail on a schedule"
        yield _keywords(_keeps_keywords(connection, folders), settings.mark)
        if settings.mark.startswith("label:") and not connection.is_gmail:
            yield "labels", "failed", "only Gmail has labels; use --mark flag"


def _keywords(are_kept: bool | None, mark: str) -> _Finding:
    if are_kept:
        return "keywords", "ok", "kept, so Penchant's marks can be told from yours"
    if are_kept is None:
        return "keywords", "warning", "cannot tell just now; open your inbox, then try again"
    if mark.startswith("keyword:"):
        return "keywords", "failed", f"not kept, so {mark} cannot be set; use --mark flag"
    return "keywords", "warning", "not kept, so only Penchant's journal tells its flags from yours"


def _keeps_keywords(connection: Connection, folders: list[Folder]) -> bool | None:
    """Only a folder opened for writing tells, and that ends its mail's being \\Recent. So this
    takes one that has no such mail."""
    for folder in folders[:_FOLDERS_ASKED]:
        with suppress(UnreadableError):
            if not connection.client.folder_status(folder.name, ["RECENT"]).get(b"RECENT"):
                return connection.select(folder.name, writable=True).keeps_keywords
    return None
