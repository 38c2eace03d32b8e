import json
import os
import socket
import subprocess
import sys

import pytest

from sixway.extractors import EXTRACTORS, Contender, default_contenders
from sixway.runtimes import Limits, Task, shared_pool
from sixway.runtimes.installs import supports_jsdom
from sixway.vocabulary import EMPTY, OK, TIMEOUT
from tests.sample_pages import PARAGRAPHS, article

PAGE = article().encode()
HANGS_READABILITY = ("<div>" * 2000 + PARAGRAPHS[0] + "</div>" * 2000).encode()
GERMAN = [
    "Der alte Kran am Hafen wird noch vor dem Winter abgebaut, weil er seit vielen Jahren nicht "
    "mehr benutzt wird und so stark verrostet ist, dass er bei einem Sturm umfallen könnte, wie "
    "die Verwaltung am Montag über ihre Sprecherin mitgeteilt hat."
]


def extract(spec, html=PAGE, **options):
    return shared_pool().submit(Task(Contender.parse(spec), html, **options)).result()


@pytest.mark.parametrize("name", EXTRACTORS)
def test_each_extractor_finds_the_article_and_repeats_itself(name):
    found = extract(name, repeats=3)
    assert (found.status, found.stable) == (OK, True)
    assert PARAGRAPHS[1] in found.text
    assert "Quay Press" not in found.text


@pytest.mark.parametrize("name", EXTRACTORS)
def test_every_declared_parameter_is_accepted(name):
    for param in EXTRACTORS[name].params:
        contender = Contender.of(name, params={param.name: (param.suggested or ("nav",))[-1]})
        found = shared_pool().submit(Task(contender, PAGE)).result()
        assert found.status in (OK, EMPTY), (param.name, found.error)


@pytest.mark.parametrize(
    ("name", "told"), [("justext", "German"), ("goose3", "de"), ("newspaper4k", "de")]
)
def test_the_language_is_given_and_recorded(name, told):
    found = extract(name, article(GERMAN, lang=None).encode(), page_language="de")
    assert found.language == told
    assert GERMAN[0] in found.text


@pytest.mark.parametrize("charset", ["iso-8859-1", "no-such-charset"])
def test_goose3_is_not_misled_by_the_declared_charset(charset):
    html = article([f"{PARAGRAPHS[0]} Café 日本."], head=f'<meta charset="{charset}">')
    assert "Café 日本." in extract("goose3", html.encode()).text


def test_newspaper4k_does_not_cut_long_articles():
    html = article([f"{text} Part {n}." for n in range(160) for text in PARAGRAPHS])
    assert len(extract("newspaper4k", html.encode()).text) > 100_000


def test_no_extractor_attempts_a_connection():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/x"
        head = (
            f'<meta property="og:image" content="{url}.jpg"><link rel="canonical" href="{url}">'
            f'<meta http-equiv="refresh" content="0;url={url}"><link rel="stylesheet" href="{url}">'
            f'<script src="{url}"></script><style>@import "{url}";</style>'
        )
        html = article(
            [*PARAGRAPHS, f'<img src="{url}.png"><iframe src="{url}"></iframe>'], head=head
        )
        for contender in default_contenders():
            # A worker turns any attempt into an error, even one that the library swallows.
            assert extract(contender.name, html.encode()).status == OK
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_hang_is_a_timeout_and_the_worker_is_replaced():
    assert extract("readability", HANGS_READABILITY, limits=Limits(seconds=1)).status == TIMEOUT
    assert extract("readability").status == OK


def test_a_page_and_a_text_larger_than_a_pipe_pass_whole_through_node():
    paragraphs = [f"{text} Süß {n}." for n in range(400) for text in PARAGRAPHS]
    text = extract("readability", article(paragraphs).encode()).text
    assert all(paragraph in text for paragraph in paragraphs)


def test_without_node_the_other_five_run_and_readability_says_why(tmp_path):
    variables = {**os.environ, "PATH": str(tmp_path / "none"), "SIXWAY_CACHE": str(tmp_path)}
    command = [sys.executable, "-m", "sixway.cli", "run", "--repeats=1", f"--db={tmp_path}/r.db"]
    variables |= {"UV_OFFLINE": "1", "UV_CACHE_DIR": str(tmp_path / "uv")}  # Nor can it be had.
    done = subprocess.run([*command, "--json"], env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    rows = {row["extractor"]: row for row in json.loads(done.stdout)["contenders"]}
    assert [name for name, row in rows.items() if row["problem"]] == ["readability"]
    assert "No Node is on PATH" in rows["readability"]["problem"]
    assert "nodejs.org" in rows["readability"]["problem"]
    assert rows["trafilatura"]["answered"] > 0


@pytest.mark.parametrize(
    ("version", "supported"),
    [
        ("v20.18.1", False),
        ("v20.19.0", True),
        ("v21.7.0", False),
        ("v22.12.0", False),
        ("v22.13.0", True),
        ("v23.1.0", False),
        ("v26.0.0", True),
    ],
)
def test_node_versions(version, supported):
    assert supports_jsdom(version) is supported
