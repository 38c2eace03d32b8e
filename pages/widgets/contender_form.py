"""The inputs that say what to run: a suite, and extractors with their versions and parameters.

They are derived from what each extractor declares.
"""

from collections.abc import Callable

import streamlit as st

from pages.widgets.address import choose
from pages.widgets.run_choice import choose_suite, visible_suites
from sixway.extractors import EXTRACTORS, Contender, Param, Value
from sixway.store import Store
from sixway.store.suites import Suite
from sixway.suites.importing import built_in_suite
from sixway.team.offered import offers
from sixway.views.markdown import markdown_text


def param_input(param: Param, start: Value, key: str) -> Value:
    """Show the input that suits a parameter's type, and return its value."""
    if param.type is bool:
        return st.toggle(param.name, bool(start), key=key, help=param.help)
    if param.choices:
        options: list[Value] = list(param.choices)
        if param.default is None:
            options.insert(0, None)
        shown = {None: "each page's own" if param.name == "language" else "its default"}
        return st.selectbox(
            param.name,
            options,
            options.index(start),
            lambda v: shown.get(v, str(v)),
            key,
            param.help,
        )
    if param.bounds is None:
        return st.text_input(param.name, str(start or ""), key=key, help=param.help) or None
    low, high = map(param.type, param.bounds)
    value = None if start is None else param.type(start)
    return st.number_input(param.name, low, high, value, key=key, help=param.help)


def settable(contender: Contender) -> list[Param]:
    """Return the parameters that a browser may set.

    A browser gives no free text to the host's own code, which might take it for a path.
    """
    extractor = contender.extractor
    return [p for p in extractor.params if extractor.call or p.bounds or p.suggested]


def contender_input(base: Contender, key: str) -> Contender:
    """Show the inputs for a version and its parameters, and return the contender they give."""
    extractor, params = base.extractor, settable(base)
    if extractor.note:
        st.caption(extractor.note)
    columns = st.columns(3, vertical_alignment="bottom")
    if base.is_own:
        help = "A hash, which changes when you edit the file or the copy that was named."
        columns[0].text_input(
            "Version", base.version, disabled=True, help=help, key=f"{key} {base.version}"
        )
    else:
        help = "Another published version is installed on demand, in an environment of its own."
        version = columns[0].text_input("Version", base.version, key=f"{key} version", help=help)
    changed = {}
    for number, param in enumerate(params, 1):
        start = base.params.get(param.name, param.default)
        if number % 3 == 0:
            columns = st.columns(3, vertical_alignment="bottom")
        with columns[number % 3]:
            if (value := param_input(param, start, f"{key} {param.name}")) != start:
                changed[param.name] = value
    changed = {
        k: v for k, v in changed.items() if v is not None or extractor.param(k).default is None
    }
    if base.is_own:
        return base.with_params(changed)
    return Contender.of(extractor.name, version.strip() or None, base.params | changed)


def choose_contenders() -> list[Contender]:
    """Ask for the contenders of a new run."""
    offered = offers()
    names = st.pills(
        "Extractors",
        list(offered),
        selection_mode="multi",
        default=list(EXTRACTORS),
        format_func=lambda name: markdown_text(offered[name].title),
    )
    chosen = {name: offer.chosen() for name, offer in offered.items() if name in names}
    if not st.toggle("Change versions or parameters"):
        return list(chosen.values())
    contenders = []
    with st.container(border=True):
        tabs = st.tabs([*(markdown_text(offered[name].title) for name in chosen), "More rows"])
        for (name, base), tab in zip(chosen.items(), tabs, strict=False):
            with tab:
                contenders.append(contender_input(base, name))
        more = tabs[-1].text_area(
            "Further contenders, one on each line",
            placeholder="trafilatura==2.2.0\njustext:length_high=150,max_link_density=0.3",
        )
    return contenders + [
        Contender.parse(line.strip()) for line in more.splitlines() if line.strip()
    ]


def suite_input(store: Store) -> Suite:
    """Ask for a suite, adding the built-in one if there is no other."""
    if not visible_suites(store):
        built_in_suite(store, "study")
    suite = choose_suite(store, "Pages")
    assert suite
    return suite


def extractor_input(default: str, fits: Callable[[Contender], object]) -> str:
    """Ask for one of the offered extractors that `fits`, and return its name."""
    offered = {name: offer for name, offer in offers().items() if fits(offer.contender)}
    return choose("Extractor", list(offered), "extractor", lambda n: offered[n].title, default)


def params_of(name: str) -> list[Param]:
    """Return the parameters that a browser may set for the offered extractor of this name."""
    return settable(offers()[name].contender)


def base_input(name: str, screen: str) -> Contender:
    """Ask for the version and settings that a sweep or a tuning starts from."""
    base = offers()[name].chosen()
    if st.toggle("Start from another version or other settings", key=f"{screen} other base"):
        return contender_input(base, f"{screen} {name}")
    return base
