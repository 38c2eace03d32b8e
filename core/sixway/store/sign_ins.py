"""Sign-ins, each known by the hash of its token."""

import time
from collections.abc import Collection
from dataclasses import asdict, dataclass

from sqlalchemy import delete, insert, select

from sixway.store.database import Store
from sixway.store.schema_sharing import sign_ins


@dataclass(frozen=True)
class SignIn:
    """Its grounds are the proof of a passphrase, or else what an OIDC provider vouched for."""

    token_hash: str
    name: str
    expires: float
    passphrase_proof: str | None = None
    email: str | None = None
    subject: str | None = None


def add_sign_in(store: Store, sign_in: SignIn) -> None:
    """Those that have expired are cleared away."""
    with store.write() as db:
        db.execute(delete(sign_ins).where(sign_ins.c.expires <= time.time()))
        db.execute(insert(sign_ins).values(asdict(sign_in)))


def current_sign_in(store: Store, hashed: str) -> SignIn | None:
    current = (sign_ins.c.token_hash == hashed) & (sign_ins.c.expires > time.time())
    with store.read() as db:
        row = db.execute(select(sign_ins).where(current)).first()
    return SignIn(*row) if row else None


def delete_sign_ins(store: Store, hashes: Collection[str]) -> None:
    with store.write() as db:
        db.execute(delete(sign_ins).where(sign_ins.c.token_hash.in_(hashes)))
