"""When a page's own word on its language stands, and when a detection beats it."""

from pathlib import Path

import pytest

from sixway import page_language
from sixway.content.language import language_of
from sixway.content.units import cut, parse
from tests.extractors.language_pages import SENTENCES
from tests.sample_pages import PARAGRAPHS, article

WRONG_LANG = Path(__file__).parents[1] / "extractors" / "wrong-lang.html"
GERMAN = [
    f"Der alte Kran am Hafen wird noch vor dem Winter abgebaut, weil er seit {years} Jahren nicht "
    "mehr benutzt wird und so stark verrostet ist, dass er bei einem Sturm umfallen könnte."
    for years in ("vielen", "zwölf")
]
ENGLISH = "".join(f"<p>{text} Part {n}.</p>" for n in range(9) for text in PARAGRAPHS)
TEXTS = {
    "no": "Den gamle kranen på kaia skal rives før vinteren, fordi den ikke har vært i bruk på "
    "mange år og er så rusten at den kan velte i en storm, opplyser havnestyret.",
    "hr": "Stara dizalica u luci bit će uklonjena prije zime jer se već godinama ne koristi i "
    "toliko je zahrđala da bi se mogla srušiti tijekom oluje, priopćila je uprava.",
    "id": "Derek tua di pelabuhan itu akan dibongkar sebelum musim hujan karena sudah tidak "
    "digunakan selama bertahun-tahun dan sangat berkarat sehingga bisa roboh.",
    "so": "Wiishka duugga ah ee dekedda ayaa la dumin doonaa ka hor xilliga qaboobaha, sababtoo ah "
    "muddo sannado ah lama isticmaalin, waxaana ku dhacay daxal aad u badan.",
    "ha": "Za a rushe tsohuwar na'urar daukar kaya da ke tashar jiragen ruwa kafin lokacin sanyi, "
    "saboda an dade ba a yi amfani da ita ba, kuma ta yi tsatsa sosai.",
    "bn": "বন্দরের পুরোনো ক্রেনটি শীতের আগেই সরিয়ে ফেলা হবে, কারণ এটি বহু বছর ধরে ব্যবহার করা হয়নি।",
} | SENTENCES


def found(html):
    tree = parse(html)
    return language_of(tree, [unit.text for unit in cut(tree)])


def written_in(language, declared):
    return article([f"{TEXTS[language]} {n}" for n in range(4)], lang=declared)


def test_russian_under_an_english_template_is_russian():
    html = WRONG_LANG.read_text(encoding="utf-8")
    assert found(html) == ("ru", False) and page_language(html) == "ru"


@pytest.mark.parametrize(
    ("language", "declared"),
    [("ja", "en"), ("ja", "jp"), ("ko", "kr"), ("th", "en-US"), ("hi", "en"), ("id", "de")],
)
def test_a_confident_detection_wins(language, declared):
    assert found(written_in(language, declared)) == (language, False)


@pytest.mark.parametrize(
    ("language", "declared"),
    [
        *[("no", code) for code in ("nb", "nn", "no")],
        *[("hr", code) for code in ("hr", "bs", "sr")],
        *[("id", code) for code in ("id", "ms")],
        *[(code, code) for code in ("so", "ha", "bn")],
    ],
)
def test_a_right_or_close_declaration_stands(language, declared):
    assert found(written_in(language, declared)) == (declared, True)


def test_a_few_words_overrule_nothing():
    assert found(article(["Guten Morgen, liebe Leser"], lang="fr")) == ("fr", True)


def test_a_three_letter_code_counts():
    assert found(article(["Ja."], lang="deu"))[0] == "de"


@pytest.mark.parametrize("declared", ["de", "en", None])
@pytest.mark.parametrize(
    "beside",
    [
        f'<div id="CookieBanner">{ENGLISH}</div>',
        f'<section class="comments">{ENGLISH}</section>',
        "".join(f"<pre># {text} Part {n}.</pre>" for n in range(9) for text in PARAGRAPHS),
        "".join(f"<p>We use cookies, {n} of them. {PARAGRAPHS[0]}</p>" for n in range(20)),
    ],
    ids=["notice", "comments", "code", "unmarked notice"],
)
def test_the_article_decides_and_not_the_longest_blocks(declared, beside):
    html = article(GERMAN, lang=declared).replace("<footer>", f"{beside}<footer>")
    assert found(html) == ("de", declared == "de")
