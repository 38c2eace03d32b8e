"""What happened to files that were not simply read."""

from collections import Counter
from collections.abc import Mapping, Sequence

import streamlit as st

from pages.widgets.display import show_table
from sixway.phrases import counted
from sixway.views.table import Cell, Column, Table

_WORDS = {
    "refused": "refused file",
    "duplicate": "duplicate",
    "changed": "changed page",
    "warning": "warning",
}


def show_notices(notices: Sequence[Mapping[str, str]]) -> None:
    if not notices:
        return
    kinds = Counter(notice["kind"] for notice in notices)
    title = ", ".join(counted(number, _WORDS[kind]) for kind, number in kinds.items())
    rows = [[Cell(n["name"]), Cell(n["kind"]), Cell(n["message"])] for n in notices]
    with st.expander(
        title, expanded="refused" in kinds and len(notices) <= 8, icon=":material/info:"
    ):
        show_table(Table([Column("File"), Column("What"), Column("Why")], rows))
