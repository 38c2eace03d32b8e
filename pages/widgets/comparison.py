"""Show a comparison: the paired differences, and the units that changed."""

from collections.abc import Sequence

import streamlit as st

from core.comparing import Comparison, Difference, UnitChanges, unit_changes
from core.comparing.tables import differences_table, pages_table, units_table
from core.store import Store
from pages.widgets.display import caption, caution, one_screenful, say, show_table

_SCREENFUL, _TEXT_LENGTH = 25, 280


def show_comparison(
    store: Store, comparison: Comparison, key: str, differences: Sequence[Difference] = ()
) -> None:
    caption("Before: {}. After: {}.".format(*comparison.names))
    show_table(differences_table(comparison, differences or comparison.differences))
    for text in comparison.cautions:
        caution(text)
    if comparison.left_out:
        with st.expander("All pages that were left out"):
            rows = [(name, why) for why, names in comparison.left_out.items() for name in names]
            st.dataframe([{"Page": name, "Reason": why} for name, why in rows])
    changes = unit_changes(store, comparison)
    say(changes.sentence)
    if changes.by_page or changes.newly_failing:
        _show_changes(store, changes, key)


def _show_changes(store: Store, changes: UnitChanges, key: str) -> None:
    totals = {change: count for change, count in changes.totals.items() if count}
    views = ["All units", *(change.capitalize() for change in totals), "By page"]
    view = st.pills(
        "Show",
        views,
        default=views[0],
        required=True,
        key=f"{key}_show",
        bind="query-params",
        label_visibility="collapsed",
    )
    if view == "By page":
        rows = one_screenful(changes.pages(), _SCREENFUL, f"{key}_pages", "pages")
        show_table(pages_table(rows, list(totals)))
    elif totals:
        only = [change for change in totals if view in (views[0], change.capitalize())]
        every = range(sum(totals[change] for change in only))
        shown = one_screenful(every, _SCREENFUL, f"{key}_units", "units")
        show_table(units_table(changes.units(store, len(shown), only, shown[0]), _TEXT_LENGTH))
