"""Download a file that is made from what the reader has typed.

Streamlit's download button fetches the file of the last finished script run, which knows nothing
of what was typed just before the click. Here the click is an action, and the file follows it.
"""

import secrets
from collections.abc import Callable
from typing import Any

import streamlit as st

from pages.widgets.actions import Subject, action
from pages.widgets.display import component


def download_action(
    label: str, about: Subject, make: Callable[[], str], name: str, mime: str, **look: Any
) -> None:
    waiting: list[dict[str, str]] = st.session_state.setdefault(f"files of {about.id}", [])

    def prepare() -> None:
        waiting.append({"id": secrets.token_hex(8), "name": name, "mime": mime, "text": make()})

    action(label, about, prepare, **look)
    for file in list(waiting):

        def saved(file: dict[str, str] = file) -> None:
            waiting[:] = [other for other in waiting if other is not file]

        component("saver")(key=f"file {file['id']}", data=file, on_saved_change=saved, width=1)
