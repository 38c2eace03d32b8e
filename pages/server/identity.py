"""Who is behind this Streamlit session, and what they are told when the store or disk fails."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pages.server.settings import MEMBER_COOKIE, Locality, root_path, team, values_of
from pages.widgets.display import component, problem
from sixway.errors import CannotWork, UserError, plain_message
from sixway.store import digest, open_store
from sixway.team.sign_ins import Member, sign_in_by_oidc, sign_out, signed_in

CONNECTION_HEADER = "x-sixway-connection"
"""The gate names each WebSocket in this header."""
LOCALITY_HEADER = "x-sixway-locality"
# All else in a session's state may be a member's: a link shown once, a note half typed.
_OWN_STATE = {"admission", "sign-in token", "identity used", "refusal"}

FOR_OUTSIDERS = "This server cannot show that just now. Try again later, or tell whoever runs it."


@dataclass
class Admission:
    """The record that a session has been shown members' screens, and so holds their buttons."""

    member: Member
    keys: set[str] = field(default_factory=set)

    def still_holds(self, locality: Locality) -> bool:
        """Say whether its member is still signed in, or is still the server's owner."""
        if self.member.token is None:
            return locality == Locality.OWNER
        return signed_in(open_store(), team(), self.member.token) is not None


admissions: WeakValueDictionary[str, Admission] = WeakValueDictionary()
"""By the ids of its session and its WebSockets. The session's state keeps each one alive."""


def admit() -> Member | None:
    """Return the member behind this session, or None. It is decided afresh on every rerun."""
    state = st.session_state
    member = _signed_in_member() if team().configured else _owner()
    if is_admitted() and state["admission"].member != member:
        for name in set(state) - _OWN_STATE:
            del state[name]
    if member:
        hold(member)
        admission = state.setdefault("admission", Admission(member))
        admission.member = member
        context = get_script_run_ctx()
        for key in (context and context.session_id, st.context.headers.get(CONNECTION_HEADER)):
            if key:
                admissions[key] = admission
                admission.keys.add(key)
    return member


def _owner() -> Member | None:
    return Member() if session_locality() == Locality.OWNER else None


def _signed_in_member() -> Member | None:
    state, store, configured = st.session_state, open_store(), team()
    member = signed_in(store, configured, state.get("sign-in token"), *_cookie_tokens())
    # Once for a session, or signing out in one tab would be undone by the next click in another.
    if configured.oidc and st.user.get("is_logged_in") and not state.get("identity used"):
        state["identity used"] = True
        try:
            member = member or sign_in_by_oidc(store, configured, st.user)
        except UserError as refusal:
            state["refusal"] = str(refusal)
    return member


def _cookie_tokens() -> list[str]:
    return values_of(MEMBER_COOKIE, st.context.headers.get_all("cookie"))


def session_locality() -> Locality:
    """Return where this session's browser is, as the gate has found."""
    return Locality(st.context.headers.get(LOCALITY_HEADER, Locality.REMOTE))


def connection_mark() -> str:
    """Return a short name for the WebSocket, which is another after each reconnection."""
    return digest(st.context.headers.get(CONNECTION_HEADER, ""))[:8]


def is_admitted() -> bool:
    """Say whether this session has been shown members' screens."""
    return "admission" in st.session_state


def hold(member: Member) -> None:
    """Keep a member's token in the session, since the open WebSocket never gets the new cookie."""
    st.session_state["sign-in token"] = member.token


def turn_away() -> None:
    """Forget that this session was a member's, once a visitor's screen has replaced theirs."""
    if admission := st.session_state.pop("admission", None):
        for key in admission.keys:
            admissions.pop(key, None)


def current_name() -> str:
    """Return the name under which this session's member signed in, if any."""
    admission = st.session_state.get("admission")
    return admission.member.name if admission else ""


def keep_signed_in(member: Member) -> None:
    """Have the browser trade the member's token for a cookie, which a script cannot set."""
    if member.token and member.token not in _cookie_tokens():
        tell_browser(token=member.token, resume=bool(st.user.get("is_logged_in")))


def tell_browser(**data: object) -> None:
    """Send this data to sign_in.js."""
    with st.container(key="sw-unseen"):
        component("sign_in")(key="sign-in cookie", data={"root": root_path(), **data})


def leave(member: Member) -> None:
    """Sign this browser out, in all its tabs."""
    if member.token:
        sign_out(open_store(), member.token, *_cookie_tokens())
    if team().oidc:  # Even after a passphrase: another tab may have left Streamlit's own cookie.
        st.logout()
    else:
        st.rerun()


def show_fault(error: Exception) -> bool:
    """Show an error in plain words if it has any, and say whether it had.

    For whatever a screen, a callback or a fragment lets through. Only members learn of paths.
    """
    if message := plain_message(error):
        problem(message if is_admitted() else FOR_OUTSIDERS)
    return message is not None


def log_faults_briefly() -> None:
    """Have Streamlit log one line, and no traceback, for a fault such as a full disk."""

    def brief(record: logging.LogRecord) -> bool:
        if record.exc_info and isinstance(fault := record.exc_info[1], CannotWork):
            record.msg, record.args, record.exc_info = "sixway: %s", (fault,), None
        return True

    logging.getLogger("streamlit.error_util").addFilter(brief)


@contextmanager
def ending_on_a_fault() -> Iterator[None]:
    """End the starting server with one plain line, where it would print a traceback."""
    try:
        yield
    except Exception as error:
        if (message := plain_message(error)) is None:
            raise
        print(f"sixway: {message}", file=sys.stderr, flush=True)
        os._exit(2)
