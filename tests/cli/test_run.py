import json
import subprocess
import sys
from pkgutil import resolve_name

import pytest

from sixway.cli import COMMANDS, main
from tests.sample_pages import PARAGRAPHS, article

JAPANESE = [
    "港の古いクレーンは、冬になる前に撤去されることが決まりました。" * 4,
    "漁師たちは残念だと話しています。" * 6,
]
FRENCH = [f"{text} Déjà l’été, 5 €." for text in PARAGRAPHS]


@pytest.fixture
def sixway(tmp_path, capsys):
    def call(*words):
        code = main([*map(str, words), "--db", str(tmp_path / "results.db")])
        return code, *capsys.readouterr()

    return call


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "pages").mkdir()
    (tmp_path / "pages" / "crane.html").write_text(article())
    return tmp_path / "pages"


def test_the_table_in_the_terminal(sixway):
    code, out, _ = sixway("run", "-e", "goose3", "-e", "resiliparse:main_content=false")
    assert code == 0
    assert "1.000 · 10/11 answered" in out
    assert "17/17" in out
    assert "study" in sixway("runs")[1]
    assert "| goose3 " in sixway("export", "--format", "markdown")[1]


def test_json_of_a_folder_with_a_reference_and_a_bad_file(sixway, folder):
    (folder / "crane.txt").write_text("\n".join(PARAGRAPHS))
    (folder / "scan.html").write_bytes(b"%PDF-1.7\n")
    code, out, err = sixway("run", folder, "-e", "justext:length_high=150", "--json")
    run = json.loads(out)
    assert (code, run["format"]) == (0, 1)
    assert "scan.html" in err
    (contender,), (page,) = run["contenders"], run["pages"]
    assert contender["params"] == {"length_high": 150}
    assert (contender["article_units"], contender["recovered_units"]) == (3, 3)
    assert 0.95 < contender["word_f1"] <= 1
    assert "crane.html" in page["name"]
    assert page["results"][0]["kept"][3:] == [True, True, True, False]
    assert page["results"][0]["language"] == "English"


def test_a_changed_file_is_read_again(sixway, folder):
    sixway("run", folder, "-e", "resiliparse")
    (folder / "crane.html").write_text(article(PARAGRAPHS[:1]))
    (page,) = json.loads(sixway("run", folder, "-e", "resiliparse", "--json")[1])["pages"]
    assert len(page["units"]) == 5


def test_selectors_and_rules_label_from_the_command_line(sixway, folder):
    labels = ("--article", "main", "--boilerplate", "body", "--kind", "title=unscored")
    (found,) = json.loads(sixway("run", folder, "-e", "justext", "--json", *labels)[1])[
        "contenders"
    ]
    assert (found["article_units"], found["boilerplate_units"]) == (3, 3)


def test_an_exported_suite_gives_the_same_figures(sixway, store, tmp_path):
    sixway("export", "--suite", "study", "-o", tmp_path / "study.zip")
    first, second = (
        json.loads(sixway("run", *source, "-e", "justext", "--repeats=1", "--json")[1])
        for source in ([], [tmp_path / "study.zip"])
    )
    assert (first["signature"], first["contenders"]) == (second["signature"], second["contenders"])


@pytest.mark.parametrize(
    ("encoding", "paragraphs", "lang"),
    [("windows-1252", FRENCH, "en"), ("shift_jis", JAPANESE, "ja"), ("utf-16", FRENCH, "en")],
)
def test_legacy_encodings_give_the_results_of_their_utf8_twins(
    sixway, tmp_path, encoding, paragraphs, lang
):
    def results(charset):
        html = article(paragraphs, head=f'<meta charset="{charset}">', lang=lang)
        (tmp_path / "page.html").write_bytes(html.encode(charset))
        (page,) = json.loads(sixway("run", tmp_path / "page.html", "--json")[1])["pages"]
        return page["units"], [(r["status"], r["text"], r["kept"]) for r in page["results"]]

    units, answers = results(encoding)
    assert (units, answers) == results("utf-8")
    assert paragraphs[0] in answers[0][1]


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (("run", "missing.html"), "missing.html"),
        (("run", "-e", "goose3:lists=1"), "lists"),
        (("run", "--predictions", "missing.json"), "missing.json"),
        (("run", "--suite", "news"), "news"),
        (("run", "--kind", "title=article"), "built-in"),
        (("export", "abc123"), "abc123"),
        (("export",), "no finished run"),
    ],
)
def test_a_mistake_gives_one_message(sixway, store, words, named):
    code, out, err = sixway(*words)
    assert (code, out, len(err.splitlines())) == (2, "", 1)
    assert named in err


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command, capsys):
    with pytest.raises(SystemExit) as stop:
        main([command, "--help"])
    assert stop.value.code == 0
    assert f"sixway {command}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "also"), [("--help", {"numpy", "sqlalchemy"}), ("run -e resiliparse", set())]
)
def test_heavy_libraries_stay_unimported(tmp_path, monkeypatch, words, also):
    monkeypatch.setenv("SIXWAY_DB", str(tmp_path / "results.db"))
    command = [sys.executable, "-X", "importtime", "-m", "sixway.cli", *words.split()]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.split("|")[-1].strip() for line in log.splitlines()}
    heavy = {"pandas", "streamlit", "plotly", "trafilatura", "newspaper", "goose3"}
    heavy.add("resiliparse.extract.html2text")
    assert "argparse" in imported
    assert not imported & (heavy | also)


@pytest.mark.parametrize("step", ["suites.pages.check_size", "scoring.examination.align"])
def test_a_page_that_does_not_fit_in_memory_fails_alone(sixway, folder, monkeypatch, step):
    real = resolve_name(f"sixway.{step}")

    def short_of_memory(*given):
        if "Leviathan" in given[-1]:
            raise MemoryError
        return real(*given)

    monkeypatch.setattr(f"sixway.{step}", short_of_memory)
    (folder / "huge.html").write_text(article().replace("</p>", " Leviathan.</p>"))
    code, out, err = sixway("run", folder, "-e", "resiliparse", "-e", "trafilatura", "--json")
    assert code == 0
    assert "huge.html: It does not fit in this machine's memory." in err
    assert [(row["answered"], row["errors"]) for row in json.loads(out)["contenders"]] == [
        (1, 0)
    ] * 2
