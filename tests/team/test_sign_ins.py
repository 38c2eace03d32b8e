import pytest
from sqlalchemy import select, update

from sixway.errors import UserError
from sixway.store.schema import sign_ins
from sixway.team.sign_ins import (
    Attempts,
    Team,
    sign_in_by_oidc,
    sign_in_by_passphrase,
    sign_out,
    signed_in,
)

TEAM = Team("café au lait, twice")
LISTED = Team(members=("Kim@example.org", "@team.example", "sub:42"), oidc=True)


def enter(store, offered=TEAM.passphrase, team=TEAM, name="A\x00 member"):
    return sign_in_by_passphrase(store, team, Attempts(), None, offered, name)


def test_a_sign_in_lasts_until_signing_out_and_the_store_holds_no_token(store):
    member, other = enter(store, "cafe\u0301 au lait, twice "), enter(store)
    assert signed_in(store, TEAM, member.token) == member
    with store.read() as db:
        rows = db.execute(select(sign_ins)).all()
    assert member.token not in repr(rows)
    assert signed_in(store, TEAM, rows[0].token_hash) is None
    sign_out(store, member.token)
    assert signed_in(store, TEAM, member.token) is None
    assert signed_in(store, TEAM, other.token)


@pytest.mark.parametrize(
    ("team", "offered"), [(TEAM, "café"), (TEAM, "\ud800"), (Team(), ""), (Team("short"), "short")]
)
def test_a_wrong_missing_or_short_passphrase_lets_nobody_in(store, team, offered):
    with pytest.raises(UserError, match="not the team's passphrase"):
        enter(store, offered, team)


def test_a_new_passphrase_or_time_signs_everyone_out(store):
    token = enter(store).token
    assert signed_in(store, Team("another passphrase"), token) is None
    assert signed_in(store, LISTED, token) is None
    with store.write() as db:
        db.execute(update(sign_ins).values(expires=1.0))
    assert signed_in(store, TEAM, token) is None


def test_the_allow_list(store):
    def claims(email, verified=True, sub="7"):
        return {"email": email, "email_verified": verified, "sub": sub}

    for allowed in (claims("kim@EXAMPLE.org"), claims("a@team.example"), claims(None, None, "42")):
        token = sign_in_by_oidc(store, LISTED, allowed).token
        assert signed_in(store, LISTED, token)
        assert signed_in(store, Team(members=("else@example.org",), oidc=True), token) is None
    for refused in (
        claims("lee@example.org"),
        claims("\u212aim@example.org"),
        claims("a@not-team.example"),
        claims("a@team.example@example.net"),
        claims("kim@example.org", verified=False),
        claims("kim@example.org", verified="false"),
        claims("kim@example.org", verified=None),
        claims("sub:42"),
    ):
        with pytest.raises(UserError):
            sign_in_by_oidc(store, LISTED, refused)
