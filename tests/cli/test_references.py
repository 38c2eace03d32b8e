"""Which text is the reference, and that its Unicode form makes no difference."""

import json
from unicodedata import normalize

import pytest

from sixway.cli import main

ARTICLE = [
    "Thư viện thành phố sẽ mở cửa trở lại vào tháng chín, sau khi mái nhà được sửa chữa xong.",
    "Người đọc có thể mượn sách ở phòng tạm bên cạnh bưu điện trong suốt những tuần còn lại.",
    "시립 도서관은 지붕 수리가 끝난 뒤 구월에 다시 문을 엽니다.",
]
MENU = "Đăng ký nhận bản tin hằng ngày của chúng tôi"
TEXT = "\n".join(ARTICLE)
HTML = f"<nav>{MENU}</nav><article><p>{'</p><p>'.join(ARTICLE)}</p></article>"
UNITS = [{"text": text, "label": "article"} for text in ARTICLE]
LABELS = {
    "reference": {"reference": TEXT},
    "snippets": {"with": ["sửa chữa xong", "mượn sách"], "without": ["bản tin"]},
    "units": {"units": [*UNITS, {"text": MENU, "label": "boilerplate"}]},
}


@pytest.fixture
def run(tmp_path, capsys):
    def call(*words):
        assert main(["run", *map(str, words), "--json", f"--db={tmp_path}/results.db"]) == 0
        printed = capsys.readouterr()
        return json.loads(printed.out)["contenders"][0], printed.err

    return call


@pytest.mark.parametrize("kind", ["reference", "snippets"])
def test_nfd_scores_as_nfc(run, tmp_path, kind):
    def figures(*forms):
        folder = tmp_path / "-".join(forms)
        folder.mkdir()
        page, labels, output = forms
        for name, form, text in (
            (normalize(page, "việt.html"), page, HTML),
            (normalize(labels, "việt.labels.json"), labels, LABELS[kind]),
            ("tool.json", output, {"việt": f"{MENU}\n{ARTICLE[0]}\n{ARTICLE[2]}"}),
        ):
            text = text if isinstance(text, str) else json.dumps(text, ensure_ascii=False)
            (folder / name).write_text(normalize(form, text), encoding="utf-8")
        contender, _ = run(folder, f"--predictions={folder}/tool.json")
        return {name: value for name, value in contender.items() if isinstance(value, float)}

    expected = figures("NFC", "NFC", "NFC")
    assert any(0 < value < 1 for value in expected.values())
    for forms in ("NFD NFC NFC", "NFC NFD NFC", "NFC NFC NFD", "NFD NFD NFD"):
        assert figures(*forms.split()) == expected, forms


def test_an_extractors_output_from_a_page_in_nfd_matches_a_reference_in_nfc(run, tmp_path):
    record = {"html": normalize("NFD", HTML), "reference": TEXT, "with": "mượn sách"}
    (tmp_path / "c.jsonl").write_text(json.dumps(record))
    contender, _ = run(tmp_path / "c.jsonl", "-e", "resiliparse")
    assert [contender[name] for name in ("word_f1", "shingle_f1", "snippet_f1")] == [1, 1, 1]


def test_text_is_the_reference_only_while_it_is_asked_for(run, tmp_path):
    (tmp_path / "c.jsonl").write_text(json.dumps({"html": HTML, "text": TEXT}))
    words = (tmp_path / "c.jsonl", "-e", "resiliparse")
    contender, _ = run(*words, "--reference-key", "text", "--sample", "1")
    assert contender["word_f1"] == 1
    contender, told = run(*words, "--sample", "1")
    assert contender.get("word_f1") is None
    assert "--reference-key text" in told


def test_a_reference_key_needs_files(tmp_path, capsys):
    assert main(["run", "--reference-key=text", f"--db={tmp_path}/results.db"]) != 0
    assert "name a PATH" in capsys.readouterr().err


def test_predictions_in_a_legacy_encoding_are_told(run, tmp_path):
    (tmp_path / "a.html").write_text("<p>Un café au lait</p>", encoding="utf-8")
    (tmp_path / "tool.json").write_text('{"a": "Un café au lait"}', encoding="cp1252")
    _, told = run(tmp_path / "a.html", f"--predictions={tmp_path}/tool.json")
    assert "not UTF-8" in told
