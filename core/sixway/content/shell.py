"""Pages that were saved before their scripts had brought their text."""

import re
from collections.abc import Sequence

from selectolax.lexbor import LexborHTMLParser

from sixway.content.data_article import DATA
from sixway.content.parts import ASIDES
from sixway.content.units import Unit

_MUCH, _LITTLE_TEXT, _SENTENCE, _NO_TEXT = 2000, 250, 80, 25
_FURNITURE = frozenset(["nav", "header", "footer", "form", "ad", "promo", "hidden"])
_MOST_MOUNTS = 10
_MOUNTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #react-root, #app-root, #svelte, #main, #mount, "
    "app-root, [data-reactroot], [ng-app], [ng-view], [ui-view], [data-server-rendered]"
)
_asks_for_scripts = re.compile(
    r"(?:enabl|requir|need|without|turn on|aktivier|activ)\w* .{0,30}javascript"
    r"|javascript .{0,20}(?:disabled|enabled|required)|^(?:loading|please wait)\b.{0,30}$",
    re.I,
).search


def is_shell(tree: LexborHTMLParser, units: Sequence[Unit]) -> bool:
    """A short page is none. There must be a sign that the page waits for a script."""
    shown = [unit for unit in units if unit.kind not in ASIDES]
    if any(u.kind == DATA for u in units) or sum(len(u.text) - u.link_chars for u in shown) > _MUCH:
        return False
    own = [unit for unit in shown if unit.kind not in _FURNITURE]
    texts = [unit for unit in own if not _asks_for_scripts(unit.text)]
    sizes = [len(unit.text) - unit.link_chars for unit in texts]
    if sum(sizes) >= _LITTLE_TEXT or max(sizes, default=0) >= _SENTENCE:
        return False
    mounts = [len(mount.text(strip=True)) for mount in tree.css(_MOUNTS)[:_MOST_MOUNTS]]
    if tree.css_first('script:not([type*="json" i]), link[rel="modulepreload"]') is None:
        return 0 in mounts and sum(sizes) < _NO_TEXT  # Some crawlers take the scripts out.
    return len(texts) < len(own) or not texts or any(size < _NO_TEXT for size in mounts)
