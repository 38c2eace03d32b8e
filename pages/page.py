"""Page: exactly what each extractor did with one page."""

import streamlit as st

from pages.widgets.address import link
from pages.widgets.notes import show_notes
from pages.widgets.notices import show_notices
from pages.widgets.page_views import show_page
from pages.widgets.rescoring import offer_rescoring
from pages.widgets.run_choice import choose_page, titled_results
from sixway.runs.results.details import page_detail
from sixway.store import open_store
from sixway.store.runs import notices_of

store = open_store()
results = titled_results(store, "Page")
offer_rescoring(store, results.run, "page")
if len(results.pages) == 1:  # An upload of one page comes straight here.
    show_notices(notices_of(store, results.run.id))
with st.container(horizontal=True, vertical_alignment="bottom"):
    place = choose_page(results)
    if not results.run.built_in:
        link("label", "Label this page", "edit_note", run=results.run.id, page=str(place))
show_page(store, results, place, page_detail(store, results, place))
show_notes(store, results.run, results.pages[place])
