"""What the screens that start their own work share: choosing what to run."""

from collections.abc import Callable

import streamlit as st

from pages.widgets.address import choose
from pages.widgets.contender_form import contender_input, settable
from pages.widgets.run_choice import choose_suite, visible_suites
from sixway.extractors import Contender, Param
from sixway.store import Store
from sixway.store.suites import Suite
from sixway.suites.mirrors import built_in_suite
from sixway.team.offered import offers


def suite_input(store: Store) -> Suite:
    if not visible_suites(store):
        built_in_suite(store, "study")
    suite = choose_suite(store, "Pages")
    assert suite
    return suite


def extractor_input(default: str, fits: Callable[[Contender], object]) -> str:
    offered = {name: offer for name, offer in offers().items() if fits(offer.contender)}
    return choose("Extractor", list(offered), "extractor", lambda n: offered[n].title, default)


def params_of(name: str) -> list[Param]:
    return settable(offers()[name].contender)


def base_input(name: str, screen: str) -> Contender:
    base = offers()[name].chosen()
    if st.toggle("Start from another version or other settings", key=f"{screen} other base"):
        return contender_input(base, f"{screen} {name}")
    return base
