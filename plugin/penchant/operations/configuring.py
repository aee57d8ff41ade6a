"""Changes to the set-up: the user's addresses, sources, pins and bans."""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
import tomlkit

from penchant.config.editing import editing
from penchant.config.settings import RESERVED, UNPERSONALISED, Config, address, check_name
from penchant.home import Home, Paths
from penchant.operations.ingesting import Ingested, ingest
from penchant.operations.jobs import Job, request
from penchant.operations.models.choosing import require_model
from penchant.operations.models.modelling import pin_readings
from penchant_filters.mail.styles import MarkStyle
from penchant_profiles.errors import PenchantError
from penchant_profiles.sources.base import SourceSettings, Use, expanded
from penchant_profiles.sources.imap.providers import url_for
from penchant_profiles.sources.kinds import is_paid, kinds, open_source, uses
from penchant_profiles.text.analyser import readings
from penchant_profiles.text.languages import FALLBACK
from penchant_profiles.text.words import normalise
lazy from penchant_profiles.sources.imap.account import Account
lazy from penchant_profiles.sources.imap.grants import forget_grant
lazy from penchant_profiles.sources.imap.source import ImapSource

_LOGINS = (
    {"password_command"},
    {"password_env"},
    {"token_command"},
    {"oauth", "client_id", "tenant"},
)
"""The settings of each way to log in. Choosing one way drops the others."""


class Choices(NamedTuple):
    """What a source is for."""

    use: tuple[Use, ...]
    network: bool

    def made_for(self, settings: SourceSettings) -> SourceSettings:
        if not self.use:
            raise PenchantError("choose at least one use")
        use = settings.use if set(self.use) == set(uses(settings)) else self.use
        return msgspec.structs.replace(settings, use=use, network=self.network)


def initialise(paths: Paths, me: Iterable[str]) -> None:
    """Writes a config, or adds addresses to the one that is there."""
    addresses = [address(one) for one in me]
    with editing(paths.config, create=True) as document:
        _add_addresses(document, addresses)
    with Home(paths):
        pass


def change_addresses(home: Home, added: Iterable[str] = (), dropped: str | None = None) -> None:
    addresses = [address(one) for one in added]
    with editing(home.paths.config) as document:
        _add_addresses(document, addresses)
        listed: Any = document["me"]
        for one in [one for one in listed if address(one) == dropped]:
            listed.remove(one)
    home.reload()


def check_variable(variable: str | None) -> None:
    if (
        variable
        and variable not in os.environ
        and not re.fullmatch(r"[A-Z]+(_[A-Z0-9]+)*", variable)
    ):
        # Not repeated, since it is most likely the password itself.
        raise PenchantError("--password-env takes the name of a variable, without a dollar sign")


def resolved(settings: SourceSettings, provider: str | None = None) -> SourceSettings:
    """With the target checked, and paths made independent of the current folder."""
    ca_file = expanded(settings.ca_file).resolve() if settings.ca_file else None
    if ca_file and not ca_file.is_file():
        raise PenchantError(f"the CA file {settings.ca_file} does not exist")
    target = url_for(settings.target, provider) if settings.kind == "imap" else settings.target
    target = kinds()[settings.kind].load().resolve(target)
    return msgspec.structs.replace(settings, target=target, ca_file=ca_file and str(ca_file))


def name_for(config: Config, settings: SourceSettings, name: str | None) -> str:
    """Adding a source again, by its name or with none, changes its settings."""
    same = [
        other
        for other, one in config.sources.items()
        if (one.kind, one.target) == (settings.kind, settings.target)
    ]
    if name is None:
        return same[0] if same else _free_name(config, settings)
    check_name(name)
    if name in config.sources and name not in same:
        raise PenchantError(f"there is a source named {name} already; choose another --name")
    if (settings.kind == "imap" or is_paid(settings)) and same and name not in same:
        raise PenchantError(f"that account has been added already, as {same[0]}")
    return name


def merged(
    before: SourceSettings | None, settings: SourceSettings, given: Collection[str] = ()
) -> SourceSettings:
    """The old settings under the new. Those in `given` count even where they are the default."""
    new = msgspec.to_builtins(settings) | {key: getattr(settings, key) for key in given}
    chosen = [keys for keys in _LOGINS if keys & new.keys()]
    if len(chosen) > 1:
        raise PenchantError(
            "give only one of --password-command, --password-env, --token-command and --client-id"
        )
    dropped = set().union(*_LOGINS) - chosen[0] if chosen else set()
    old = msgspec.to_builtins(before) or {}
    fields = {key: value for key, value in old.items() if key not in dropped} | new
    try:
        settings = msgspec.convert(fields, SourceSettings)
    except msgspec.ValidationError as error:
        raise PenchantError(str(error).replace("`$.", "`")) from None
    MarkStyle.parse(settings.mark)
    return _with_oauth_settled(settings) if settings.kind == "imap" else settings


def add_source(
    home: Home, name: str, settings: SourceSettings, given: Collection[str] = ()
) -> str | None:
    """Takes `resolved` settings. An account is tried at once; if that fails it is added all the
    same, since the machine may be offline, and the failure is returned."""
    before = home.config.sources.get(name)
    settings = merged(before, settings, given)
    open_source(settings).check_settings()
    failure, me = _meet_account(home, name, settings) if settings.kind == "imap" else (None, [])
    with editing(home.paths.config) as document:
        _add_addresses(document, me)
        sources = document.setdefault("sources", tomlkit.table(is_super_table=True))
        _write_settings(sources.setdefault(name, tomlkit.table()), settings)
    if before and before.oauth and not settings.oauth:
        forget_grant(settings.target, home.paths.data)
    home.reload()
    return failure


def set_choices(home: Home, name: str, choices: Choices) -> None:
    """Touches no other setting, and asks no service."""
    with editing(home.paths.config) as document:
        home.reload()
        sources: Any = document.get("sources")
        settings = choices.made_for(home.config.source(name))
        _write_settings(sources[name], settings)
    home.reload()


def set_terms(home: Home, terms: Sequence[str], how: Literal["pin", "ban"] | None) -> None:
    """As `write_terms`, and the model has followed when this returns."""
    write_terms(home, terms, how)
    request(home, Job.REFRESH)


def write_terms(home: Home, terms: Sequence[str], how: Literal["pin", "ban"] | None) -> None:
    """Pins or bans the terms. With None they count as any other again."""
    typed = [_as_listed(term) for term in terms]
    with editing(home.paths.config) as document:
        home.reload()  # within the lock, or of two quick changes one would be lost
        listed = {"pin": home.config.profile.pin, "ban": home.config.profile.ban}
        for term in typed:
            if how == "pin" and not pin_readings(term, [FALLBACK]):
                raise PenchantError(
                    f"{term!r} cannot be pinned: "
                    "a term is one to three words, none of them a stop word"
                )
            if how == "ban" and not readings(term, [FALLBACK]):
                raise PenchantError(f"{term!r} needs no ban: it is never part of a profile")
            if how is None and term not in map(_as_listed, (*listed["pin"], *listed["ban"])):
                raise PenchantError(f"{term!r} is neither pinned nor banned")
        profile = document.setdefault("profile", tomlkit.table())
        for key, old in listed.items():
            new = [term for term in old if _as_listed(term) not in typed] + typed * (key == how)
            if new != list(old):
                profile[key] = new
    home.reload()


def _as_listed(term: str) -> str:
    return " ".join(normalise(term).split())


def set_interleaving(home: Home, arms: tuple[str, str] | None) -> None:
    for arm in arms or ():
        if arm != UNPERSONALISED:
            require_model(home, arm)
    with editing(home.paths.config) as document:
        document.setdefault("experiment", tomlkit.table())["interleave"] = list(arms or ())
    request(home, Job.REFRESH)
    home.reload()


def _add_addresses(document: tomlkit.TOMLDocument, addresses: Sequence[str]) -> None:
    if isinstance(document.get("me"), str):
        document["me"] = [str(document["me"])]
    listed = document.setdefault("me", [])
    for one in addresses:
        if one not in map(address, listed):
            listed.append(one)


def _write_settings(table: Any, settings: SourceSettings) -> None:
    defaults = SourceSettings(kind="", target="")
    for key, value in msgspec.structs.asdict(settings).items():
        written = list(value) if isinstance(value, tuple) else value
        if value is None:
            table.pop(key, None)
        elif written != table[key] if key in table else value != getattr(defaults, key):
            table[key] = written


def _meet_account(home: Home, name: str, settings: SourceSettings) -> tuple[str | None, list[str]]:
    """Logs in and notes what is there, so that mail counts as new from this moment."""
    source, record = ImapSource(settings, home.paths.data), home.store.source(name)
    user = source.account.address.user
    me = [address(user)] if "@" in user else []
    record.register(settings)
    source.account.allow_login(insist=True)
    try:
        with source.account.connect():
            changes = source.baseline(record)
    except PenchantError as error:
        record.update(error=str(error))
        return str(error), me
    ingest(home, name, changes, Ingested(), lambda: None)
    record.update(error=None)
    return None, me


def _with_oauth_settled(settings: SourceSettings) -> SourceSettings:
    """A client id is enough where the server tells whose OAuth it is."""
    provider = Account(settings).provider
    oauth = settings.oauth or (provider.oauth if settings.client_id else None)
    if settings.client_id and not oauth:
        raise PenchantError("say whose client id it is: --oauth google or --oauth microsoft")
    if (oauth or settings.tenant) and not settings.client_id:
        raise PenchantError("OAuth needs --client-id, of an application that you registered")
    if settings.tenant and oauth != "microsoft":
        raise PenchantError("--tenant is for Microsoft only")
    if not (provider.takes_passwords or oauth or settings.token_command):
        raise PenchantError(provider.password_advice)
    return msgspec.structs.replace(settings, oauth=oauth)


def _free_name(config: Config, settings: SourceSettings) -> str:
    wanted = settings.kind
    if settings.kind in ("folder", "mail", "bibliography"):
        wanted = (
            re.sub(r"[^\w.-]+", "-", Path(settings.target).stem.lower()).strip("-.")[:40] or wanted
        )
    taken = {*config.sources, *RESERVED}
    candidates = (wanted, *(f"{wanted}-{number}" for number in range(2, len(taken) + 3)))
    return next(name for name in candidates if name not in taken)
