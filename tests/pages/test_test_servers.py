"""The servers that tests start leave nothing behind to slow the later tests."""

import threading

import pytest

from tests.pages.hosted_servers import oidc_provider


def test_the_oidc_provider_ends_with_a_test_that_fails_or_skips():
    before = set(threading.enumerate())
    with pytest.raises(LookupError), oidc_provider():
        [serving] = [t for t in set(threading.enumerate()) - before if "serve_forever" in t.name]
        raise LookupError
    serving.join(10)
    assert not serving.is_alive()
