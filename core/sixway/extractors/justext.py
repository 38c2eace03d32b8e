"""jusText."""

from typing import Any

from sixway.extractors.languages import usual_code
from sixway.extractors.spec import Extractor, Param, language_param

NO_STOPLIST = "no stoplist"
STOPLISTS = dict(
    pair.split(":")
    for pair in """af:Afrikaans an:Aragonese ar:Arabic ast:Asturian az:Azerbaijani be:Belarusian
    bg:Bulgarian bn:Bengali bpy:Bishnupriya_Manipuri br:Breton bs:Bosnian ca:Catalan ceb:Cebuano
    cs:Czech cv:Chuvash cy:Welsh da:Danish de:German el:Greek en:English eo:Esperanto es:Spanish
    et:Estonian eu:Basque fa:Persian fi:Finnish fr:French fy:West_Frisian ga:Irish gl:Galician
    gu:Gujarati he:Hebrew hi:Hindi hr:Croatian ht:Haitian hu:Hungarian hy:Armenian id:Indonesian
    ig:Igbo io:Ido is:Icelandic it:Italian jv:Javanese ka:Georgian kk:Kazakh kn:Kannada ko:Korean
    ku:Kurdish ky:Kyrgyz la:Latin lb:Luxembourgish lmo:Lombard lt:Lithuanian lv:Latvian
    mk:Macedonian ml:Malayalam mr:Marathi ms:Malay mt:Maltese nap:Neapolitan nb:Norwegian_Bokmal
    nds:Low_Saxon ne:Nepali new:Newar nl:Dutch nn:Norwegian_Nynorsk no:Norwegian_Bokmal oc:Occitan
    pl:Polish pms:Piedmontese pnb:Western_Panjabi pt:Portuguese qu:Quechua ro:Romanian
    ru:Russian rup:Aromanian scn:Sicilian sgs:Samogitian sh:Serbo_Croatian sk:Slovak sl:Slovenian
    sq:Albanian sr:Serbian su:Sundanese sv:Swedish sw:Swahili ta:Tamil te:Telugu tk:Turkmen
    tl:Tagalog tr:Turkish uk:Ukrainian ur:Urdu uz:Uzbek vi:Vietnamese vo:Volapuk wa:Walloon
    war:Waray_Waray yo:Yoruba""".split()  # noqa: SIM905
)


def call_library(html: str, language: str = "English", **options: Any) -> str:
    """Return the page's article."""
    import justext

    if language == "no stoplist":  # Its language-independent mode.
        stoplist = frozenset[str]()
        options.update(stopwords_low=0, stopwords_high=0)
    else:
        stoplist = justext.get_stoplist(language)
    paragraphs = justext.justext(html, stoplist, **options)
    return "\n".join(paragraph.text for paragraph in paragraphs if not paragraph.is_boilerplate)


def accepted() -> list[str]:
    """Return the names of the options that the installed version has."""
    import inspect

    import justext

    return list(inspect.signature(justext.justext).parameters)


EXTRACTOR = Extractor(
    name="justext",
    title="jusText",
    package="justext",
    module="justext",
    colour="#DB4C77",
    call=call_library,
    # A close language's list would leave every paragraph below its limit on stop words.
    language=lambda code: STOPLISTS.get(usual_code(code), NO_STOPLIST),
    depends_on=("lxml",),
    companions={"<3.0.2": ("lxml_html_clean",)},
    accepted=accepted,
    note="A language without a stoplist, such as Chinese, runs with both stop-word limits at 0.",
    params=(
        Param(
            "length_low",
            int,
            70,
            "A shorter paragraph is judged by its neighbours.",
            bounds=(0, 100_000),
            sweep=(10, 30, 50, 70, 100),
        ),
        Param(
            "length_high",
            int,
            200,
            "A paragraph must be longer than this to be good by itself.",
            bounds=(0, 100_000),
            sweep=(50, 100, 150, 200, 250, 300),
        ),
        Param(
            "stopwords_low",
            float,
            0.30,
            "The share of stop words from which a paragraph is nearly good.",
            bounds=(0, 1),
            sweep=(0.0, 0.1, 0.2, 0.3, 0.4),
        ),
        Param(
            "stopwords_high",
            float,
            0.32,
            "The share of stop words from which a long paragraph is good.",
            bounds=(0, 1),
            sweep=(0.0, 0.1, 0.2, 0.32, 0.4),
        ),
        Param(
            "max_link_density",
            float,
            0.2,
            "A paragraph with a greater share of link text is boilerplate.",
            bounds=(0, 1),
            sweep=(0.1, 0.2, 0.3, 0.4, 0.5),
        ),
        Param(
            "max_heading_distance",
            int,
            200,
            "How many characters may lie between a heading and a good paragraph.",
            bounds=(0, 100_000),
            sweep=(0, 100, 200, 400),
        ),
        Param("no_headings", bool, False, "Give headings no special treatment."),
        Param(
            "max_good_distance",
            int,
            None,
            "How far, in paragraphs, a good one lends support. Not in 3.0.2.",
            bounds=(0, 100_000),
            sweep=(None, 2, 5),
            tunable=False,
        ),
        language_param([NO_STOPLIST, *STOPLISTS.values()], "English", "German", NO_STOPLIST),
    ),
)
