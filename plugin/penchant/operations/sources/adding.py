"""Adds the sources that need no login: one that was typed into the page, or a file dropped on it.

Only a kind, a target, the uses and the network switch are ever taken, so nothing added here runs a
command or sends a secret.
"""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from msgspec.structs import replace

from penchant.home import Home
from penchant.operations import configuring
from penchant.operations.errands import apart
from penchant.operations.sources import uploads
from penchant_profiles.errors import PenchantError
from penchant_profiles.sources.base import Checkpoint, Found, SourceSettings, expanded
from penchant_profiles.sources.disk.tree import LocalSource
from penchant_profiles.sources.kind import SourceKind
from penchant_profiles.sources.kinds import kinds, open_source
from penchant_profiles.sources.people import FindsPeople
from penchant_profiles.sources.recognising import UnrecognisedError, form_of, kind_of

_WITH_KEY = "--password-env VARIABLE"
_IN_TERMINAL = {
    "imap": ("A mail account needs your password", "imap you@example.org"),
    "x-api": ("X charges for a handle's posts; your archive is free", f"x @you {_WITH_KEY}"),
    "aminer": ("AMiner needs a paid key", f'aminer "Your Name" {_WITH_KEY}'),
    "aminer-dump": ("A dump must be searched for you", 'aminer-dump FILE --author "Your Name"'),
}
_ONE_FOR_A_PERSON = ("linkedin", "linkedin-pdf", "dblp-file")
_DOCUMENTS_COMPARED = 2000


class Proposal(NamedTuple):
    name: str
    settings: SourceSettings
    is_known: bool
    """It is a source already, or the newer export of one."""


def typed_kinds() -> list[str]:
    return [name for name, kind in kinds().items() if _is_ours(kind) and name not in _IN_TERMINAL]


def propose(home: Home, typed: str, kind: str = "") -> Proposal:
    """What adding it would mean. It changes nothing, and asks no service."""
    target = _as_meant(typed)
    is_path = os.path.lexists(expanded(target))
    # A process that opens and closes its own database's files loses SQLite's locks on them.
    if is_path and Path(os.path.realpath(expanded(target))).is_relative_to(
        home.paths.data.resolve()
    ):
        raise PenchantError("that is in Penchant's own folder")
    if kind and kind not in kinds():
        raise PenchantError(f"there is no kind {kind!r}")
    try:
        kind = form_of(kind, target) if kind else kind_of(target)
    except UnrecognisedError as error:
        raise PenchantError(f"{error.cause}; check it, or choose its kind") from None
    _require_no_terminal(kind)
    if issubclass(kinds()[kind].load(), LocalSource) and not expanded(target).is_absolute():
        raise PenchantError("give the whole path, as in ~/Documents")
    source = open_source(SourceSettings(kind=kind, target=target))
    if isinstance(source, FindsPeople) and source.name_to_find():
        raise PenchantError(
            "give your id or the address of your page there; to pick yourself from those who "
            f'have your name, run `penchant source add {kind} "Your Name"`'
        )
    settings = configuring.resolved(source.settings)
    name = configuring.name_for(home.config, settings, None)
    return Proposal(name, home.config.sources.get(name, settings), name in home.config.sources)


def add_typed(
    home: Home, typed: str, kind: str, name: str, choices: configuring.Choices
) -> Proposal:
    proposal = propose(home, typed, kind)
    if proposal.is_known:
        configuring.set_choices(home, proposal.name, choices)
        return proposal
    settings = choices.made_for(proposal.settings)
    name = configuring.name_for(home.config, settings, name.strip() or None)
    configuring.add_source(home, name, settings)
    return Proposal(name, settings, is_known=False)


def add_upload(home: Home, file_name: str, received: Path) -> Proposal:
    """A newer export takes the older one's place, and its source keeps its name and settings.
    `received` is moved, so it must lie in the home."""
    with home.staging() as folder:
        file = received.replace(folder.resolve() / uploads.safe_name(file_name))
        file.chmod(0o600)
        try:
            kind, older = apart(home, _examined, file)
        except PenchantError as error:
            raise PenchantError(str(error).replace(f"{file.parent}/", "")) from None
        try:
            with uploads.lock(home.paths):
                return _kept(home, file, kind, older)
        finally:
            uploads.sweep(home.paths)


def _kept(home: Home, file: Path, kind: str, older: str | None) -> Proposal:
    """An export that lies elsewhere is the user's own file, and is left as it is."""
    home.reload()
    before = home.config.sources.get(older or "")
    target = Path(before.target) if before and uploads.is_upload(home.paths, before) else None
    if target and target.is_file() and target.suffix == file.suffix:
        file.replace(target)  # what is known stays, and only the difference is read
    else:
        target = uploads.place(home.paths, file)
    settings = SourceSettings(kind=kind, target=str(target))
    name = older if older and before else configuring.name_for(home.config, settings, None)
    configuring.add_source(home, name, settings)
    return Proposal(name, home.config.sources[name], is_known=bool(before))


def _as_meant(typed: str) -> str:
    """File managers copy a path in quotes, or as a file: address."""
    target = typed.strip()
    if len(target) > 2 and target[0] == target[-1] and target[0] in "\"'":
        target = target[1:-1]
    if not target or not target.isprintable():
        raise PenchantError("give one address, handle or path")
    return unquote(urlsplit(target).path) if target.startswith("file:///") else target


def _is_ours(kind: SourceKind) -> bool:
    return kind.implementation.startswith("penchant_profiles.")


def _require_no_terminal(kind: str) -> None:
    """There is no telling what another package's kind does with its target."""
    if kind not in typed_kinds():
        foreign = f"The kind {kind} comes from another package", f"{kind} TARGET"
        cause, words = _IN_TERMINAL.get(kind, foreign)
        raise PenchantError(f"{cause}. Add it in a terminal: `penchant source add {words}`")


def _examined(home: Home, file: Path) -> tuple[str, str | None]:
    """Its kind, and the source whose file it is a newer edition of."""
    if not file.stat().st_size:
        raise PenchantError(f"{file} is empty")
    try:
        kind = kind_of(str(file))
    except UnrecognisedError:
        advice = "; if it holds a mailbox or documents, unpack it first" * (file.suffix == ".zip")
        raise PenchantError(f"{file} is not a kind of file that Penchant reads{advice}") from None
    _require_no_terminal(kind)
    settings = configuring.resolved(SourceSettings(kind=kind, target=str(file)))
    next(_documents(home, settings))
    alike = home.config.of_kind(kind)
    if kind in _ONE_FOR_A_PERSON and len(alike) == 1:
        return kind, alike[0]
    return kind, next((name for name in alike if _follows(home, name, file)), None)


def _follows(home: Home, name: str, file: Path) -> bool:
    """A name alone does not tell: two accounts both export an Inbox.mbox. Nor does a shared
    document: one's own papers are in one's library too."""
    settings, record = home.config.sources[name], home.store.source(name)
    is_namesake = Path(settings.target).name.lower() == file.name.lower()
    is_copy = is_namesake and uploads.is_upload(home.paths, settings)
    if not (is_copy or kinds()[settings.kind].is_online_profile):
        return False
    known = {item for container in record.cursors() for item in record.items(container)}
    newer = islice(_documents(home, replace(settings, target=str(file))), _DOCUMENTS_COMPARED)
    return any(found.item in known for found in newer)


def _documents(home: Home, settings: SourceSettings) -> Iterator[Found]:
    """As a first reading would find them. Raises if there is none."""
    is_empty, problems = True, list[str]()
    for change in open_source(settings).changes(home.store.source("")):
        if isinstance(change, Found):
            is_empty = False
            yield change
        elif isinstance(change, Checkpoint):
            problems += change.problems
    if is_empty:
        raise PenchantError(f"{settings.target}: {next(iter(problems), 'has nothing to read')}")
