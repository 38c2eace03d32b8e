"""Sign members in and out. A sign-in lives in the store, so it outlasts a restart."""

import hmac
import threading
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sixway.errors import UserError
from sixway.inputs import clean
from sixway.store import Store
from sixway.store.sign_ins import SignIn, add_sign_in, current_sign_in, delete_sign_ins
from sixway.team.attempts import Attempts
from sixway.team.team import Team
from sixway.team.tokens import new_token, token_hash

SIGN_IN_SECONDS = 14 * 24 * 3600
MAX_NAME = 80

# Each tab that signs in has a token of its own, and the browser's cookie holds only the latest.
# Memory is enough: after a restart every tab has nothing but that cookie.
_of_one_browser: dict[str, set[str]] = {}
_joining = threading.Lock()


@dataclass(frozen=True)
class Member:
    name: str = ""
    token: str | None = field(default=None, repr=False)
    """None for the local user, who does not sign in."""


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
