"""The parts of the headline, which a shared run shows too."""

import streamlit as st

from pages.widgets.display import caption, show_cards, show_chart, show_table
from sixway.analysis.advice import Advice
from sixway.runs.results import Results
from sixway.views.charts.tradeoff import tradeoff_chart, tradeoff_frame
from sixway.views.headline import headline_table, interval_note


def show_advice(advice: list[Advice]) -> None:
    if advice:
        show_cards((item.use, item.pick, item.colour, item.reason) for item in advice)


def show_headline_table(results: Results) -> None:
    table = headline_table(results)
    show_table(table, "figures")
    caption(interval_note(results))
    with st.expander("What the columns mean"):
        st.markdown(
            "A **unit** is one block of a page, such as a paragraph or a menu item. It counts as "
            "kept when at least half of it is in the output."
        )
        st.markdown("\n".join(f"- **{c.title}.** {c.help}" for c in table.columns if c.help))


def show_tradeoff(results: Results) -> None:
    if results.has("recall") and results.has("leak_rate"):
        st.subheader("What each one loses against what it leaks", anchor=False)
        st.caption("The top left corner is best. Lines show 95% intervals.")
        show_chart(tradeoff_chart(tradeoff_frame(results)))
