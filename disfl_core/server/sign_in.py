"""Who may use the app, and on which addresses it may be served."""

import ipaddress
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from disfl_core.errors import DisflError

_PROVIDER_SETTINGS = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")
_SHORTEST_SECRET = 32
_GOOGLE = ("https://accounts.google.com", "accounts.google.com")


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address((host or "").strip("[]")).is_loopback
    except ValueError:
        return False


@dataclass(frozen=True)
class SignIn:
    allowed: frozenset[str]
    """E-mail addresses, and whole domains as ``@example.org``."""
    host: str
    """The name that visitors reach the app by."""
    trusts_unverified: bool = False

    def allows(self, email: str) -> bool:
        user, _, domain = email.lower().rpartition("@")
        return bool(user) and not self.allowed.isdisjoint({f"{user}@{domain}", f"@{domain}"})

    def admit(self, claims: Mapping[str, Any]) -> str:
        """The address of someone whom the provider has identified, if they may come in."""
        email = str(claims.get("email") or "")
        # Lower-casing can turn a look-alike letter into an ASCII one, and so into someone else's address.
        if not email.isascii() or not self.allows(email):
            raise DisflError(f"{email or 'An account without an e-mail address'} is not on this app's allow-list")
        email, domain = email.lower(), email.lower().rpartition("@")[2]
        # Microsoft's word on an address is `xms_edov`, which no other setting may overrule.
        verdicts = [str(claims[name]).lower() for name in ("email_verified", "xms_edov") if name in claims]
        if not (set(verdicts) <= {"true", "1"} if verdicts else self.trusts_unverified):
            raise DisflError(f"your sign-in provider has not verified the address {email}")
        # Anyone can make a personal Google account on a work address, and keeps it when they leave.
        from_google = claims.get("iss") in _GOOGLE or "hd" in claims
        managed = domain == "gmail.com" or str(claims.get("hd", "")).lower() == domain
        if from_google and not managed and email not in self.allowed:
            raise DisflError(f"{email} is a Google account that {domain} does not manage; use your work account")
        return email


def _section(secrets: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    return secrets[name] if isinstance(secrets.get(name), Mapping) else {}


def sign_in_settings(secrets: Mapping[str, Any]) -> SignIn | None:
    """From Streamlit's secrets. None if they do not ask for sign-in."""
    if "disfl" not in secrets:
        return None
    ours, provider = _section(secrets, "disfl"), _section(secrets, "auth")
    allowed = ours.get("allowed")
    if not isinstance(allowed, list) or not allowed or not all(isinstance(one, str) and "@" in one for one in allowed):
        raise DisflError('secrets.toml: [disfl] needs a list such as allowed = ["name@example.org", "@example.com"]')
    if missing := [name for name in _PROVIDER_SETTINGS if not provider.get(name)]:
        raise DisflError(f"secrets.toml: sign-in needs {', '.join(missing)} under [auth]")
    if len(str(provider["cookie_secret"])) < _SHORTEST_SECRET:
        raise DisflError(f"secrets.toml: cookie_secret needs at least {_SHORTEST_SECRET} random characters")
    address = urlsplit(str(provider["redirect_uri"]))
    if not address.hostname or not address.path.endswith("/oauth2callback"):
        raise DisflError("secrets.toml: redirect_uri must be the app's own address followed by /oauth2callback")
    entries = frozenset(one.strip().lower().removeprefix("*") for one in allowed)
    return SignIn(entries, address.hostname, ours.get("trust_unverified_email") is True)


def require_sign_in_beyond_loopback(hosts: Iterable[str | None], sign_in: SignIn | None) -> None:
    """`hosts` are the address to listen on and the names to answer to. No address means every interface."""
    for host in hosts:
        if sign_in is None and not is_loopback(host):
            raise DisflError(
                f"refusing to serve on {host or 'every address'} without sign-in: anyone who reached it could read "
                "your transcripts; give it a secrets file with [auth] and [disfl] (see docs/teams.md), or use 127.0.0.1"
            )
