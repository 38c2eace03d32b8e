"""What matters to the reader, as the address holds it."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import streamlit as st

from pages.widgets.address import asked_for, choose, forget, remember
from pages.widgets.display import caption
from sixway.analysis.priorities import USES, Priorities
from sixway.vocabulary import FIELDS

_LIMITS = {"ms": "Most ms for a page", "mb": "Most MiB installed"}


def current_priorities() -> Priorities:
    """They follow the reader from screen to screen, as the run does."""
    use = USES.get(asked_for("use") or "", USES["balanced"])
    python_only = _asked("python") == "true"
    fields = tuple(field for field in FIELDS if _asked(f"right_{field}") == "true")
    limits: dict[str, Any] = {"max_ms": _limit("ms"), "max_mb": _limit("mb"), "fields": fields}
    return replace(use.priorities, python_only=python_only, **limits)


def ask_priorities(known_fields: Collection[str] = ()) -> Priorities:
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
    """An address that names the use is complete, so Back can take a limit away."""
    return st.query_params.get(key) if "use" in st.query_params else asked_for(key)


def _limit(key: str) -> float | None:
    try:
        return number if 0 < (number := float(_asked(key) or 0)) < 1e12 else None
    except ValueError:
        return None


def _keep(key: str, value: float | bool | None) -> None:
    st.session_state[f"limit {key}"] = value
    _changed(key)


def _changed(key: str) -> None:
    if value := st.session_state[f"limit {key}"]:
        remember(key, "true" if value is True else f"{value:g}")
    else:
        forget(key)
