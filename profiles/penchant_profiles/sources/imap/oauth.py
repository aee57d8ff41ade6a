"""OAuth 2 with Google and Microsoft: signing in once, and refreshing from then on."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from secrets import token_urlsafe
from typing import Any
from urllib.parse import quote, urlsplit

import msgspec
import requests
from authlib.integrations.base_client import OAuthError
from authlib.integrations.requests_client import OAuth2Session

from penchant_profiles.errors import PenchantError
from penchant_profiles.sources.base import SourceSettings
from penchant_profiles.sources.imap.grants import Grant, save_grant, saved_grant
from penchant_profiles.sources.imap.providers import LOOPBACK
from penchant_profiles.sources.imap.redirect import Redirect

_TIMEOUT_SECONDS = 30
_SIGN_IN_SECONDS = 600
_DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"
_ENDED = ("invalid_grant", "interaction_required", "consent_required")


@dataclass(frozen=True, slots=True)
class _Issuer:
    title: str
    scope: str
    authorise_url: str
    token_url: str
    device_url: str | None
    redirect_host: str
    extras: Mapping[str, str]
    why_ended: str


_MICROSOFT = "https://login.microsoftonline.com/{tenant}/oauth2/v2.0"
_ISSUERS = {
    "google": _Issuer(
        "Google",
        "https://mail.google.com/",
        "https://accounts.google.com/o/oauth2/v2/auth",
        "https://oauth2.googleapis.com/token",
        None,
        "127.0.0.1",
        {"access_type": "offline", "prompt": "consent"},  # or no refresh token may come
        "; while an application is in Testing, that happens every 7 days",
    ),
    "microsoft": _Issuer(
        "Microsoft",
        "https://outlook.office.com/IMAP.AccessAsUser.All offline_access",
        f"{_MICROSOFT}/authorize",
        f"{_MICROSOFT}/token",
        f"{_MICROSOFT}/devicecode",
        "localhost",  # registered as http://localhost, which matches any port
        {},
        "",
    ),
}


class _DeviceCode(msgspec.Struct):
    device_code: str
    user_code: str
    verification_uri: str
    expires_in: float
    interval: float = 5


class _Tokens(msgspec.Struct):
    access_token: str
    refresh_token: str | None = None
    expires_in: float = 3600


class Application:
    """The application that the user registered, acting for one account."""

    def __init__(self, settings: SourceSettings) -> None:
        if not (settings.oauth and settings.client_id):
            raise PenchantError("OAuth needs --client-id, of an application that you registered")
        if settings.base_url and urlsplit(settings.base_url).hostname not in LOOPBACK:
            raise PenchantError("an account's --base-url can only be on this machine")
        self._settings, self._client_id = settings, settings.client_id
        self._issuer = _ISSUERS[settings.oauth]

    def access_token(self, data: Path) -> tuple[str, float]:
        """A new one, and how many seconds it lasts. `data` is the home's data folder."""
        target, issuer = self._settings.target, self._issuer
        again = f"run `penchant source add imap {target} --sign-in`"
        # Read each time, since another process may have signed in or been given a newer one.
        if not (grant := saved_grant(self._settings, data)):
            raise PenchantError(f"no sign-in to {issuer.title} is saved: {again}")
        with self._session(grant.client_secret) as session:
            try:
                reply = session.refresh_token(self._url(issuer.token_url), grant.refresh_token)
            except OAuthError as error:
                if error.error not in _ENDED:
                    raise
                raise PenchantError(
                    f"{issuer.title} has ended the sign-in ({_said(error)}{issuer.why_ended}): "
                    + again
                ) from None
            tokens = _read(reply)
        if tokens.refresh_token and tokens.refresh_token != grant.refresh_token:
            with suppress(OSError):  # on a full disk: Microsoft honours the old one for a while
                save_grant(
                    target, Grant(self._client_id, grant.client_secret, tokens.refresh_token), data
                )
        return tokens.access_token, tokens.expires_in

    def sign_in_by_browser(
        self, user: str, client_secret: str | None, show: Callable[[str, int], None]
    ) -> Grant:
        """`show` is given the page to open, and the local port to which it will lead."""
        issuer, state, verifier = self._issuer, token_urlsafe(32), token_urlsafe(64)
        with Redirect(state) as redirect, self._session(client_secret) as session:
            session.redirect_uri = f"http://{issuer.redirect_host}:{redirect.server_port}"
            extras: dict[str, Any] = {"login_hint": user, **issuer.extras}
            page, _ = session.create_authorization_url(
                self._url(issuer.authorise_url), state, verifier, **extras
            )
            show(page, redirect.server_port)
            answer = redirect.wait(_SIGN_IN_SECONDS)
            if "code" not in answer:
                raise OAuthError(answer.get("error"), answer.get("error_description"))
            reply = session.fetch_token(
                self._url(issuer.token_url), code=answer["code"], code_verifier=verifier
            )
            return self._grant(reply, client_secret)

    def sign_in_by_device(self, show: Callable[[str, str], None]) -> Grant:
        """`show` is given the page to open on any device, and the code to type there."""
        issuer = self._issuer
        if not issuer.device_url:
            raise PenchantError(
                f"{issuer.title} has no device code for mail; use --sign-in browser"
            )
        with self._session(None) as session:
            form = {"client_id": self._client_id, "scope": issuer.scope}
            reply = session.request(
                "POST", self._url(issuer.device_url), withhold_token=True, data=form
            ).json()
            if isinstance(reply, dict) and "error" in reply:
                raise OAuthError(reply["error"], reply.get("error_description"))
            code = msgspec.convert(reply, _DeviceCode, strict=False)
            show(code.verification_uri, code.user_code)
            deadline = time.monotonic() + code.expires_in
            while time.monotonic() < deadline:
                time.sleep(code.interval)
                try:
                    reply = session.fetch_token(
                        self._url(issuer.token_url),
                        grant_type=_DEVICE_GRANT,
                        device_code=code.device_code,
                    )
                except OAuthError as error:
                    if error.error == "slow_down":
                        code.interval += 5
                    elif error.error != "authorization_pending":
                        raise
                else:
                    return self._grant(reply, None)
        raise PenchantError("the code was not entered in time; run the command again")

    def _grant(self, reply: Mapping[str, Any], client_secret: str | None) -> Grant:
        if not (refresh_token := _read(reply).refresh_token):
            raise PenchantError(f"{self._issuer.title} gave no refresh token; allow offline access")
        return Grant(self._client_id, client_secret, refresh_token)

    def _url(self, template: str) -> str:
        url = template.format(tenant=quote(self._settings.tenant or "common", safe=""))
        base_url = self._settings.base_url
        return base_url.rstrip("/") + urlsplit(url).path if base_url else url

    @contextmanager
    def _session(self, client_secret: str | None) -> Iterator[OAuth2Session]:
        title = self._issuer.title
        session = OAuth2Session(
            self._client_id,
            client_secret,
            token_endpoint_auth_method="client_secret_post" if client_secret else "none",
            scope=self._issuer.scope,
            code_challenge_method="S256",
            default_timeout=_TIMEOUT_SECONDS,
        )
        session.max_redirects = 0  # a redirect would take the secrets along
        session.trust_env = not self._settings.base_url
        try:
            with session:
                yield session
        except OAuthError as error:
            raise PenchantError(f"{title} refused the sign-in ({_said(error)})") from None
        except ValueError, msgspec.ValidationError:
            raise PenchantError(f"{title}'s sign-in service gave no usable answer") from None
        except requests.RequestException as error:
            cause = type(error).__name__  # its text holds memory addresses, new at each try
            raise PenchantError(f"cannot reach {title}'s sign-in service ({cause})") from None


def _read(reply: Mapping[str, Any]) -> _Tokens:
    return msgspec.convert(dict(reply), _Tokens, strict=False)


def _said(error: OAuthError) -> str:
    """Without the trace ids and the time, which would make each failure look like a new one."""
    description = str(error.description or "").partition("Trace ID")[0]
    return " ".join(f"{error.error}: {description}".split()).rstrip(":.")[:400]
