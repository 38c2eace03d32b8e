"""Forms for extractors' versions and parameters, derived from what each one declares."""

import streamlit as st

from sixway.extractors import BUILT_IN, EXTRACTORS, Contender, Extractor, Param, Value, own_version


def param_input(param: Param, start: Value, key: str) -> Value:
    if param.type is bool:
        return st.toggle(param.name, bool(start), key=key, help=param.help)
    if param.choices:
        options: list[Value] = [*[None] * (param.default is None), *param.choices]
        shown = {None: "each page's own"}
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


def contender_input(extractor: Extractor, key: str) -> Contender:
    if extractor.note:
        st.caption(extractor.note)
    columns = st.columns(3, vertical_alignment="bottom")
    help = "Another published version is installed on demand, in an environment of its own."
    version = columns[0].text_input(
        "Version", own_version(extractor), key=f"{key} version", help=help
    )
    changed = {}
    for number, param in enumerate(extractor.params, 1):
        start = extractor.preset.get(param.name, param.default)
        if number % 3 == 0:
            columns = st.columns(3, vertical_alignment="bottom")
        with columns[number % 3]:
            if (value := param_input(param, start, f"{key} {param.name}")) not in (start, None):
                changed[param.name] = value
    return Contender.of(extractor.name, version.strip() or None, changed)


def choose_contenders() -> list[Contender]:
    names = st.pills(
        "Extractors",
        list(BUILT_IN),
        selection_mode="multi",
        default=list(EXTRACTORS),
        format_func=lambda name: BUILT_IN[name].title,
    )
    extractors = [extractor for name, extractor in BUILT_IN.items() if name in names]
    if not st.toggle("Change versions or parameters"):
        return [Contender.of(extractor.name) for extractor in extractors]
    contenders = []
    with st.container(border=True):
        tabs = st.tabs([*(extractor.title for extractor in extractors), "More rows"])
        for extractor, tab in zip(extractors, tabs, strict=False):
            with tab:
                contenders.append(contender_input(extractor, extractor.name))
        more = tabs[-1].text_area(
            "Further contenders, one on each line",
            placeholder="trafilatura==2.2.0\njustext:length_high=150,max_link_density=0.3",
        )
    return contenders + [
        Contender.parse(line.strip()) for line in more.splitlines() if line.strip()
    ]
