from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from sixway.errors import UserError
from sixway.team.sign_ins import OVERALL, PER_CLIENT, WINDOW_SECONDS, Attempts


def guess(attempts, address, right=False):
    return attempts.attempt(address, lambda: right)


def test_a_client_waits_even_with_the_right_passphrase_and_others_do_not():
    now = [0.0]
    attempts = Attempts(lambda: now[0])
    assert not any(guess(attempts, "192.0.2.1") for _ in range(PER_CLIENT))
    with pytest.raises(UserError, match="Try again in 10 min"):
        guess(attempts, "::ffff:192.0.2.1", right=True)
    assert guess(attempts, "192.0.2.2", right=True)
    now[0] += WINDOW_SECONDS
    assert guess(attempts, "192.0.2.1", right=True)


def test_one_ipv6_network_is_one_client():
    attempts = Attempts()
    for number in range(PER_CLIENT):
        guess(attempts, f"2001:db8::{number}")
    with pytest.raises(UserError):
        guess(attempts, "2001:db8::ffff")
    assert guess(attempts, "2001:db8:1::1", right=True)


def test_many_clients_at_once_get_no_more_than_the_overall_limit():
    attempts, looked_at = Attempts(), []

    def attempt(number):
        with suppress(UserError):
            attempts.attempt(f"192.0.2.{number}", lambda: looked_at.append(number))

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(attempt, range(200)))
    assert len(looked_at) == OVERALL
