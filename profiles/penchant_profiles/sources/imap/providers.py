"""The large mail providers: where their servers are, and what to do when a login fails."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal
from urllib.parse import quote

from penchant_profiles.errors import PenchantError

LOOPBACK = ("127.0.0.1", "localhost", "::1")


@dataclass(frozen=True, slots=True)
class Provider:
    title: str
    hosts: tuple[str, ...]
    """The first is the one to use."""
    domains: str
    """Patterns, with spaces between."""
    password_advice: str
    token_advice: str = "check that the token is for this account and allows IMAP"
    oauth: Literal["google", "microsoft"] | None = None
    takes_passwords: bool = True
    certificate_advice: str = "for a private authority, give --ca-file"
    connection_advice: str = ""
    scheme: str = "imaps"
    port: int = 993

    def has_address(self, address: str) -> bool:
        _, at, domain = address.lower().rpartition("@")
        return bool(at) and any(fnmatchcase(domain, one) for one in self.domains.split())


def _worldwide(*names: str) -> str:
    """Never `name.*`, which would send Yahoo the password for yahoo.example.org."""
    return " ".join(f"{name}.{end}" for name in names for end in _ENDINGS.split())


_ENDINGS = "com co.uk com.ar com.au com.br com.mx ca de es fr ie it"

OTHER = Provider("", (), "", "check the password; most providers want an app password")

GMAIL = Provider(
    "Gmail",
    ("imap.gmail.com", "imap.googlemail.com"),
    "gmail.com googlemail.com",
    "Gmail takes an app password, not your usual one: turn on 2-step verification and make one at "
    "https://myaccount.google.com/apppasswords, or use OAuth with --client-id",
    "sign in as this very address, and allow the scope https://mail.google.com/",
    oauth="google",
)

_MICROSOFT = Provider(
    "Microsoft",
    ("outlook.office365.com", "outlook.office.com", "imap-mail.outlook.com"),
    _worldwide("outlook", "hotmail", "live") + " hotmail.nl live.nl msn.com *.onmicrosoft.com",
    "Microsoft takes no passwords, not even app passwords: give --client-id with the id of an "
    "application registered at https://entra.microsoft.com, or --token-command",
    "sign in as this very address, allow the scope IMAP.AccessAsUser.All, and have IMAP turned on "
    "for the mailbox, in Outlook.com's settings or by your administrator",
    oauth="microsoft",
    takes_passwords=False,
)

PROVIDERS = {
    "gmail": GMAIL,
    "microsoft": _MICROSOFT,
    "outlook": _MICROSOFT,
    "icloud": Provider(
        "iCloud",
        ("imap.mail.me.com",),
        "icloud.com me.com mac.com",
        "iCloud takes an app-specific password, made at https://account.apple.com; the user is "
        "your iCloud address, or else the part of it before the @",
    ),
    "fastmail": Provider(
        "Fastmail",
        ("imap.fastmail.com",),
        "fastmail.com fastmail.fm",
        "Fastmail takes an app password, made under Settings, Privacy & Security; "
        "its Basic plan has no IMAP",
    ),
    "yahoo": Provider(
        "Yahoo",
        ("imap.mail.yahoo.com",),
        _worldwide("yahoo") + " yahoo.co.in ymail.com rocketmail.com",
        "Yahoo takes an app password, made under Account Security; "
        "a few bad logins lock the account for about an hour",
    ),
    "proton": Provider(
        "Proton Bridge",
        ("127.0.0.1",),
        "proton.me protonmail.com protonmail.ch pm.me",
        "use the password that Proton Bridge shows for this account, not your Proton password",
        certificate_advice="export Proton Bridge's certificate in its advanced settings, "
        "and give that cert.pem as --ca-file",
        connection_advice="start Proton Bridge, which needs a paid plan; if it shows a port other "
        "than 1143, add the account as imap://ADDRESS@127.0.0.1:PORT",
        scheme="imap",
        port=1143,
    ),
}


def url_for(target: str, name: str | None = None) -> str:
    """An account's URL, from that or from a mail address. Nothing is looked up on the network."""
    if "://" in target:
        if name:
            raise PenchantError("--provider goes with a mail address, not with a URL")
        return target
    user = target.strip()
    local, _, domain = user.partition("@")
    # Not repeated, in case it is USER:PASSWORD@HOST.
    if not (local and domain) or "@" in domain or any(one in user for one in ":/ <>"):
        raise PenchantError(
            "an account is given as a mail address, as imaps://USER@HOST, "
            "or as imap://USER@HOST for STARTTLS"
        )
    provider = PROVIDERS[name] if name else _by_address(user)
    if provider is OTHER:
        raise PenchantError(
            f"the mail server for {domain} is not known: give --provider with one of "
            f"{', '.join(PROVIDERS)}, or name the server, as in imaps://{user}@HOST"
        )
    return f"{provider.scheme}://{quote(user, safe='@+')}@{provider.hosts[0]}:{provider.port}"


def provider_at(user: str, host: str, port: int) -> Provider:
    if host not in LOOPBACK:
        return next((one for one in PROVIDERS.values() if host in one.hosts), OTHER)
    proton = PROVIDERS["proton"]
    return proton if port == proton.port or proton.has_address(user) else OTHER


def _by_address(address: str) -> Provider:
    return next((one for one in PROVIDERS.values() if one.has_address(address)), OTHER)
