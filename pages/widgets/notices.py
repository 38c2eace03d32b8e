"""What happened to files that were not simply read."""

from collections import Counter
from collections.abc import Mapping, Sequence

import streamlit as st

from pages.widgets.display import show_table
from sixway.inputs.web.lists import is_address
from sixway.phrases import counted
from sixway.views.table import Cell, Column, Table

_WORDS = {
    "refused": "refused file",
    "duplicate": "duplicate",
    "changed": "changed page",
    "warning": "warning",
}


def show_notices(notices: Sequence[Mapping[str, str]], just_now: bool = False) -> None:
    """A short list is open where a file was refused, or where the files came `just_now`."""
    if not notices:
        return
    kinds = Counter(notice["kind"] for notice in notices)
    has_urls = any(is_address(n["name"]) for n in notices if n["kind"] == "refused")
    words = {**_WORDS, "refused": "refused URL"} if has_urls else _WORDS
    title = ", ".join(counted(number, words[kind]) for kind, number in kinds.items())
    rows = [[Cell(n["name"]), Cell(n["kind"]), Cell(n["message"])] for n in notices]
    is_open = (just_now or "refused" in kinds) and len(notices) <= 8
    with st.expander(title, expanded=is_open, icon=":material/info:"):
        show_table(Table([Column("About"), Column("What"), Column("Why")], rows))
