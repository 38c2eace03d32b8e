"""Share links, each with the report that it shows. A link is known by the hash of its token."""

import time
from dataclasses import asdict, dataclass

from sqlalchemy import exc, insert, select, update

from sixway.errors import UserError
from sixway.store.database import Store
from sixway.store.schema_sharing import shares


@dataclass(frozen=True)
class Share:
    token_hash: str
    run_id: str
    title: str
    author: str
    created: float
    expires: float | None
    revoked: bool
    reveals: str

    @property
    def state(self) -> str:
        expired = self.expires is not None and self.expires <= time.time()
        return "revoked" if self.revoked else "expired" if expired else "active"


_SHARES = select(*(column for column in shares.c if column is not shares.c.report))


def add_share(store: Store, share: Share, report: bytes) -> None:
    try:
        with store.write() as db:
            db.execute(insert(shares).values(**asdict(share), report=report))
    except exc.IntegrityError:
        raise UserError("That run has been deleted.") from None


def list_shares(store: Store) -> list[Share]:
    """Newest first."""
    with store.read() as db:
        return [Share(*row) for row in db.execute(_SHARES.order_by(shares.c.created.desc()))]


def find_share(store: Store, hashed: str) -> Share | None:
    with store.read() as db:
        row = db.execute(_SHARES.where(shares.c.token_hash == hashed)).first()
    return Share(*row) if row else None


def packed_report(store: Store, hashed: str) -> bytes:
    """Empty once the link is revoked or gone."""
    with store.read() as db:
        return db.scalar(select(shares.c.report).where(shares.c.token_hash == hashed)) or b""


def revoke_share(store: Store, hashed: str) -> None:
    """Its report is erased. Its record stays, to show that it was once sent."""
    with store.write() as db:
        revoking = update(shares).where(shares.c.token_hash == hashed)
        db.execute(revoking.values(revoked=True, report=b""))
    store.erase_deleted()
