"""Build pages whose labels are known, for the experiments and for the built-in suites.

`sibling_promo`, `clean_article` and `one_paragraph` each build a page with a dimension to turn.
Page sweeps call them as they run, and the generator in tools/fixtures builds the study suite from
them.

A page is written with a `PageDraft`: declare its units, arrange them in markup, and finish it.
Declaring a unit returns a placeholder to put in the markup. The words are composed only when the
page is finished, so that they can avoid every word that the author wrote out. The result is a
`Fixture`, which is stored as an HTML file and a labels file.
"""

import hashlib
import json
import math
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from html import escape
from pathlib import Path
from textwrap import indent

from sixway.content.shells import DATA
from sixway.errors import UserError
from sixway.inputs.document import DeclaredUnit, Document
from sixway.suites.prose import Writer

PROMO_LENGTHS = range(40, 601)
BODY_LENGTHS = range(40, 5001)
_LONGEST_PARAGRAPH = 500

ARTICLE, BOILERPLATE = "article", "boilerplate"
SENTINEL_HERE = "§"
"""Marks the sentinel's place in a written-out text. Without it, the middle space is taken."""

_PLACEHOLDER = re.compile("\0([0-9]+)\0")
_CONSONANTS = "bcdfghjklmnpqrstvwxz"
_SENTINEL_ROOM = len(" [bcdf01]")

_LABELS_FORMAT = 1

Dress = Callable[[str], str]
"""Turns a unit's escaped text into the HTML that shows it."""

_IN_PAGE_WEIGHT = 0.3
"""What a character counts for in a link to `#somewhere`."""
_CLOSE_ENOUGH = 0.0025

_Span = tuple[int, int]


@dataclass(frozen=True)
class FixtureUnit:
    """One unit of a built page, as the cutter will find it."""

    text: str
    label: str | None
    kind: str
    sentinel: str | None = None
    """A made-up word in a labelled unit's text, which no other unit has."""
    length: int | None = None
    """The declared length of a labelled unit, in characters, sentinel included."""


@dataclass(frozen=True)
class Fixture:
    """A finished page with its units, and what it probes."""

    name: str
    """The file name, with `.html`."""
    html: str
    units: tuple[FixtureUnit, ...]
    family: str
    shape: str
    note: str
    encoding: str = "utf-8"
    link_density: float | None = None
    """On a sibling promo page, the density that the promo really has."""

    @classmethod
    def read(cls, path: Path) -> "Fixture":
        """Read a page in UTF-8 and its labels file, as `files` wrote them."""
        labels = json.loads(path.with_suffix(".labels.json").read_bytes())
        del labels["format"]
        labels["units"] = tuple(FixtureUnit(**unit) for unit in labels["units"])
        return cls(path.name, path.read_bytes().decode(), **labels)

    def document(self) -> Document:
        """Return the page in the form that a run takes."""
        return Document(
            name=self.name,
            html=self.html,
            declared=tuple(DeclaredUnit(unit.text, unit.label, unit.kind) for unit in self.units),
            family=self.family,
            shape=self.shape,
            note=self.note,
        )

    def files(self) -> dict[str, bytes]:
        """Return the bytes of the page and of its labels file, by file name."""
        labels: dict[str, object] = {
            "format": _LABELS_FORMAT,
            "family": self.family,
            "shape": self.shape,
            "note": self.note,
        }
        if self.link_density is not None:
            labels["link_density"] = round(self.link_density, 4)
        labels["units"] = [
            {key: value for key, value in asdict(unit).items() if value or key == "label"}
            for unit in self.units
        ]
        text = json.dumps(labels, ensure_ascii=False, indent=2) + "\n"
        return {
            self.name: self.html.encode(self.encoding),
            self.name.removesuffix(".html") + ".labels.json": text.encode(),
        }


def sibling_promo(length: int = 200, link_density: float = 0.0, full_stop: bool = True) -> Fixture:
    """Build a page with a four-paragraph <article>, and a promo paragraph as its sibling.

    The article is always the same, and the promo's words do not depend on `link_density`. The
    result's `link_density` is the one really reached with links that end on word boundaries.
    """
    _check_length("A promo", length, PROMO_LENGTHS)
    if not 0 <= link_density <= 1:
        raise UserError(f"A link density lies between 0 and 1, so {link_density} cannot be built.")
    ending = "full-stop" if full_stop else "no-full-stop"
    page = PageDraft(
        f"sibling-promo-{length}-links-{link_density:g}-{ending}", seed="sibling-promo"
    )
    article = box("article", page.title(), *page.paragraphs(310, 280, 330, 260))
    promo = page.unit(
        length,
        BOILERPLATE,
        "promo",
        voice="promo" if full_stop else "slogan",
        full_stop=full_stop,
        dress=lambda text: _place_anchors(text, link_density).html,
    )
    fixture = page.finish(
        box("div", article, line('p class="teaser-block"', promo)),
        family="Sibling promo",
        shape="sibling-promo",
        note="",
    )
    reached = _place_anchors(fixture.units[-1].text, link_density).density
    note = (
        f"Is a promo beside the article taken in? It has {length} characters, "
        f"link density {reached:.3f} and {'a' if full_stop else 'no'} full stop."
    )
    return replace(fixture, note=note, link_density=reached)


def clean_article(body_length: int) -> Fixture:
    """Build a page that is only an <article>, in paragraphs of up to 500 characters."""
    _check_length("An article", body_length, BODY_LENGTHS)
    count = math.ceil(body_length / _LONGEST_PARAGRAPH)
    lengths = [(body_length + index) // count for index in range(count)]
    page = PageDraft(f"body-length-{body_length}")
    return page.finish(
        box("article", page.title(), *page.paragraphs(*lengths)),
        family="Body length",
        shape="body-length",
        note=f"Is a clean article of {body_length:,} characters long enough to be returned?",
    )


def one_paragraph(length: int) -> Fixture:
    """Build a heading and one paragraph in a <div>, so that a pre-check sees only the paragraph."""
    _check_length("A paragraph", length, BODY_LENGTHS)
    page = PageDraft(f"one-paragraph-{length}")
    return page.finish(
        box("div", page.title(), *page.paragraphs(length)),
        family="One paragraph",
        shape="one-paragraph",
        note=f"Does a single paragraph of {length:,} characters count as an article?",
    )


@dataclass(frozen=True)
class _Declared:
    """The arguments of one call to `PageDraft.unit`."""

    content: str | int
    label: str | None
    kind: str
    voice: str
    dress: Dress | None
    full_stop: bool
    tail: str


class PageDraft:
    """A page that is being written.

    Twin pages pass the same `seed` and declare the same units, and so get the same text.
    """

    def __init__(self, slug: str, seed: str | None = None) -> None:
        self.slug = slug
        self._seed = seed or slug
        self._declared: list[_Declared] = []
        self._title: str | None = None

    def unit(
        self,
        content: str | int,
        label: str | None = ARTICLE,
        kind: str = "paragraph",
        *,
        voice: str = "story",
        dress: Dress | None = None,
        full_stop: bool = True,
        tail: str = "",
    ) -> str:
        """Declare a unit by its text, or by the length of the prose to compose for it.

        A `tail`, such as a footnote mark, ends composed prose and counts towards its length.
        """
        self._declared.append(_Declared(content, label, kind, voice, dress, full_stop, tail))
        return f"\0{len(self._declared) - 1}\0"

    def paragraphs(self, *lengths: int) -> list[str]:
        """Declare article paragraphs of these lengths, and return each in a <p>."""
        return [line("p", self.unit(length)) for length in lengths]

    def heading(self, length: int = 40, tag: str = "h2", label: str | None = None) -> str:
        """Declare a subheading, and return its element. Label it only if the page probes it."""
        return line(tag, self.unit(length, label, "heading", voice="headline"))

    def title(self, content: str | int = 42, tag: str = "h1") -> str:
        """Declare the unscored headline, which is also the <title>, and return its element."""
        self._title = self.unit(content, None, "title", voice="headline")
        return line(tag, self._title)

    def finish(
        self,
        *body: str,
        family: str,
        note: str,
        shape: str | None = None,
        root: str | None = 'html lang="en"',
        head: tuple[str, ...] = (),
        encoding: str = "utf-8",
    ) -> Fixture:
        """Return the page with these children of <body>. With no `root`, it starts at <body>."""
        html = box("body", *body)
        declared = [int(index) for index in _PLACEHOLDER.findall(html + "".join(head))]
        if root:
            title = line("title", self._title or "Untitled")
            top = box("head", f'<meta charset="{encoding}">', title, *head)
            html = "<!DOCTYPE html>\n" + box(root, top, html)
        texts, units = self._write()

        def dressed(index: int) -> str:
            return (self._declared[index].dress or str)(escape(texts[index], quote=False))

        def shown(placeholder: re.Match[str]) -> str:
            return _PLACEHOLDER.sub(shown, dressed(int(placeholder[1])))

        # A dress may hold a part, which is cut after its block. Data is cut last of all.
        order = []
        for index in declared:
            order += [index, *map(int, _PLACEHOLDER.findall(dressed(index)))]
        order.sort(key=lambda index: units[index].kind == DATA)

        return Fixture(
            name=f"{self.slug}.html",
            html=_PLACEHOLDER.sub(shown, html) + "\n",
            units=tuple(units[index] for index in order),
            family=family,
            shape=shape or self.slug,
            note=note,
            encoding=encoding,
        )

    def _write(self) -> tuple[list[str], list[FixtureUnit]]:
        """Return each declared unit's text with its line breaks, and the unit as it will be cut."""
        written_out = " ".join(
            d.content if isinstance(d.content, str) else d.tail for d in self._declared
        )
        writer = Writer(self._seed, written_out)
        hashed = hashlib.sha256(self._seed.encode()).digest()
        stem = "".join(_CONSONANTS[byte % len(_CONSONANTS)] for byte in hashed[:4])
        texts, units = [], []
        for number, declared in enumerate(self._declared):
            sentinel = f"{stem}{number:02}" if declared.label else None
            text = _compose(declared, writer)
            if sentinel:
                text = _with_sentinel(text, sentinel)
            shown = " ".join(text.split())
            length = declared.content if isinstance(declared.content, int) else len(shown)
            texts.append(text)
            units.append(
                FixtureUnit(
                    shown, declared.label, declared.kind, sentinel, length if sentinel else None
                )
            )
        return texts, units


def line(tag: str, content: str = "") -> str:
    """Return an element on one line. `tag` may carry attributes, as in 'p class="lead"'."""
    return f"<{tag}>{content}</{tag.split()[0]}>"


def box(tag: str, *children: str) -> str:
    """Return an element with each child indented on its own line."""
    return line(tag, "\n" + indent("\n".join(children), "  ") + "\n")


def nest(path: str, *children: str) -> str:
    """Return elements inside one another, outermost first, as in 'main > div class="text"'."""
    outer, _, inner = path.partition(" > ")
    return box(outer, nest(inner, *children)) if inner else box(outer, *children)


def around(tag: str, start: int = 0, stop: int | None = None) -> Dress:
    """Return a dress that puts the words of the slice [start:stop] inside an element."""

    def dress(text: str) -> str:
        words = text.split(" ")
        words[start:stop] = [line(tag, " ".join(words[start:stop]))]
        return " ".join(words)

    return dress


def links(text: str) -> str:
    """Make a link of each item in 'One | Two | Three'."""
    items = enumerate(text.split(" | "), 1)
    return " | ".join(line(f'a href="/section/{number}"', item) for number, item in items)


def _check_length(what: str, length: int, lengths: range) -> None:
    if length not in lengths:
        raise UserError(
            f"{what} can be built with {lengths[0]} to {lengths[-1]:,} characters, not {length}."
        )


def _compose(declared: _Declared, writer: Writer) -> str:
    """Return a unit's written-out text, or compose prose that leaves room for its sentinel."""
    if isinstance(declared.content, str):
        return declared.content
    length = declared.content - len(declared.tail) - (_SENTINEL_ROOM if declared.label else 0)
    if declared.full_stop:
        return writer.write(length, declared.voice) + declared.tail
    return writer.write(length + 1, declared.voice)[:-1] + declared.tail


def _with_sentinel(text: str, sentinel: str) -> str:
    """Put the sentinel where the text marks its place, or else at the middle space."""
    if SENTINEL_HERE in text:
        return text.replace(SENTINEL_HERE, sentinel)
    spaces = [space.start() for space in re.finditer(r"(?<!\|) ", text)]
    middle = min(spaces, key=lambda position: abs(2 * position - len(text)))
    return f"{text[:middle]} [{sentinel}]{text[middle:]}"


@dataclass(frozen=True)
class _Anchors:
    """A text with links in it, and the link density that they give it."""

    html: str
    density: float


def _place_anchors(text: str, target: float) -> _Anchors:
    """Link the run of whole words that comes nearest to a link density, as Readability sees it.

    One ordinary link moves in steps of 1 / len(text). Where that is too coarse, a second link, to a
    place on the same page, makes up the difference with its lower weight. `text` must need no
    escaping.
    """
    words = [word.span() for word in re.finditer(r"\S+", text)]
    runs = [(start, end) for i, (start, _) in enumerate(words) for _, end in words[i:]]
    nothing = (len(text), len(text))

    def density(pair: tuple[_Span, _Span]) -> float:
        (start, end), (minor_start, minor_end) = pair
        return (end - start + _IN_PAGE_WEIGHT * (minor_end - minor_start)) / len(text)

    def miss(pair: tuple[_Span, _Span]) -> float:
        return abs(density(pair) - target)

    best = min(((run, nothing) for run in [nothing, *runs]), key=miss)
    if miss(best) > _CLOSE_ENOUGH:
        pairs = ((run, word) for run in runs for word in words[-4:] if run[1] < word[0])
        best = min([best, *pairs], key=miss)
    html = text
    for (start, end), href in ((best[1], "#offer"), (best[0], "/offer")):
        if start < end:
            html = f'{html[:start]}<a href="{href}">{html[start:end]}</a>{html[end:]}'
    return _Anchors(html, density(best))
