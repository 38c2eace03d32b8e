import pytest

from sixway.extractors import EXTRACTORS, Contender
from tests.runtimes.scripted_extractor import seventh_extractor


@pytest.fixture
def seventh(monkeypatch):
    monkeypatch.setitem(EXTRACTORS, "seventh", seventh_extractor())
    return Contender.of("seventh")
