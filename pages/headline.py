"""Headline: who loses and leaks what, on one run."""

import streamlit as st

from pages.widgets.address import link
from pages.widgets.display import caption, caution, say
from pages.widgets.downloads import download_menu
from pages.widgets.estimates import show_estimates
from pages.widgets.headline import show_advice, show_headline_table, show_tradeoff
from pages.widgets.notes import show_notes
from pages.widgets.notices import show_notices
from pages.widgets.rescoring import offer_rescoring
from pages.widgets.run_choice import titled_results
from sixway.analysis.advice import advice_for
from sixway.runtimes.machine import machine_line
from sixway.store import open_store
from sixway.store.runs import notices_of
from sixway.views.cautions import cautions
from sixway.views.headline import scope, signature

store = open_store()
results = titled_results(store, "Headline")
run = results.run
synthetic = " These are built-in test pages: try your own before you choose." * run.built_in
say(scope(results) + synthetic)
offer_rescoring(store, run, "headline")
show_notices(notices_of(store, run.id))
show_advice(advice_for(store, results))
measured = results.lead_metric is not None
if not measured:  # Without labels, the estimates are what the reader came for.
    show_estimates(store, results)
show_headline_table(results)
with st.container(horizontal=True, vertical_alignment="center"):
    download_menu(store, run.id)
    link("share", "Share", "share", run=run.id)
    link("breakdown", "See it page by page", "grid_on", run=run.id)
    if run.built_in:
        link("new_run", "Compare on my pages", "add_circle")
    else:
        link("label", "Label these pages", "edit_note", run=run.id)
for text in cautions(store, results):
    caution(text)
if measured:
    show_estimates(store, results)
show_tradeoff(results)
show_notes(store, run)
caption(f"Measured on {machine_line(run.machine)}. Quote this signature with the figures:")
st.code(signature(results), language=None, wrap_lines=True)
