"""The parts of the verdict that need a screen: the reader's priorities, and the downloads."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from pages.widgets.actions import about_run
from pages.widgets.address import asked_for, choose, forget, remember
from pages.widgets.display import caption, say, show_blocks
from pages.widgets.progress import follow_job, job_button
from sixway.analysis.mistakes import queue_shapes
from sixway.analysis.verdict import USES, Priorities, Verdict, decide
from sixway.progress import Progress
from sixway.runs.execution import execute
from sixway.runs.results import Results, load_results
from sixway.store import Store
from sixway.views import estimates
from sixway.views.document import TEAM
from sixway.views.exports import FORMATS, Format
from sixway.views.markdown import markdown_text
from sixway.views.verdict import answer, brief_ranking, how_sure
from sixway.views.weak_spots import WeakSpots, weak_spot_blocks
from sixway.vocabulary import FIELDS

_LIMITS = {"ms": "Most ms for a page", "mb": "Most MiB installed"}


def show_standing(store: Store, results: Results) -> None:
    """Show the verdict in a narrow column, beside the labels that change it."""
    verdict = decide(store, results, current_priorities())
    st.markdown("**With today's labels**")
    say(answer(verdict, TEAM))
    if verdict.results.has("score"):
        show_blocks([brief_ranking(verdict)], "standing")
    if verdict.standing.estimated:
        show = st.success if verdict.belief and verdict.belief.settled else st.caption
        show(markdown_text(estimates.status(verdict, TEAM)))
    caption(how_sure(verdict))


def show_weak_spots(store: Store, verdict: Verdict) -> None:
    """Show where the pick fails, and offer to try it on the built-in shapes."""
    assert verdict.pick
    found, pick = WeakSpots.of(store, verdict), verdict.pick.contender.contender
    show_blocks(weak_spot_blocks(verdict, found), "weak")
    if pick is None or pick.is_absent or found.on_shapes:
        return

    def work(progress: Progress) -> str:
        execute(store, queue_shapes(store, pick), progress=progress)
        return "The shapes suite has been run."

    said = "It has not been run on the built-in shapes: small pages known to break extractors."
    caption(said)
    about = about_run(store, verdict.results.run)
    job_button("Run the shapes suite", about, "shapes", "Running the shapes suite", work)
    follow_job("shapes")


def current_priorities() -> Priorities:
    """Return the priorities in the address. They follow the reader from screen to screen."""
    use = USES.get(asked_for("use") or "", USES["balanced"])
    python_only = _asked("python") == "true"
    fields = tuple(field for field in FIELDS if _asked(f"right_{field}") == "true")
    limits: dict[str, Any] = {"max_ms": _limit("ms"), "max_mb": _limit("mb"), "fields": fields}
    return replace(use.priorities, python_only=python_only, **limits)


def ask_priorities(known_fields: Collection[str] = ()) -> Priorities:
    """Show the choice of use and limits, and return the priorities that they give."""
    wanted = current_priorities()
    if st.query_params.get("use", "balanced") not in USES:
        forget("use")
    with st.container(horizontal=True, vertical_alignment="center"):
        look: dict[str, Any] = {
            "widget": st.segmented_control,
            "required": True,
            "label_visibility": "collapsed",
        }
        use = choose("What it is for", list(USES), "use", lambda n: USES[n].title, None, **look)
        limits = sum(map(bool, (wanted.max_ms, wanted.max_mb, wanted.python_only, *wanted.fields)))
        with st.popover(f"Limits ({limits})" if limits else "Limits", key="limits"):
            for key, label in _LIMITS.items():
                _keep(key, wanted.max_ms if key == "ms" else wanted.max_mb)
                look = {"placeholder": "No limit", "on_change": _changed, "args": (key,)}
                st.number_input(label, 0.0, None, None, 1.0, "%g", f"limit {key}", **look)
            _keep("python", wanted.python_only)
            st.toggle("Python only", key="limit python", on_change=_changed, args=("python",))
            for field in (each for each in FIELDS if each in (*known_fields, *wanted.fields)):
                _keep(key := f"right_{field}", field in wanted.fields)
                st.toggle(
                    f"The {field} matters", key=f"limit {key}", on_change=_changed, args=(key,)
                )
        caption(f"{USES[use].meaning[0].upper()}{USES[use].meaning[1:]}.")
    return wanted


def _asked(key: str) -> str | None:
    """Return one limit. An address that names the use is complete, so Back can take one away."""
    return st.query_params.get(key) if "use" in st.query_params else asked_for(key)


def _limit(key: str) -> float | None:
    """Return the limit that the address has under this key, if it is a fit number."""
    try:
        return number if 0 < (number := float(_asked(key) or 0)) < 1e12 else None
    except ValueError:
        return None


def _keep(key: str, value: float | bool | None) -> None:
    """Set a limit's widget to this value, and note it in the address."""
    st.session_state[f"limit {key}"] = value
    _changed(key)


def _changed(key: str) -> None:
    """Note a limit's new value in the address."""
    if value := st.session_state[f"limit {key}"]:
        remember(key, "true" if value is True else f"{value:g}")
    else:
        forget(key)


def _report_chunks(store: Store, results: Results, priorities: Priorities | None) -> Iterator[str]:
    from sixway.views.report import Contents, report_file

    yield report_file(store, results, Contents(priorities=priorities or Priorities()))


def download_menu(store: Store, run_id: str) -> None:
    """Show the menu of a run's downloads. A file is made only when it is asked for."""
    priorities = current_priorities()
    report = Format("Report as one HTML file", ".html", "text/html", _report_chunks)

    def content(form: Format) -> bytes:
        return "".join(form.chunks(store, load_results(store, run_id), priorities)).encode()

    with st.popover("Download", icon=":material/download:"):
        for form in (report, *FORMATS.values()):
            name = f"sixway-{run_id}{form.ending}"
            st.download_button(
                form.title,
                partial(content, form),
                name,
                form.mime,
                on_click="ignore",
                width="stretch",
            )
