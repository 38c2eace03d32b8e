"""Sixway's dashboard: `streamlit run app.py`."""

import os
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware

from core.sharing.public import prepare_public_runs
from core.startup import on_start
from core.store import open_store
from pages.access.gate import Gate
from pages.access.identity import admit, keep_signed_in, turn_away
from pages.access.routes import routes
from pages.access.server import listening, never_look_up_own_address, team
from pages.widgets.navigation import show_member_screen, show_visitor_screen


def main() -> None:
    """Every screen is reached through here. A visitor's session never learns of a member's."""
    if member := admit():
        keep_signed_in(member)
        show_member_screen(member)
    else:
        show_visitor_screen()
        turn_away()


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    never_look_up_own_address()
    store = open_store()
    on_start(store)
    if not team().configured and not listening().privately:
        prepare_public_runs(store)
    if url := os.environ.pop("SIXWAY_OPEN", None):  # Set by `sixway serve` on a desktop.
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    yield


# A callable entry point: with a script, a deep link to a fresh server would skip this file.
app = st.App(main, lifespan=lifespan, routes=routes(), middleware=[Middleware(Gate)])
