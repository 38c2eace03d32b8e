import pytest

from sixway.team.local import Listening, is_local
from sixway.team.sign_ins import Team

HERE = Listening("127.0.0.1")


def headers(host="localhost:8501", **more):
    return {"Host": host, "Origin": f"http://{host}", **more}


@pytest.mark.parametrize("host", ["localhost:8501", "127.0.0.1:9000", "[::1]:8501", "localhost"])
def test_the_local_browser_is_local(host):
    assert is_local(HERE, headers(host))


@pytest.mark.parametrize(
    "sent",
    [
        headers("rebound.example:8501"),
        headers("localhost.example"),
        headers("127.0.0.1.example"),
        headers("example.org@localhost"),
        headers("[broken"),
        headers(""),
        headers(Origin="https://example.org"),
        headers(Origin="http://localhost:3000"),
        headers(Origin="null"),
        {"Host": "localhost:8501"},
        *(
            headers(**{name: "127.0.0.1"})
            for name in ("X-Forwarded-For", "x-forwarded-proto", "Forwarded", "Via", "X-Real-IP")
        ),
    ],
)
def test_another_name_origin_or_proxy_is_not(sent):
    assert not is_local(HERE, sent)


@pytest.mark.parametrize(
    "listening",
    [Listening(None), Listening("0.0.0.0"), Listening("::"), Listening("127.0.0.1", "sixway")],
)
def test_nobody_is_local_to_a_server_that_others_can_reach(listening):
    assert not is_local(listening, headers())


def test_a_download_needs_no_origin():
    assert is_local(HERE, {"host": "localhost:8501"}, needs_origin=False)
    assert not is_local(HERE, {"host": "rebound.example"}, needs_origin=False)


def test_half_a_sign_in_setting_counts_as_one():
    assert not Team().configured
    for team in (Team("short"), Team(members=("a@example.org",)), Team(oidc=True)):
        assert team.problems
        assert team.configured
