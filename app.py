"""Sixway's dashboard: `streamlit run app.py`."""

import os
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

# In a checkout, `streamlit run app.py` needs the requirements only, not Sixway itself installed.
if (_SOURCE := Path(__file__).parent / "core").is_dir() and str(_SOURCE) not in sys.path:
    sys.path.insert(0, str(_SOURCE))

from pages.server.gate import AddScript, Gate, routes
from pages.server.identity import (
    admit,
    ending_on_a_fault,
    keep_signed_in,
    log_faults_briefly,
    show_fault,
    turn_away,
)
from pages.server.settings import listening, never_look_up_own_address, print_address_with_key, team
from pages.widgets.navigation import show_member_screen, show_visitor_screen
from sixway.startup import on_start
from sixway.store import open_store
from sixway.team.links import prepare_public_runs
from sixway.team.offered import offers


def main() -> None:
    """Draw the screen for a member or for a visitor.

    Every screen is reached through here. A visitor's session never learns of a member's.
    """
    if member := admit():
        keep_signed_in(member)
        show_member_screen(member)
    else:
        show_visitor_screen()
        turn_away()


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    """Open the store and resume its work as the server starts."""
    never_look_up_own_address()
    log_faults_briefly()
    with ending_on_a_fault():
        # Asked first, since Streamlit's secrets may name the store.
        public = not team().configured and not listening().privately
        store = open_store()
        offers()  # Before any run is resumed, which may be of the host's own contenders.
        on_start(store)
        if public:
            prepare_public_runs(store)
    print_address_with_key()
    if url := os.environ.pop("SIXWAY_OPEN", None):  # Set by `sixway serve` on a desktop.
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    yield


# A callable entry point: with a script, a deep link to a fresh server would skip this file.
app = st.App(
    main,
    lifespan=lifespan,
    routes=routes(),
    middleware=[Middleware(Gate), Middleware(AddScript)],
    on_script_error=show_fault,
)
