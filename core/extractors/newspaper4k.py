"""newspaper4k."""

from typing import Any

from core.extractors.spec import Extractor, Param

# The languages for which it has stop words. It refuses any other, so those pages get English.
LANGUAGES = frozenset(
    """af ar as be bg bn br ca cs cy da de el en eo es et eu fa fi fr ga gl gu ha he hi hr hu hy id
    is it ja ka kn ko ku lb lt lv mk mn mr ms my nb ne nl no pa pl ps pt rn ro ru rw si sk sl so sr
    st sv sw ta te th tl tr tt uk ur uz vi yo zh zu""".split()  # noqa: SIM905
)


def extract(html: str, language: str = "en", max_text: int = 1_000_000_000, **options: Any) -> str:
    from newspaper import Article

    if language == "ko":
        import nltk

        try:
            nltk.data.find("tokenizers/punkt_tab")
        except LookupError:
            raise ImportError("Korean needs data: python -m nltk.downloader punkt_tab") from None
    # Without fetch_images=False, parse() requests the page's images.
    article = Article("", language=language, fetch_images=False, max_text=max_text, **options)
    article.download(input_html=html)
    article.parse()
    return article.text


EXTRACTOR = Extractor(
    name="newspaper4k",
    title="newspaper4k",
    package="newspaper4k",
    module="newspaper",
    colour="#A065D6",
    call=extract,
    language=lambda code: code if code in LANGUAGES else "en",
    extras=("ja", "nlp", "zh"),
    depends_on=("lxml", "jieba", "tinysegmenter", "nltk", "pythainlp", "indic-nlp-library"),
    note="Its silent cut at 100,000 characters (`max_text`) is lifted. When two blocks tie, its "
    "choice can differ from call to call.",
    params=(
        Param(
            "max_text",
            int,
            1_000_000_000,
            "Cut the text at this length. The library's own default is 100,000.",
            bounds=(1, 1_000_000_000),
            sweep=(1000, 5000, 20_000, 100_000),
        ),
        Param(
            "language",
            str,
            None,
            "Use this language's stop words on every page, whatever its own.",
            choices=tuple(sorted(LANGUAGES)),
            sweep=("en", "de", "fr", "es"),
            tunable=False,
        ),
    ),
)
