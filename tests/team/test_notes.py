import pytest

from sixway.errors import UserError
from sixway.store.runs import delete_run
from sixway.store.sharing import MAX_NOTE, add_note, delete_note, notes_on
from sixway.store.suites import delete_suite
from tests.sample_pages import numbered, run_suite, suite_of


def test_a_pages_note_follows_it_and_a_runs_note_does_not(store):
    suite, _ = suite_of(store, numbered(2))
    first, second = (run_suite(store, suite, "resiliparse") for _ in range(2))
    page_id = first.pages[0].page_id
    add_note(store, first.run.id, None, "A member", "On the run")
    add_note(store, first.run.id, page_id, "", "On the\npage\x00")
    assert [note.text for note in notes_on(store, first.run.id)] == ["On the run"]
    assert notes_on(store, second.run.id) == []
    assert notes_on(store, first.run.id, first.pages[1].page_id) == []
    delete_run(store, first.run.id)
    assert notes_on(store, first.run.id) == []
    [note] = notes_on(store, second.run.id, second.pages[0].page_id)
    assert note.text.startswith("On the\npage")

    add_note(store, second.run.id, page_id, "", "Another")
    delete_note(store, note.id)
    assert [note.text for note in notes_on(store, second.run.id, page_id)] == ["Another"]
    delete_suite(store, suite.id)
    assert notes_on(store, second.run.id, page_id) == []


def test_refusals(store):
    for text, message in ((" ", "Write"), ("x" * (MAX_NOTE + 1), "at most"), ("Hi", "deleted")):
        with pytest.raises(UserError, match=message):
            add_note(store, "gone", None, "", text)
