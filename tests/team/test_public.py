import io

from sixway.extractors import Contender, default_contenders
from sixway.inputs import read_predictions
from sixway.runs.new_run import create_run
from sixway.runtimes import Limits
from sixway.store import Store
from sixway.store.files import back_up
from sixway.store.runs import Settings, rename_run
from sixway.store.suites import entry_ids
from sixway.suites.importing import built_in_suite
from sixway.team.links import public_report, public_runs
from tests.sample_pages import numbered, suite_of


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
    back_up(str(study[0].file), tmp_path / "copy.db")
    store, run_id = Store(str(tmp_path / "copy.db")), study[1].run.id
    rename_run(store, run_id, "Typed by a member")
    shown = repr(public_report(store, "study", public_runs(store)["study"].id))
    assert "trafilatura" in shown
    assert "Typed by a member" not in shown
