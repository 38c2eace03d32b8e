"""Which library breaks on what, on the built-in shapes suite."""

import streamlit as st

from pages.widgets.display import show_key
from pages.widgets.document import show_linked
from pages.widgets.filters import from_address
from pages.widgets.run_choice import built_in_button
from sixway.analysis.weak_spots import shapes_run
from sixway.extractors import default_contenders
from sixway.runs.results.groups import groups
from sixway.store import Store
from sixway.views.breakdown import shape_map
from sixway.views.markup import tint
from sixway.views.units import OUTCOME_TONES

_KEY = {"clean": "recovered", "loses text": "missed", "leaks": "leaked"}


def show_shapes(store: Store) -> None:
    st.markdown(
        "These are not this run's pages, but small built-in ones, each in a shape that is reported "
        "to break extractors. Look for the shapes that your own pages have."
    )
    if (results := shapes_run(store, default_contenders())) is None:
        st.info("The six extractors have not been run on the shapes suite. It takes a few seconds.")
        built_in_button(store, "shapes", "breakdown", by="Shapes")
        return
    families = groups(results, "family")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        family = from_address("Family", list(families), "shapes", width=380)
        show_key((word, tint(*OUTCOME_TONES[outcome])) for word, outcome in _KEY.items())
    places = families[family] if family else [p for group in families.values() for p in group]
    show_linked(shape_map(results, places), "shape map", "grid")
