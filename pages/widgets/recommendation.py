"""The parts of the Recommendation screen."""

import streamlit as st

from pages.widgets.address import go
from pages.widgets.display import pick_from_table, say, show_cards, show_chart, show_table
from pages.widgets.estimates import estimate_badge
from pages.widgets.progress import show_job
from sixway.analysis.estimates import LEANS, Candidate, Priorities, Recommendation
from sixway.analysis.estimates.weak_spots import BEHIND, POOR, queue_shapes
from sixway.phrases import DASH
from sixway.runs.execution import execute
from sixway.runs.jobs import Job, find_job, start_job
from sixway.runs.results import Results
from sixway.store import Store
from sixway.views.charts.estimates import intervals_chart, intervals_frame
from sixway.views.estimates import candidates_table, share_text, weak_spot_tables
from sixway.views.markup import markdown_text


def ask_priorities() -> Priorities:
    leans = {lean.title: name for name, lean in LEANS.items()}
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        worse = st.segmented_control(
            "Which is worse for you?",
            list(leans),
            default=next(iter(leans)),
            required=True,
            key="worse",
            bind="query-params",
            help="\n".join(f"- **{lean.title}:** {lean.meaning}." for lean in LEANS.values()),
        )
        budgets = [
            st.number_input(
                label,
                0.0,
                None,
                None,
                1.0,
                "%g",
                key,
                placeholder="No limit",
                width=190,
                bind="query-params",
            )
            for label, key in (("Median call at most (ms)", "ms"), ("Size at most (MiB)", "mb"))
        ]
        python_only = st.toggle("Python only", key="python", bind="query-params")
    return Priorities(leans[worse], budgets[0], budgets[1], python_only)


def show_pick(found: Recommendation) -> None:
    if found.pick is None:
        st.info(markdown_text(found.summary))
        return
    if found.estimated:
        estimate_badge()
    cards = [("Use", found.pick)]
    if found.runner_up:
        cards.append(("Tied runner-up" if found.tied else "Runner-up", found.runner_up))
    show_cards((title, c.label, c.colour, _card_text(c, found.estimated)) for title, c in cards)
    say(found.summary)


def show_candidates(found: Recommendation) -> None:
    show_table(candidates_table(found), "figures")
    rows = [(c.label, c.colour, c.score, *c.interval) for c in found.candidates if c.interval]
    if len(rows) > 1:
        title = f"{found.score_title}, with 95% intervals"
        show_chart(intervals_chart(intervals_frame(rows), title, found.estimated))


def show_weak_spots(store: Store, results: Results, found: Recommendation) -> None:
    assert found.pick is not None
    st.subheader(markdown_text(f"Where {found.pick.label} fails"), anchor=False)
    st.caption(
        f"Where it scores below {POOR:g}, or another is at least {BEHIND:g} ahead. "
        "Click a page or a shape to see what happened."
    )
    groups, pages, shapes = weak_spot_tables(found)
    if groups.rows:
        show_table(groups, "figures")
    if not pages.rows:
        st.markdown("It does not fail even on its worst pages in this run.")
    for table, run_id, key in ((pages, found.run, "pages"), (shapes, found.shapes_run, "shapes")):
        if table.rows and run_id and (position := pick_from_table(table, f"weak {key}", "figures")):
            go("page", run=run_id, page=position)
    if not found.shapes_run:
        _offer_shapes(store, results, found.pick)
    elif not shapes.rows:
        st.markdown("It fails on none of the built-in shapes.")


def _offer_shapes(store: Store, results: Results, pick: Candidate) -> None:
    contender = results.contenders[pick.slot].contender
    assert contender is not None

    def work(job: Job) -> None:
        run_id = queue_shapes(store, contender)
        execute(store, run_id, None, lambda p: job.report("", p.done / max(p.total, 1)))

    key = f"shapes for {contender.spec}"
    if job := find_job(key):
        show_job(job)
    if job is None or job.done:
        st.info(
            "It has not been run on the built-in shapes: small pages known to break extractors."
        )
        if st.button("Run the shapes suite"):
            start_job("Running the shapes suite", work, key)
            st.rerun()


def _card_text(row: Candidate, estimated: bool) -> str:
    lost, leaked = (share_text(share, estimated) for share in (row.lost, row.leaked))
    text = f"Version {row.version}, {row.settings}."
    if DASH in (lost, leaked):
        return text
    return (
        f"{text} On average it loses {lost} of the article, and {leaked} of its output is leaked."
    )
