import io

from core.extractors import Contender, default_contenders
from core.reading import read_predictions
from core.runs.creating import create_run
from core.runs.records import Settings, rename_run
from core.sharing.public import public_report, public_runs
from core.store import Store
from core.store.backup import back_up
from core.suites.catalog import entry_ids
from core.suites.mirroring import built_in_suite
from core.workers import Limits
from tests.samples import numbered, suite_of


def test_no_run_that_a_member_has_shaped_is_public(store):
    suite, usual = built_in_suite(store, "study").id, default_contenders()
    ids = entry_ids(store, suite)
    uploaded = read_predictions("ours.json", io.BytesIO(b'{"list-only.html": "Our text"}'))
    create_run(store, suite_of(store, numbered(1))[0].id, usual, Settings(3))
    create_run(store, suite, [*usual, Contender.parse("justext:length_high=150")])
    create_run(store, suite, usual, predictions=[uploaded])
    create_run(store, suite, usual, Settings(3, Limits(1.0)))
    create_run(store, suite, usual, entry_ids=ids[:2])
    assert public_runs(store) == {}
    plain = create_run(store, suite, usual)
    assert {name: run.id for name, run in public_runs(store).items()} == {"study": plain}


def test_a_members_name_for_the_run_is_not_shown(study, tmp_path):
    back_up(study[0], tmp_path / "copy.db")
    store, run_id = Store(str(tmp_path / "copy.db")), study[1].run.id
    rename_run(store, run_id, "Typed by a member")
    shown = repr(public_report(store, "study", public_runs(store)["study"].id))
    assert "trafilatura" in shown
    assert "Typed by a member" not in shown
