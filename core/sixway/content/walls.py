"""Tell a page that a site served in place of its article: a wall.

A page is a wall only if it both says so and has little else to say. So an article about captchas,
or one behind a cookie banner, is none. The wording covers the common languages of the web.
"""

import re
from collections.abc import Sequence

from selectolax.lexbor import LexborHTMLParser

from sixway.content.blocks import ASIDES, Unit
from sixway.content.shells import DATA, is_shell
from sixway.content.text import single_spaced
from sixway.vocabulary import CHALLENGE, CONSENT, LOGIN, NOT_FOUND, SHELL

# Sizes of text, in characters.
_MOST_TEXT = 6000
"""A page with more text outside its links is no wall, whatever it says."""
_MOST_ON_A_CHALLENGE = _MOST_ON_AN_ERROR = 1500
_MOST_ON_A_LOGIN = _MOST_ON_A_SHELL = 700
_SENTENCE, _LONGEST_PITCH = 80, 400

_FURNITURE = frozenset(["nav", "header", "footer", "sidebar", "ad", "hidden"])
_TITLE_PARTS = re.compile(r"\s[-–—|·•:»/]+\s|[|:]\s")


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_CHALLENGE_TITLE = _any_of(
    r"just a moment|one moment,? please|attention required|access (to this page has been )?denied",
    r"(security|robot|bot|browser) (check(point)?|verification)|human verification|captcha",
    r"(403 )?forbidden|(429 )?too many requests|request (rejected|blocked)|ddos-guard",
    r"pardon our interruption|client challenge|are you (a )?(robot|human)|you have been blocked",
    r"nur einen moment|einen moment|un instant|un momento|zugriff verweigert|accès refusé",
)
_CHALLENGE_WORDS = _any_of(
    r"(verify|verifying|confirm|prove|make sure|making sure)( that)? you('re|’re| are) "
    r"(a |not a )?(human|robot|bot)",
    r"checking (your browser|if the site connection)|review the security of your connection",
    r"detected unusual (traffic|activity)|enable javascript and cookies to continue",
    r"sorry, you have been blocked|incapsula incident|complete the security check",
    r"dass sie (ein mensch|kein roboter) sind|que vous (êtes humain|n.êtes pas un robot)",
    r"que (eres|usted es) (un ser )?humano|что вы не робот|ロボットではない|人机验证",
)
_CHALLENGE_MARKUP = (
    'script[src*="/challenge-platform/"][src*="chl_page"], #challenge-form, #px-captcha, '
    'script[src*="captcha-delivery.com"], iframe[src*="captcha-delivery.com"], '
    'iframe[src*="_Incapsula_Resource"], script[src*="awswaf.com"][src*="challenge"]'
)
_NOT_FOUND_TITLE = _any_of(
    r"(oops|sorry|uh.oh)?\W*(error |fehler |erreur |http )?(404|410)( error| gone| page)?"
    r"(\W+(page |file )?not found)?",
    r"(oops|sorry|uh.oh)?\W*((the|this|that) )?(page|article|content|file)? ?"
    r"(not found|(was|could) not (be )?found|can.?(no)?t be found|does ?n.t exist)",
    r"(oops|sorry)?\W*we (can|could) ?(no|n.|.)t find (the|this|that) page.{0,30}|nothing found",
    r"seite (wurde )?nicht gefunden|page (introuvable|non trouvée)|pagina non trovata",
    r"página (no encontrada|não encontrada)|pagina niet gevonden|nie znaleziono strony",
    r"страница не найдена|(お探しの)?ページ[がは]見つかりません(でした)?|页面(未找到|不存在)",
)
_LOGIN_TITLE = _any_of(
    r"(please )?(log|sign) ?(in|on)( (to|or|with|required)\b.{0,40})?|authentication required",
    r"anmeld(en|ung)|einloggen|(se )?connect(er|ez-vous)|connexion|iniciar sesión|accedi",
    r"entrar|inloggen|zaloguj się|вход|войти|ログイン|登录|로그인",
)
_LOGIN_WORDS = _any_of(
    r"(log|sign) ?in to (continue|view|see|access|read)|must (be (logged|signed)|log|sign) in"
)
_CONSENT_TITLE = _any_of(
    r"before you continue.{0,40}|we (value|care about|respect) your privacy|your privacy choices",
    r"(cookie |privacy )?consent( required)?|(cookie|privacy) (settings|preferences|wall|gate)",
    r"bevor (sie|du) .{0,40}|avant (de continuer|d.accéder).{0,40}|antes de (continuar|ir).{0,40}",
    r"(cookie|datenschutz).?einstellungen|zustimmung|prima di continuare.{0,40}",
)
_CONSENT_WORDS = _any_of(
    r"cookie|consent|privacy|personal(ised|ized| data| information)|our (\d+ )?partners|tracking",
    r"(accept|reject) all|einwillig|zustimm|datenschutz|données personnelles|privacidad",
)
_ACCEPT = _any_of(r"\b(accept|agree|allow all|akzeptier|zustimmen|acept|accett|aceit|akkoord)")
_PITCH = _any_of(
    r"(subscribe|sign up|register|sign in|log in|become a (subscriber|member))\b.{0,50}\bto "
    r"(continue|keep reading|unlock|read (the rest|the full|this|on|more))",
    r"to (continue|keep) reading\b.{0,50}\b(subscri|sign (in|up)|log in|register)",
    r"already (a|an) (subscriber|member)\?|already have (a subscription|an account)\?",
    r"you('ve|’ve| have) (read|reached|used).{0,40}(free (articles?|stories)|article limit)",
    r"\b\d+ free (articles?|stories) (left|remaining)",
    r"(article|story|post|content) is (only |available )*(for|to) (paid )?(subscribers|members)",
    r"sie (haben|sind) (bereits|schon) (ein )?(\w*-?abo|abonnent)|jetzt weiterlesen mit",
    r"réservée? aux abonnés|déjà abonné|exclusivo para (suscriptores|assinantes)",
    r"ya (eres|es) suscriptor|riservato agli abbonati|有料会員限定",
)


def wall_of(tree: LexborHTMLParser, units: Sequence[Unit]) -> str | None:
    """Return the kind of wall that a page is, or None if it may be what was asked for."""
    shown = [unit for unit in units if unit.kind not in ASIDES and unit.kind != "hidden"]
    if _size(shown) > _MOST_TEXT or any(unit.kind == DATA for unit in units):
        return None
    own = [unit for unit in shown if unit.kind not in _FURNITURE]
    # A cookie banner lies over every kind of page, and says nothing about which this is.
    besides_consent = [unit for unit in own if not _CONSENT_WORDS.search(unit.text)]
    size, titles = _size(besides_consent), _titles(tree)

    def is_titled(wording: re.Pattern[str]) -> bool:
        return any(map(wording.fullmatch, titles))

    def says(wording: re.Pattern[str]) -> bool:
        return any(wording.search(unit.text) for unit in shown)

    is_article = tree.css_first('meta[property="article:published_time"]') is not None
    if _size(shown) <= _MOST_ON_A_CHALLENGE and not is_article:
        has_markup = size < _SENTENCE and tree.css_first(_CHALLENGE_MARKUP) is not None
        if has_markup or is_titled(_CHALLENGE_TITLE) or says(_CHALLENGE_WORDS):
            return CHALLENGE
    if size <= _MOST_ON_AN_ERROR and is_titled(_NOT_FOUND_TITLE):
        return NOT_FOUND
    if size <= _MOST_ON_A_LOGIN and not is_article:
        has_form = tree.css_first('input[type="password" i], input[type="email" i]') is not None
        longest = max((len(unit.text) for unit in besides_consent), default=0)
        if has_form and (is_titled(_LOGIN_TITLE) or (says(_LOGIN_WORDS) and size < 2 * longest)):
            return LOGIN
    consent = _size(own) - size
    if consent > max(_SENTENCE, size) and says(_ACCEPT) and is_titled(_CONSENT_TITLE):
        return CONSENT
    if size <= _MOST_ON_A_SHELL and is_shell(tree, units):
        return SHELL
    return CONSENT if consent > 2 * _SENTENCE and size < _SENTENCE and says(_ACCEPT) else None


def is_pitch(text: str) -> bool:
    """Say whether a block asks the reader to pay or to sign in for the rest of the article."""
    return len(text) <= _LONGEST_PITCH and _PITCH.search(text) is not None


def _titles(tree: LexborHTMLParser) -> list[str]:
    """Return the page's title and first headings, whole and in their parts, such as the site."""
    wholes = [single_spaced(node.text(separator=" "))[:200] for node in tree.css("title, h1")[:4]]
    parts = [part for whole in wholes for part in (whole, *_TITLE_PARTS.split(whole))]
    return [part.strip(" .…!?。") for part in parts]


def _size(units: Sequence[Unit]) -> int:
    """Return how many characters the units have outside their links."""
    return sum(len(unit.text) - unit.link_chars for unit in units)
