import pytest

from sixway.errors import UserError
from sixway.store.suites import list_suites
from sixway.suites.gathering import gather
from sixway.suites.sources import Sources
from tests.sample_pages import article, numbered


def test_the_same_documents_give_the_same_suite(store):
    suite, added = gather(store, Sources(documents=iter(numbered(3))))
    again, same = gather(store, Sources(documents=iter(numbered(3))))
    assert (again.id, same.entry_ids, same.new_pages) == (suite.id, added.entry_ids, 0)
    other, fewer = gather(store, Sources(documents=iter(numbered(3)), sample=2))
    assert other.id != suite.id and len(fewer.entry_ids) == 2


def test_paths_and_documents_go_together(store, tmp_path):
    (tmp_path / "a.html").write_text(article())
    _, added = gather(store, Sources([tmp_path / "a.html"], documents=numbered(2)))
    assert len(added.entry_ids) == 3


def test_no_documents_are_not_the_study_suite(store):
    with pytest.raises(UserError, match="No page was found"):
        gather(store, Sources(documents=[]))
    assert not list_suites(store)
