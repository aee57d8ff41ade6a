"""Google's and Microsoft's OAuth endpoints on loopback, as far as RFCs 6749, 7636 and 8628 go."""

import base64
import hashlib
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests import dovecot
from tests.loopback import Handler, serving

CLIENT_ID, CLIENT_SECRET = "client-of-ann", "secret-of-the-client"


class Issuer(Handler):
    def do_GET(self):
        """The user signs in, and the browser is sent back."""
        asked = self.server.asked = dict(parse_qsl(urlsplit(self.path).query))
        answer = urlencode(self.server.consent | {"state": asked["state"]})
        self.answer(302, {}, {"Location": f"{asked['redirect_uri']}?{answer}"})

    def do_POST(self):
        server = self.server
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        server.requests.append((self.path, form.get("grant_type")))
        is_google = self.path == "/token"
        client = form.get("client_id"), form.get("client_secret")
        if server.interruptions:
            self.answer(*server.interruptions.pop(0))
        elif client != (CLIENT_ID, CLIENT_SECRET if is_google else None):
            self.answer(401, {"error": "invalid_client"})
        elif self.path.endswith("/devicecode"):
            server.asked = form
            server.interruptions += server.while_waiting
            codes = {"device_code": "device", "user_code": "WDJB-MJHT"}
            self.answer(
                200, codes | {"verification_uri": server.url, "expires_in": 60, "interval": 0}
            )
        elif not self.is_granted(form):
            self.answer(400, {"error": "invalid_grant", "error_description": "Gone. Trace ID: 7"})
        else:
            token = dovecot.access_token(server.lifetimes.pop(0) if server.lifetimes else 3600)
            reply = {"access_token": token, "token_type": "Bearer", "expires_in": server.expires_in}
            # Only Microsoft rotates. Unlike the real one, this forgets the old token at once.
            if not (is_google and form["grant_type"] == "refresh_token"):
                reply["refresh_token"] = server.refresh_token = f"refresh-{len(server.requests)}-x"
            self.answer(200, reply)

    def is_granted(self, form):
        if form["grant_type"] == "refresh_token":
            return form["refresh_token"] == self.server.refresh_token
        if form["grant_type"] == "urn:ietf:params:oauth:grant-type:device_code":
            return form["device_code"] == "device"
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
        asked = self.server.asked
        return (form["code"], form["redirect_uri"], proof.decode().rstrip("="), "S256") == (
            "the-code",
            asked["redirect_uri"],
            asked["code_challenge"],
            asked["code_challenge_method"],
        )


@contextmanager
def issuing():
    with serving(Issuer) as server:
        server.lifetimes = []
        server.while_waiting = [(400, {"error": "authorization_pending"})]
        server.consent, server.refresh_token, server.expires_in = {"code": "the-code"}, None, 3600
        yield server
