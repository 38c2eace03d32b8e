"""Handle pages that were saved before their scripts had brought their text.

`data_units` finds an article that a page has only as data for its scripts: in JSON-LD, or in a
framework's state. Data that repeats the page's own text gives no unit, so that either copy counts
as the one unit. `is_shell` knows a page that does not have its article even as data.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from html import unescape
from itertools import chain

import numpy as np
from selectolax.lexbor import LexborHTMLParser

from sixway.content.blocks import ASIDES, TEMPLATE, Unit
from sixway.content.text import PIECE, keys_of, piece_hashes

DATA = "script data"
"""The kind of a unit that is only in the data of the page's scripts."""

# Sizes of text, in characters.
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

_LEAST_ARTICLE, _LEAST_STATE = 200, 400
_PROSE = 80
"""From this many characters, a block is taken for prose."""
# A framework's data also has reviews, terms and other pages' texts. So it is read only on a page
# that has next to no text, or that calls itself an article and has little prose.
_NEXT_TO_NOTHING, _LITTLE_PROSE, _OUTWEIGHS = 400, 1500, 2
_ARTICLE_TYPE = 'meta[property="og:type"][content="article" i]'
_says_article = re.compile(r'"@type"\s*:\s*\[?\s*"(?:\w*Article|BlogPosting)"').search
# Less than this share of a declared article missing from the page is a caption or a correction.
_MISSING_SHARE = 0.3
_SEARCHED = 100_000
_NO_HASHES = np.empty(0, np.uint64)
_BESIDE_THE_POINT = frozenset(["nav", "footer", "form", *ASIDES])
_MOST_NESTING = 3

_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_DECLARED = re.compile(r'"articleBody"\s*:\s*("(?:[^"\\]++|\\.)*+")', re.S)
# Each string, with the name that it is given to. A quote that is never closed ends with its line.
_NAMED = re.compile(
    rf"(?:({_STRING}|(?<![\w$])[\w$]++)\s*+:\s*+\[?\s*+)?({_STRING})(?!\s*:)|{_STRING}|\"[^\n]*+"
)
_is_body = re.compile(
    r"(?:article|story|post|main|full|rich|raw|plain)?_?"
    r"(?:body|content|text|html|markdown|paragraphs?|cooked|rendered|children|value)"
    r"_?(?:html|text|markdown|raw)?",
    re.I,
).fullmatch
_HOLDERS = "script:not([src]), [data-page], [data-preloaded], [data-props], [data-react-props]"
_BREAKS = re.compile(
    r"<(?:/?(?:p|div|h[1-6]|li|tr|td|blockquote|figcaption|pre)|br)\b[^<>]*>|\n", re.I
)
_MARKUP = re.compile(r"<(script|style)\b.*?(?:</\1>|\Z)|</?[a-z!][^<>]*>", re.I | re.S)
_sentences = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])").split
_looks_like_code = re.compile(r"[{}]|=>|\w=[\"']|\);").findall


def is_shell(tree: LexborHTMLParser, units: Sequence[Unit]) -> bool:
    """Return whether a page has next to no text, and waits for a script to bring it.

    Being short is not enough: there must be a sign of the waiting.
    """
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


def data_units(tree: LexborHTMLParser, units: Sequence[Unit]) -> list[Unit]:
    """Return a unit for each paragraph of an article that only the page's scripts hold."""
    scripts = [script.text() for script in tree.css('script[type*="ld+json" i]')]
    shown = [unit for unit in units if unit.kind not in _BESIDE_THE_POINT]
    prose = sum(len(u.text) - u.link_chars for u in shown if len(u.text) >= _PROSE)
    texts = _declared(scripts, units, prose)
    if not texts and prose < _LITTLE_PROSE:
        bare = sum(len(unit.text) - unit.link_chars for unit in shown) < _NEXT_TO_NOTHING
        if bare or any(map(_says_article, scripts)) or tree.css_first(_ARTICLE_TYPE):
            texts = _in_state(tree, units, prose)
    body = tree.body or tree.root
    return [Unit(text, DATA, body, [], 0) for text in texts if body]


def _declared(scripts: Sequence[str], units: Sequence[Unit], prose: int) -> list[str]:
    """Return what the page lacks of its `articleBody`, if it shows no more than an opening.

    `prose` is how many characters of prose the page shows.
    """
    bodies = [body for script in scripts for body in _DECLARED.findall(script)]
    if not bodies:
        return []
    paragraphs = _paragraphs(_decoded(max(bodies, key=len)))
    if prose >= _LITTLE_PROSE and prose > _size(paragraphs):
        return []
    missing = _lacking(units, paragraphs)
    if _size(missing) < max(_LEAST_ARTICLE, _MISSING_SHARE * _size(paragraphs)):
        return []
    goes_on = _size(missing) > prose and not paragraphs[0].startswith(missing[0][:_PROSE])
    return missing if goes_on or prose < _LITTLE_PROSE else []


def _in_state(tree: LexborHTMLParser, units: Sequence[Unit], prose: int) -> list[str]:
    """Return what the page lacks of the largest body in a framework's state, if that is much.

    A body is one string of several paragraphs, or all the paragraphs that share a name.
    """
    bodies: dict[object, list[str]] = defaultdict(list)
    for holder in tree.css(_HOLDERS):
        sources = [holder.text()] if holder.tag == "script" else holder.attributes.values()
        for source in sources:
            for name, text in _named_texts(source or "", 0):
                found = _paragraphs(text)
                alone = len(found) > 1 and _size(found) >= _LEAST_STATE
                bodies[len(bodies) if alone else name] += found
    largest = max(bodies.values(), key=lambda body: _size({*filter(_is_prose, body)}), default=[])
    paragraphs = list(dict.fromkeys(largest))
    missing = _lacking(units, paragraphs) if paragraphs else []
    least = max(_LEAST_STATE, _OUTWEIGHS * prose, _size(paragraphs) / 2)
    return missing if _size(filter(_is_prose, missing)) >= least else []


def _lacking(units: Sequence[Unit], paragraphs: Sequence[str]) -> list[str]:
    """Return the paragraphs, less the sentences of which the page has half or more."""
    sentences = [list(filter(None, _sentences(text))) for text in paragraphs]
    keys = iter(keys_of(list(chain.from_iterable(sentences))))
    shown = [unit.text for unit in units if unit.kind != TEMPLATE]
    shown_keys = keys_of(shown)
    page, whole = "".join(shown_keys), set(shown_keys)
    known = np.sort(np.concatenate([_NO_HASHES, *(found for _, found in piece_hashes(page))]))

    def is_shown(key: str) -> bool:
        if len(key) < 2 * PIECE or not len(known):
            return key in whole or (len(key) < 2 * PIECE and key in page[:_SEARCHED])
        hashes = np.concatenate([found for _, found in piece_hashes(key)])
        return bool(np.mean(known.take(known.searchsorted(hashes), mode="clip") == hashes) >= 0.5)

    lacking = []
    for paragraph in sentences:
        missing = [sentence for sentence in paragraph if not is_shown(next(keys))]
        if missing:
            lacking.append(" ".join(missing))
    return lacking


def _named_texts(source: str, nesting: int) -> Iterator[tuple[str, str]]:
    """Yield the name and text of each long string that is named as a body, also in nested JSON."""
    name = ""
    for match in _NAMED.finditer(source):
        if match[1]:
            name = match[1].strip('"')
        if match[2] and len(match[2]) >= _PROSE:
            if '\\":' in match[2] and nesting < _MOST_NESTING:
                yield from _named_texts(_decoded(match[2]), nesting + 1)
            elif _is_body(name):
                yield name, _decoded(match[2])


def _decoded(literal: str) -> str:
    """Return the text of a string literal in a script, or "" if it is malformed."""
    try:
        text = json.loads(literal.replace("\\'", "'"), strict=False)
    except ValueError:
        return ""
    return str(text).encode(errors="replace").decode().replace("\0", "")


def _paragraphs(text: str) -> list[str]:
    """Return the paragraphs of a text that may be HTML, or escaped HTML."""
    if "&lt;" in text and "<" not in text:
        text = unescape(text)
    lines = _MARKUP.sub("", _BREAKS.sub("\n", text)).split("\n")
    paragraphs = (" ".join(unescape(unescape(line)).split()) for line in lines)
    return list(filter(None, paragraphs))


def _is_prose(text: str) -> bool:
    spaced = text.count(" ") * 15 >= len(text) or not text.isascii()
    return len(text) >= _PROSE // 2 and spaced and len(_looks_like_code(text)) < 2


def _size(texts: Iterable[str]) -> int:
    return sum(map(len, texts))
