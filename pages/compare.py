"""Compare: two versions, two settings or two runs, paired page by page."""

from functools import partial

import streamlit as st

from pages.widgets.actions import Done, EndOfScreen, about_suite
from pages.widgets.address import asked_for, choose, require
from pages.widgets.comparison import show_comparison
from pages.widgets.contender_form import extractor_input, suite_input
from pages.widgets.display import show_blocks
from pages.widgets.progress import follow_job, job_button, wait_for
from pages.widgets.run_choice import describe_run
from sixway.analysis.compare import Side, compare, unit_changes
from sixway.analysis.compare.comparison import compare_runs, scored_alike
from sixway.analysis.compare.sides import run_both
from sixway.errors import UserError
from sixway.extractors import BUILT_IN, Contender, own_version
from sixway.progress import Progress
from sixway.runs.failures import RETRY_LABEL
from sixway.runs.results import load_results
from sixway.store import Store, open_store
from sixway.store.runs import FINISHED, StoredRun, list_runs
from sixway.views.compare import gate_blocks


def version_form(store: Store) -> None:
    """Show the form that runs two versions of one extractor."""
    columns = st.columns([3, 2, 2, 2])
    with columns[0]:
        suite = suite_input(store)
    with columns[1]:
        name = extractor_input("trafilatura", lambda c: not c.is_own and c == Contender.of(c.name))
    help = "A published version is installed on demand, in an environment of its own."
    own = own_version(BUILT_IN[name])
    versions = [
        columns[2].text_input("Version before", key=f"before {name}", help=help).strip(),
        columns[3].text_input("Version after", own, key=f"after {name}", help=help).strip(),
    ]
    retry = st.toggle(RETRY_LABEL)

    def work(progress: Progress) -> Done:
        if not all(versions):
            raise UserError(f"Give both versions. The one that came with Sixway is {own}.")
        before, after = (Contender.of(name, version) for version in versions)
        run_id = run_both(store, suite.id, before, after, None, progress, retry).run.id
        rows = {"before_row": f"{run_id}-0", "after_row": f"{run_id}-1"}
        said = f"Ran {before.spec} and {after.spec} on {about.name}."
        return Done(said, choices={"before": run_id, "after": run_id, **rows})

    about = about_suite(store, suite)
    job_button("Run both", about, "compare", "Running both", work, type="primary")


def choose_sides(store: Store, runs: list[StoredRun]) -> tuple[Side, Side]:
    """Ask for the two sides. They start as the first two contenders of the current run."""
    by_id = {run.id: run for run in runs}
    current = asked if (asked := asked_for("run")) in by_id else None
    sides: list[Side] = []
    for key, column in zip(("before", "after"), st.columns(2), strict=True):
        with column.container(border=True):
            run_id = choose(
                f"Run {key}", list(by_id), key, lambda i: describe_run(by_id[i]), current
            )
            sides.append(_choose_side(store, run_id, key, sides[0] if sides else None))
    return sides[0], sides[1]


def _choose_side(store: Store, run_id: str, key: str, other: Side | None) -> Side:
    results = load_results(store, run_id)
    rows = {f"{run_id}-{contender.slot}": contender for contender in results.contenders}
    default = None
    if other:  # The likeliest counterpart: another row of the same extractor, else any other row.
        others = [
            name for name, contender in rows.items() if Side(results, contender.slot) != other
        ]
        default = min(
            others, key=lambda name: rows[name].extractor != other.contender.extractor, default=None
        )
    chosen = choose(
        f"Contender {key}",
        list(rows),
        f"{key}_row",
        lambda name: " · ".join(filter(None, (rows[name].label, rows[name].version))),
        default,
    )
    return Side(results, rows[chosen].slot)


def main() -> None:
    """Draw the screen."""
    store = open_store()
    st.title("Compare", anchor=False)
    st.caption("What changes between two versions, two settings or two runs, on the same pages.")
    with st.expander("Try another version", icon=":material/add:"):
        version_form(store)
    follow_job("compare")

    runs = list_runs(store, status=FINISHED)
    if not runs:
        require("before", ())
        st.info("There is no finished run yet. Try another version above, or start a new run.")
        raise EndOfScreen
    sides = choose_sides(store, runs)
    if scored_alike(*sides):
        comparison = compare(*sides)
    else:
        key = " ".join(f"{side.results.run.id}/{side.slot}" for side in sides)
        if (kept := st.session_state.get("compared")) is None or kept[0] != key:
            found = wait_for(key, "Comparing", partial(compare_runs, store, *sides))
            kept = st.session_state["compared"] = key, found
        comparison = kept[1]
    show_blocks(gate_blocks(store, unit_changes(store, comparison)), "gate")
    show_comparison(store, comparison, "changes")


main()
