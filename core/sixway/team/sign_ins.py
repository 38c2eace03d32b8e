"""How this server lets its team in.

Sign members in and out. A sign-in lives in the store, so it outlasts a restart.

Limit wrong guesses at the passphrase, for each client and for all together.

Secrets that a browser holds, of which the store keeps only a hash.
"""

import hashlib
import hmac
import ipaddress
import math
import os
import secrets
import threading
import time
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sixway.errors import UserError
from sixway.inputs import clean
from sixway.store import Store
from sixway.store.sharing import SignIn, add_sign_in, current_sign_in, delete_sign_ins

MIN_PASSPHRASE = 12
_SUBJECT = "sub:"

SIGN_IN_SECONDS = 14 * 24 * 3600
MAX_NAME = 80

# Each tab that signs in has a token of its own, and the browser's cookie holds only the latest.
# Memory is enough: after a restart every tab has nothing but that cookie.
_of_one_browser: dict[str, set[str]] = {}
_joining = threading.Lock()

WINDOW_SECONDS = 600
PER_CLIENT = 5
OVERALL = 50


@dataclass(frozen=True)
class Team:
    passphrase: str = field(default="", repr=False)
    members: tuple[str, ...] = ()
    """The allow-list for OIDC: addresses, `@domain`, or `sub:ID`."""
    oidc: bool = False

    @classmethod
    def from_environment(cls, oidc: bool = False) -> "Team":
        members = os.environ.get("SIXWAY_MEMBERS", "").replace(",", " ").split()
        return cls(os.environ.get("SIXWAY_PASSPHRASE", "").strip(), tuple(members), oidc)

    @property
    def configured(self) -> bool:
        """Half a configuration counts too, so that a mistake locks people out, not in."""
        return bool(self.passphrase or self.members or self.oidc)

    @property
    def takes_passphrase(self) -> bool:
        return len(self.passphrase) >= MIN_PASSPHRASE

    @property
    def problems(self) -> list[str]:
        found = []
        if self.passphrase and not self.takes_passphrase:
            found.append(f"SIXWAY_PASSPHRASE needs at least {MIN_PASSPHRASE} characters.")
        if self.oidc and not self.members:
            found.append("OIDC is configured, but SIXWAY_MEMBERS lists nobody.")
        if self.members and not self.oidc:
            found.append("SIXWAY_MEMBERS is set, but Streamlit's secrets have no [auth] section.")
        return found

    def is_passphrase(self, offered: str) -> bool:
        # Hashes are of one length, so the time taken tells nothing of the passphrase's.
        same = hmac.compare_digest(_hashed(offered), _hashed(self.passphrase))
        return same and self.takes_passphrase

    def proof(self, token: str) -> str:
        """Ties a sign-in to today's passphrase. Without the token it is no help in guessing it."""
        return hmac.new(token.encode(), _hashed(self.passphrase), "sha256").hexdigest()

    def lists(self, email: str | None, subject: str | None) -> bool:
        """`email` must be one that the provider has verified."""
        if not self.oidc:
            return False
        if subject and _SUBJECT + subject in self.members:
            return True
        # Lower-casing other scripts would make look-alikes equal: the Kelvin sign becomes "k".
        if not email or not email.isascii() or email.count("@") != 1:
            return False
        listed = {entry.lower() for entry in self.members}
        return bool(listed & {email.lower(), email[email.index("@") :].lower()})


def _hashed(phrase: str) -> bytes:
    typed = unicodedata.normalize("NFKC", phrase.strip())
    return hashlib.sha256(typed.encode(errors="replace")).digest()


@dataclass(frozen=True)
class Member:
    name: str = ""
    token: str | None = field(default=None, repr=False)
    """None for the local user, who does not sign in."""


class Attempts:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._failures: list[tuple[float, str]] = []
        self._lock = threading.Lock()

    def attempt(self, address: str | None, is_right: Callable[[], bool]) -> bool:
        """Past a limit the guess is not looked at, so even a right one is refused."""
        client = _client(address)
        with self._lock:
            now = self._clock()
            self._failures = [f for f in self._failures if f[0] > now - WINDOW_SECONDS]
            own = [failure for failure in self._failures if failure[1] == client]
            for failures, limit in ((own, PER_CLIENT), (self._failures, OVERALL)):
                if len(failures) >= limit:
                    minutes = math.ceil((failures[0][0] + WINDOW_SECONDS - now) / 60)
                    raise UserError(f"Too many wrong attempts. Try again in {minutes} min.")
            if not (right := is_right()):
                self._failures.append((now, client))
            return right


def sign_in_by_passphrase(
    store: Store, team: Team, attempts: Attempts, address: str | None, offered: str, name: str
) -> Member:
    if not attempts.attempt(address, lambda: team.is_passphrase(offered)):
        raise UserError("That is not the team's passphrase.")
    token = new_token()
    return _record(store, token, name, passphrase_proof=team.proof(token))


def sign_in_by_oidc(store: Store, team: Team, claims: Mapping[str, Any]) -> Member:
    """`claims` are those of an identity token that has already been checked."""
    claimed, subject = str(claims.get("email") or ""), str(claims.get("sub") or "")
    email = claimed if claims.get("email_verified") in (True, "true") else None
    if team.lists(email, subject):
        return _record(store, new_token(), email or claimed, email=email, subject=subject)
    if email:
        raise UserError(f"{email} is not on this team's list. Ask whoever runs this server.")
    raise UserError(
        "Your provider did not confirm your e-mail address. Ask whoever runs this server to add "
        f"sub:{subject} to the team's list."
    )


def signed_in(store: Store, team: Team, *tokens: str | None) -> Member | None:
    """By the first token that holds. None holds once the passphrase or the list has changed."""
    for token in dict.fromkeys(filter(None, tokens)):
        if (found := current_sign_in(store, token_hash(token))) is None:
            continue
        if found.passphrase_proof:
            valid = hmac.compare_digest(found.passphrase_proof, team.proof(token))
        else:
            valid = team.lists(found.email, found.subject)
        if valid:
            return Member(found.name, token)
    return None


def join_sign_ins(tokens: Iterable[str]) -> None:
    """These have been seen in one browser, so they end together."""
    with _joining:
        group = _with_joined(tokens)
        _of_one_browser.update(dict.fromkeys(group, group))


def sign_out(store: Store, *tokens: str) -> None:
    """End these sign-ins, and all the others of their browser."""
    with _joining:
        group = _with_joined(tokens)
    delete_sign_ins(store, group)
    for hashed in group:
        _of_one_browser.pop(hashed, None)


def _with_joined(tokens: Iterable[str]) -> set[str]:
    hashes = set(map(token_hash, tokens))
    return hashes.union(*(_of_one_browser.get(hashed, ()) for hashed in hashes))


def _record(store: Store, token: str, name: str, **grounds: str | None) -> Member:
    name = " ".join(clean(name).split())[:MAX_NAME]
    add_sign_in(store, SignIn(token_hash(token), name, time.time() + SIGN_IN_SECONDS, **grounds))
    return Member(name, token)


def _client(address: str | None) -> str:
    """One IPv6 subscriber has a whole /64 to choose from."""
    try:
        parsed = ipaddress.ip_address(address or "")
    except ValueError:
        return "unknown"
    if isinstance(parsed, ipaddress.IPv4Address):
        return str(parsed)
    return str(parsed.ipv4_mapped or int(parsed) >> 64)


def new_token() -> str:
    """192 random bits, in hex: chat programs cut a link short at a final `-` or `_`."""
    return secrets.token_hex(24)


def token_hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
