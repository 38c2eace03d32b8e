"""Signing a team's members in and out, by a passphrase or by OIDC.

A sign-in is a secret token that a browser holds. The store keeps only its hash, and so it outlasts
a restart. Wrong guesses at the passphrase are limited, for each client and for all together.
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
MAX_NAME = 80
SIGN_IN_SECONDS = 14 * 24 * 3600
_SUBJECT = "sub:"

# How many wrong passphrases are taken within the window, from one client and from all.
WINDOW_SECONDS = 600
PER_CLIENT = 5
OVERALL = 50

# Each tab that signs in has a token of its own, and the browser's cookie holds only the latest.
# Memory is enough: after a restart every tab has nothing but that cookie.
_of_one_browser: dict[str, set[str]] = {}
_joining = threading.Lock()


@dataclass(frozen=True)
class Team:
    """How this server lets its team in."""

    passphrase: str = field(default="", repr=False)
    members: tuple[str, ...] = ()
    """The allow-list for OIDC: addresses, `@domain`, or `sub:ID`."""
    oidc: bool = False

    @classmethod
    def from_environment(cls, oidc: bool = False) -> "Team":
        """Return the team that SIXWAY_PASSPHRASE and SIXWAY_MEMBERS describe."""
        members = os.environ.get("SIXWAY_MEMBERS", "").replace(",", " ").split()
        return cls(os.environ.get("SIXWAY_PASSPHRASE", "").strip(), tuple(members), oidc)

    @property
    def configured(self) -> bool:
        """Whether any sign-in is set up. Half a set-up counts, so a mistake locks people out."""
        return bool(self.passphrase or self.members or self.oidc)

    @property
    def takes_passphrase(self) -> bool:
        """Whether there is a passphrase that is long enough to be used."""
        return len(self.passphrase) >= MIN_PASSPHRASE

    @property
    def problems(self) -> list[str]:
        """A sentence on each mistake in the set-up."""
        found = []
        if self.passphrase and not self.takes_passphrase:
            found.append(f"SIXWAY_PASSPHRASE needs at least {MIN_PASSPHRASE} characters.")
        if self.oidc and not self.members:
            found.append("OIDC is configured, but SIXWAY_MEMBERS lists nobody.")
        if self.members and not self.oidc:
            found.append("SIXWAY_MEMBERS is set, but Streamlit's secrets have no [auth] section.")
        return found

    def is_passphrase(self, offered: str) -> bool:
        """Return whether this is the team's passphrase."""
        # Hashes are of one length, so the time taken tells nothing of the passphrase's.
        same = hmac.compare_digest(_hashed(offered), _hashed(self.passphrase))
        return same and self.takes_passphrase

    def proof(self, token: str) -> str:
        """Return what ties a sign-in to today's passphrase.

        Without the token, it is no help in guessing the passphrase.
        """
        return hmac.new(token.encode(), _hashed(self.passphrase), "sha256").hexdigest()

    def lists(self, email: str | None, subject: str | None) -> bool:
        """Return whether the allow-list has this person, whose `email` must be a verified one."""
        if not self.oidc:
            return False
        if subject and _SUBJECT + subject in self.members:
            return True
        # Lower-casing other scripts would make look-alikes equal: the Kelvin sign becomes "k".
        if not email or not email.isascii() or email.count("@") != 1:
            return False
        listed = {entry.lower() for entry in self.members}
        return bool(listed & {email.lower(), email[email.index("@") :].lower()})


@dataclass(frozen=True)
class Member:
    """Someone who has been let in."""

    name: str = ""
    token: str | None = field(default=None, repr=False)
    """None for the local user, who does not sign in."""


class Attempts:
    """The recent wrong guesses at the passphrase."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._failures: list[tuple[float, str]] = []
        self._lock = threading.Lock()

    def attempt(self, address: str | None, is_right: Callable[[], bool]) -> bool:
        """Return whether a guess is right, and count it against its client if it is not.

        Past a limit this raises UserError without looking, so even a right guess is refused.
        """
        client = _client(address)
        with self._lock:
            now = self._clock()
            self._failures = [(at, who) for at, who in self._failures if at > now - WINDOW_SECONDS]
            own = [at for at, who in self._failures if who == client]
            everyones = [at for at, _ in self._failures]
            for times, limit in ((own, PER_CLIENT), (everyones, OVERALL)):
                if len(times) >= limit:
                    minutes = math.ceil((times[0] + WINDOW_SECONDS - now) / 60)
                    raise UserError(f"Too many wrong attempts. Try again in {minutes} min.")
            right = is_right()
            if not right:
                self._failures.append((now, client))
            return right


def sign_in_by_passphrase(
    store: Store, team: Team, attempts: Attempts, address: str | None, offered: str, name: str
) -> Member:
    """Sign a member in under the name that they give. Raises UserError for a wrong passphrase."""
    if not attempts.attempt(address, lambda: team.is_passphrase(offered)):
        raise UserError("That is not the team's passphrase.")
    token = new_token()
    return _record(store, token, name, passphrase_proof=team.proof(token))


def sign_in_by_oidc(store: Store, team: Team, claims: Mapping[str, Any]) -> Member:
    """Sign a listed member in, by the `claims` of an identity token that was already checked."""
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
    """Return the member of the first token that holds, if any does.

    A token no longer holds once the passphrase has changed, or its member is off the list.
    """
    for token in dict.fromkeys(filter(None, tokens)):
        found = current_sign_in(store, token_hash(token))
        if found is None:
            continue
        if found.passphrase_proof:
            valid = hmac.compare_digest(found.passphrase_proof, team.proof(token))
        else:
            valid = team.lists(found.email, found.subject)
        if valid:
            return Member(found.name, token)
    return None


def join_sign_ins(tokens: Iterable[str]) -> None:
    """Note that these tokens were seen in one browser, so that they end together."""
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


def new_token() -> str:
    """Return 192 random bits, in hex: chat programs cut a link short at a final `-` or `_`."""
    return secrets.token_hex(24)


def token_hash(token: str) -> str:
    """Return the hash of a token, which is all that the store keeps of it."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _hashed(phrase: str) -> bytes:
    typed = unicodedata.normalize("NFKC", phrase.strip())
    return hashlib.sha256(typed.encode(errors="replace")).digest()


def _with_joined(tokens: Iterable[str]) -> set[str]:
    """Return the hashes of these tokens, and of all that were seen in a browser with them."""
    hashes = set(map(token_hash, tokens))
    return hashes.union(*(_of_one_browser.get(hashed, ()) for hashed in hashes))


def _record(store: Store, token: str, name: str, **grounds: str | None) -> Member:
    """Store a sign-in with the `grounds` on which it was given, and return its member."""
    name = " ".join(clean(name).split())[:MAX_NAME]
    add_sign_in(store, SignIn(token_hash(token), name, time.time() + SIGN_IN_SECONDS, **grounds))
    return Member(name, token)


def _client(address: str | None) -> str:
    """Return whom to count a guess against. One IPv6 subscriber has a whole /64 to choose from."""
    try:
        parsed = ipaddress.ip_address(address or "")
    except ValueError:
        return "unknown"
    if isinstance(parsed, ipaddress.IPv4Address):
        return str(parsed)
    return str(parsed.ipv4_mapped or int(parsed) >> 64)
