"""The one decision, for screens, downloads and routes alike."""

from collections.abc import Mapping

from sixway.store import Store
from sixway.team.local import Listening, is_local
from sixway.team.sign_ins import Member, signed_in
from sixway.team.team import Team


def member_of(
    store: Store,
    team: Team,
    listening: Listening,
    headers: Mapping[str, str],
    token: str | None,
    needs_origin: bool = True,
) -> Member | None:
    """None for a visitor."""
    if team.configured:
        return signed_in(store, team, token)
    return Member() if is_local(listening, headers, needs_origin) else None
