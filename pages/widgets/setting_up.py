"""What the screens that start their own work share: choosing what to run."""

import streamlit as st

from pages.widgets.address import choose
from pages.widgets.contender_form import contender_input
from pages.widgets.run_choice import choose_suite, visible_suites
from sixway.extractors import BUILT_IN, Contender
from sixway.store import Store
from sixway.store.suites import Suite
from sixway.suites.mirrors import built_in_suite


def suite_input(store: Store) -> Suite:
    if not visible_suites(store):
        built_in_suite(store, "study")
    suite = choose_suite(store, "Pages")
    assert suite
    return suite


def extractor_input(default: str) -> str:
    return choose("Extractor", list(BUILT_IN), "extractor", lambda n: BUILT_IN[n].title, default)


def base_input(name: str, screen: str) -> Contender:
    if st.toggle("Start from another version or other settings", key=f"{screen} other base"):
        return contender_input(BUILT_IN[name], f"{screen} {name}")
    return Contender.of(name)
