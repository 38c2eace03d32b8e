"""Show a comparison: the paired differences, and the units that changed."""

import streamlit as st

from pages.widgets.address import choose
from pages.widgets.display import one_screenful, say, show_blocks, show_table
from sixway.analysis.compare import Comparison, UnitChanges, unit_changes
from sixway.store import Store
from sixway.views.compare import (
    changes_sentence,
    comparison_blocks,
    pages_table,
    units_table,
)
from sixway.views.document import TEAM
from sixway.views.exports import inert

_SCREENFUL, _TEXT_LENGTH = 25, 280


def show_comparison(store: Store, comparison: Comparison, key: str) -> None:
    """Show a comparison's figures, the pages that it left out, and the blocks that changed."""
    show_blocks(comparison_blocks(store, comparison, TEAM), key)
    if comparison.left_out:
        with st.expander("All pages that were left out"):
            rows = [(name, why) for why, names in comparison.left_out.items() for name in names]
            st.dataframe([{"Page": inert(name), "Reason": why} for name, why in rows])
    show_changes(store, comparison, key)


def show_changes(store: Store, comparison: Comparison, key: str) -> None:
    """Show the blocks that one side kept or damaged and the other did not."""
    changes = unit_changes(store, comparison)
    say(changes_sentence(changes))
    if changes.pages():
        _show_changes(store, changes, key)


def _show_changes(store: Store, changes: UnitChanges, key: str) -> None:
    kinds = [change for change, count in changes.totals.items() if count]
    views = ["All blocks", *(change.capitalize() for change in kinds), "By page"]
    left, right = st.columns([5, 2], vertical_alignment="center")
    view = left.pills(
        "Show",
        views,
        default=views[0],
        required=True,
        key=f"{key}_show",
        bind="query-params",
        label_visibility="collapsed",
    )
    if view == "By page" or not kinds:
        rows = one_screenful(changes.pages(), _SCREENFUL, f"{key}_pages", "pages")
        show_table(pages_table(rows, kinds))
        return
    with right:
        changes = _on_chosen_page(changes, key)
    only = [change for change in kinds if view in (views[0], change.capitalize())]
    every = range(sum(changes.totals[change] for change in only))
    if shown := one_screenful(every, _SCREENFUL, f"{key}_units", "blocks"):
        units = changes.units(store, len(shown), only, shown[0])
        show_table(units_table(changes.comparison, units, _TEXT_LENGTH))
    else:
        st.caption("No block of this page changed in that way.")


def _on_chosen_page(changes: UnitChanges, key: str) -> UnitChanges:
    pages = changes.comparison.paired.pages
    places = {f"{pages[place].page_id}-{place}": place for place in changes.by_page}
    chosen = choose(
        "Page",
        ["all", *places],
        f"{key}_page",
        lambda n: f"{places[n] + 1}. {pages[places[n]].shown_name}" if n in places else "All pages",
        label_visibility="collapsed",
    )
    return changes.on_page(places[chosen]) if chosen in places else changes
