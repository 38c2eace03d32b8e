"""Sign members in and out. A sign-in lives in the store, so it outlasts a restart."""

import hmac
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import delete, insert, select

from sixway.errors import UserError
from sixway.inputs import clean
from sixway.store import Store
from sixway.store.schema_sharing import sign_ins
from sixway.team.attempts import Attempts
from sixway.team.team import Team
from sixway.team.tokens import new_token, token_hash

SIGN_IN_SECONDS = 14 * 24 * 3600
MAX_NAME = 80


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


def signed_in(store: Store, team: Team, token: str | None) -> Member | None:
    """None too once the passphrase has changed, or the member has left the list."""
    if not token:
        return None
    current = (sign_ins.c.token_hash == token_hash(token)) & (sign_ins.c.expires > time.time())
    with store.read() as db:
        row = db.execute(select(sign_ins).where(current)).first()
    if row is None:
        return None
    if row.passphrase_proof:
        valid = hmac.compare_digest(row.passphrase_proof, team.proof(token))
    else:
        valid = team.lists(row.email, row.subject)
    return Member(row.name, token) if valid else None


def sign_out(store: Store, token: str) -> None:
    with store.write() as db:
        db.execute(delete(sign_ins).where(sign_ins.c.token_hash == token_hash(token)))


def _record(store: Store, token: str, name: str, **grounds: str | None) -> Member:
    name, now = " ".join(clean(name).split())[:MAX_NAME], time.time()
    row = {"token_hash": token_hash(token), "name": name, "expires": now + SIGN_IN_SECONDS}
    with store.write() as db:
        db.execute(delete(sign_ins).where(sign_ins.c.expires <= now))
        db.execute(insert(sign_ins).values(**row, **grounds))
    return Member(name, token)
