import pytest
from sqlalchemy import select

from sixway.cli import main
from sixway.errors import UserError
from sixway.runs.rescoring import rescore
from sixway.store import Store
from sixway.store.runs import delete_run, rename_run
from sixway.store.schema import shares
from sixway.store.sharing import list_shares, revoke_share
from sixway.suites.labels import set_labels
from sixway.team.links import (
    create_share,
    open_share,
    shared_in_full,
    shared_pages,
)
from sixway.views.document import pack, unpack
from sixway.views.report import Contents, build_report
from sixway.vocabulary import BOILERPLATE
from tests.sample_pages import numbered, run_pages, suite_of


@pytest.fixture
def results(store):
    return run_pages(store, numbered(3), "resiliparse", "justext")


def test_a_link_keeps_its_figures_through_relabelling_and_rescoring(store, results):
    before = build_report(store, results, Contents())
    token = create_share(store, results.run.id, Contents("Our\x00 pick", "A note", "A member"))
    set_labels(store, results.pages[0].entry_id, {3: BOILERPLATE})
    rescored = rescore(store, results.run)
    rename_run(store, results.run.id, "Renamed")
    _, report = open_share(store, token)
    assert report.sections == unpack(pack(before)).sections
    assert report.note == "A note"
    assert (
        open_share(store, create_share(store, rescored, Contents()))[1].sections != report.sections
    )


def test_a_link_ends_when_revoked_expired_or_its_run_is_deleted(store, results):
    run_id = results.run.id
    revoked, kept = (create_share(store, run_id, Contents(), days=1) for _ in range(2))
    expired = create_share(store, run_id, Contents(), days=0)
    hashed = open_share(store, revoked)[0].token_hash
    revoke_share(store, hashed)
    assert sorted(s.state for s in list_shares(store)) == ["active", "expired", "revoked"]
    with store.read() as db:
        assert kept not in repr(db.execute(select(shares)).all())
    kept_hash = open_share(store, kept)[0].token_hash
    for token in (revoked, expired, kept_hash, kept[:-1], "", "\x00", "%", "\ud800", run_id):
        with pytest.raises(UserError, match="This link does not work"):
            open_share(store, token)
    delete_run(store, run_id)
    with pytest.raises(UserError, match="This link does not work"):
        open_share(store, kept)


@pytest.mark.parametrize("reveals", ["figures", "names", "text"])
def test_pages_open_only_where_included(store, results, reveals):
    token = create_share(store, results.run.id, Contents(reveals=reveals))
    assert (shared_pages(store, open_share(store, token)[0]) is not None) == (reveals == "text")
    everything = repr(shared_in_full(store, token))
    assert ("harbour board" in everything) == (reveals == "text")
    assert ("2.html" in everything) == (reveals != "figures")


@pytest.mark.registry
def test_costs_are_frozen_and_do_not_name_the_suite_that_was_timed(store, store_location, results):
    suite_of(store, numbered(4), "merger-plan")
    measure = ["cost", "--suite", "merger-plan", "--only", "timing", "--db", store_location]
    measure += ["-e", "resiliparse", "-e", "justext", "--repeats", "1", "--wait", "0.01"]
    assert main(measure) == 0
    token = create_share(store, results.run.id, Contents(cost=True))
    _, report = open_share(store, token)
    assert "4 pages of another suite" in repr(report)
    assert "merger-plan" not in repr(report)
    assert main(measure) == 0
    later = open_share(store, create_share(store, results.run.id, Contents(cost=True)))[1]
    assert later.sections[-1] != report.sections[-1]
    reopened = Store(store_location)  # With nothing cached.
    assert open_share(reopened, token)[1] == report
    reopened.engine.dispose()
