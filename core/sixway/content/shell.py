"""Pages that were saved before their scripts had brought their text."""

import re
from collections.abc import Sequence

from selectolax.lexbor import LexborHTMLParser

from sixway.content.data_article import DATA, FURNITURE
from sixway.content.units import Unit

_LITTLE_TEXT, _NO_TEXT = 250, 40
_MOUNTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #react-root, #app-root, #svelte, #main, #mount, "
    "app-root, [data-reactroot], [ng-app], [ng-view], [ui-view], [data-server-rendered]"
)
_asks_for_scripts = re.compile(r"javascript|^loading\b|^please wait", re.I).search


def is_shell(tree: LexborHTMLParser, units: Sequence[Unit]) -> bool:
    """A short page is none. There must be scripts, and a sign that the page waits for them."""
    own = [unit for unit in units if unit.kind not in FURNITURE and unit.kind != "hidden"]
    size = sum(len(u.text) - u.link_chars for u in own if not _asks_for_scripts(u.text[:300]))
    if size >= _LITTLE_TEXT or any(unit.kind == DATA or len(unit.text) > 1000 for unit in own):
        return False
    if tree.css_first('script:not([type*="json" i]), link[rel="modulepreload"]') is None:
        return False
    if size <= 0 and not any(unit.link_chars for unit in own):
        return True
    empty = any(len(mount.text(strip=True)) < _NO_TEXT for mount in tree.css(_MOUNTS)[:10])
    waits = any(_asks_for_scripts(unit.text) for unit in own)
    return (empty or waits) and not any(
        len(unit.text) >= 2 * _NO_TEXT and not _asks_for_scripts(unit.text) for unit in own
    )
