"""Headline: which extractor to use, and what it loses, leaks and costs."""

import streamlit as st

from pages.widgets.adding_pages import show_notices
from pages.widgets.address import link
from pages.widgets.display import show_blocks
from pages.widgets.notes import show_notes
from pages.widgets.outdated import offer_rescoring
from pages.widgets.run_choice import titled_results
from pages.widgets.verdict import ask_priorities, current_priorities, download_menu, show_weak_spots
from sixway.analysis.verdict import decide
from sixway.runs.failures import STORED_FAILURES
from sixway.store import open_store
from sixway.store.runs import notices_of
from sixway.views import estimates, headline
from sixway.views.call import call_blocks
from sixway.views.document import TEAM, Aside, Text
from sixway.views.headline import condition_blocks, condition_title
from sixway.views.markdown import markdown_text
from sixway.views.summary import ranked_blocks
from sixway.views.verdict import verdict_blocks
from sixway.views.weak_spots import site_blocks
from sixway.vocabulary import FIELDS


def main() -> None:
    """Draw the screen."""
    store = open_store()
    results = titled_results(store, "Headline")
    run, verdict = results.run, decide(store, results, current_priorities())

    offer_rescoring(store, run, "headline")
    with st.container(gap="xsmall", key="verdict"):
        show_blocks(verdict_blocks(verdict, TEAM), "verdict")
    if verdict.results.has("score") and len(verdict.candidates) > 1:
        ask_priorities(list(filter(results.has, FIELDS)))
    ranked, study = ranked_blocks(store, verdict, TEAM), headline.study_blocks(verdict, TEAM)
    show_blocks(ranked, "ranked")
    with st.container(horizontal=True, vertical_alignment="center"):
        download_menu(store, run.id)
        link("share", "Share", "share", run=run.id)
        link("breakdown", "See it page by page", "grid_on", run=run.id)
        if run.built_in:
            link("new_run", "Compare on my pages", "add_circle")
        else:
            link("label", "Label these pages", "edit_note", run=run.id)
        if not any(each.cost.suite_id == run.suite_id for each in verdict.candidates):
            link("cost", "Time them", "speed", suite=str(run.suite_id))
        if verdict.pick and results.has("score"):
            link("sweeps", "Try other settings", "tune", suite=str(run.suite_id), tool="Tune")
    show_notices([each for each in notices_of(store, run.id) if each["name"] != STORED_FAILURES])
    show_blocks(site_blocks(verdict, TEAM), "sites")

    folded = [Aside(headline.study_title(results), study, open=run.built_in)]
    folded.append(Aside(condition_title(results), condition := condition_blocks(verdict, TEAM)))
    folded += [
        Aside(
            "What the columns mean",
            [headline.meanings([*ranked, *study, *condition]), Text(headline.BLOCK)],
        )
    ]
    if verdict.standing.estimated:
        folded.append(Aside("How the estimates were made", estimates.details(verdict)))
    if verdict.pick and (pick := verdict.pick.contender.contender):
        title = f"The call to paste for {verdict.pick.label}"
        folded.append(
            Aside(title, call_blocks(pick, results.pages, bool(verdict.priorities.fields)))
        )
    show_blocks([*folded], "more")
    if verdict.pick:
        with st.expander(markdown_text(f"Where {verdict.pick.label} fails")):
            show_weak_spots(store, verdict)
    show_notes(store, run)
    show_blocks([*headline.tradeoff_blocks(verdict), *headline.provenance(results)], "end")


main()
