"""A run's pages in the order in which to label them, and which of them are done."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import streamlit as st

from pages.widgets.address import remember
from pages.widgets.run_choice import choose_page
from sixway.runs.results import Results
from sixway.store import digest


@dataclass(frozen=True)
class Queue:
    live: Results
    order: list[int]
    """Every place in `live.pages`."""
    in_suite: Collection[int]
    """The ids of the entries that count now."""

    def has_left(self, place: int) -> bool:
        return self.live.pages[place].entry_id not in self.in_suite

    @property
    def waiting(self) -> list[int]:
        return [p for p in self.order if not (self.live.pages[p].measured or self.has_left(p))]

    @property
    def size(self) -> int:
        return sum(not self.has_left(place) for place in self.order)

    def choose(self) -> int:
        """The place of the page that the reader picks."""
        names, waiting = {}, self.waiting
        for turn, place in enumerate(self.order, 1):
            page = self.live.pages[place]
            mark = " (removed)" if self.has_left(place) else " ✓ done" * page.measured
            names[str(place)] = f"{turn}{mark} · {page.name}"
        start = next(iter(waiting or [p for p in self.order if not self.has_left(p)]), 0)
        title = f"Pages in the suggested order: {self.size - len(waiting):,} of {self.size:,} done"
        return choose_page(self.live, start, names, title, widget=_selectbox)

    def go_on_from(self, place: int) -> bool:
        """Open the next waiting page, if any. One that is passed over comes after all the rest."""
        passed: list[int] = st.session_state.setdefault(f"passed in {self.live.run.id}", [])
        passed[:] = [*(other for other in passed if other != place), place]
        waiting = dict.fromkeys(other for other in self.waiting if other != place)
        in_turn = [*(p for p in waiting if p not in passed), *(p for p in passed if p in waiting)]
        if in_turn:
            remember("page", str(in_turn[0]))
        return bool(in_turn)


def _selectbox(
    label: str,
    options: list[str],
    format_func: Callable[[str], str],
    key: str,
    on_change: Callable[[], None],
) -> Any:
    """A browser knows an option by its text, so a box whose texts change must be a new box."""
    state, own = st.session_state, f"{key} {digest(*map(format_func, options))[:16]}"

    def changed() -> None:
        state[key] = state[own]
        on_change()

    state[own] = state[key]
    return st.selectbox(label, options, format_func=format_func, key=own, on_change=changed)
