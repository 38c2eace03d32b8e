"""Other versions of the libraries: they load, and take only the parameters that they have."""

import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from sixway.errors import UserError
from sixway.extractors import BUILT_IN, EXTRACTORS, Contender
from sixway.extractors.contender import node_pins
from sixway.paths import APP_ROOT
from sixway.runtimes import environment
from sixway.runtimes.environments import unknown_to
from tests.sample_pages import numbered, run_pages


@pytest.mark.registry
def test_releases_from_before_lxml_lost_its_cleaner_load(store):
    results = run_pages(store, numbered(1), "newspaper4k==0.9.3.1", "justext==3.0.0")
    assert results.totals["answered"].tolist() == [1, 1]


@pytest.mark.registry
@pytest.mark.parametrize(
    ("version", "lacks", "has"),
    [
        ("trafilatura==1.12.2", "fast=true", "min_extracted_size=10,favor_recall=true"),
        ("justext==3.0.0", "max_good_distance=2", "language=German,length_low=5"),
        ("readability==0.5.0", "linkDensityModifier=0.1", "charThreshold=10,minScore=1"),
    ],
)
def test_a_parameter_that_a_version_lacks_is_refused_by_name(store, version, lacks, has):
    with pytest.raises(UserError, match=f"has no parameter {lacks.partition('=')[0]}"):
        run_pages(store, numbered(1), version, f"{version}:{lacks}")
    assert environment(Contender.parse(f"{version}:{has}"))


@pytest.mark.parametrize("name", EXTRACTORS)
def test_the_pinned_versions_have_every_parameter(name):
    place = environment(Contender.of(name))
    assert place.folder or (EXTRACTORS[name].accepted and place.executable == Path(sys.executable))
    assert not unknown_to(EXTRACTORS[name], place.executable, place.folder)


WITH_SHORTCUTS = [name for name, extractor in BUILT_IN.items() if extractor.shortcut]


@pytest.mark.parametrize("name", WITH_SHORTCUTS)
def test_another_installed_version_gets_no_shortcut(name, monkeypatch):
    pinned = Contender.of(name)
    monkeypatch.setattr("sixway.extractors.contender.own_version", lambda extractor: "3.1.12")
    installed = Contender.of(name)
    assert installed.version == "3.1.12"
    assert installed.worker_source == installed.extractor.source != pinned.worker_source


@pytest.mark.parametrize("name", WITH_SHORTCUTS)
def test_a_pin_does_not_move_without_its_shortcut(name):
    """If this fails, check the shortcut against the new release, and then name that beside it."""
    extractor = BUILT_IN[name]
    if extractor.runtime == "node":
        pins = node_pins(extractor)
    else:
        project = tomllib.loads((APP_ROOT / "pyproject.toml").read_text(encoding="utf-8"))
        needed = map(Requirement, project["project"]["dependencies"])
        pins = {each.name: str(each.specifier).removeprefix("==") for each in needed}
    assert extractor.package in extractor.shortcut_for
    assert extractor.shortcut_for == {package: pins[package] for package in extractor.shortcut_for}
