"""Sixway's dashboard: `streamlit run app.py`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st

from core.startup import on_start
from core.store import open_store
from pages.widgets.navigation import show_screen


def main() -> None:
    show_screen()


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    on_start(open_store())
    yield


# A callable entry point: with a script, a deep link to a fresh server would skip this file.
app = st.App(main, lifespan=lifespan)
