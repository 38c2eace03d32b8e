"""Read a formula in all the encodings that a page has: TeX, MathML, a drawn copy or an image."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborNode

_ANNOTATIONS = ("annotation", "annotation-xml")
_NOT_SHOWN = ("script", "style", *_ANNOTATIONS)
# What stands between the children of these MathML elements, when they are written on one line.
_BETWEEN = {
    **dict.fromkeys(("msup", "mover"), "^"),
    **dict.fromkeys(("msub", "munder"), "_"),
    **dict.fromkeys(("msubsup", "munderover"), "_^"),
    "mfrac": "/",
}
_MOST_DEPTH = 40
# MathJax 2 writes one formula as up to three siblings, in this order.
_PREVIEW, _DRAWING, _SOURCE = 1, 2, 3
_STYLED = re.compile(r"\{\\(?:display|text)style\s(.*)\}", re.S)
_is_tex = re.compile("tex|asciimath", re.I).search


class Formula(NamedTuple):
    """One formula, with each text that the page has for it."""

    tex: str
    mathml: str
    """Written on one line, as in x^2/(y+1)."""
    others: list[str]
    """The text of its drawn copy, and its images' alternative texts."""
    nodes: list[LexborNode]
    turn: int = 0
    """Which of MathJax 2's siblings it is, or 0 for any other formula."""

    @property
    def texts(self) -> tuple[str, list[str]]:
        """The text that stands for it, which is the one that says most, and its other copies."""
        styled = _STYLED.fullmatch(self.tex)
        tex = [styled[1].strip(), self.mathml, self.tex] if styled else [self.tex, self.mathml]
        texts = [text for text in (*tex, *self.others) if text]
        return (texts[0], texts[1:]) if texts else ("", [])

    def joined(self, sibling: "Formula") -> "Formula":
        """Return this formula merged with a later sibling that is another copy of it."""
        return Formula(
            sibling.tex or self.tex,
            sibling.mathml or self.mathml,
            self.others + sibling.others,
            self.nodes + sibling.nodes,
            sibling.turn,
        )


def formula_in(root: LexborNode) -> Formula | None:
    """Return the formula that an element is, or None if it turns out not to be one.

    The element is a <math>, a <script> or <img> that holds TeX, or one that a library draws in.
    """
    if root.tag == "script":
        return _formula_in_script(root)
    attributes = root.attributes
    names = attributes.get("class") or ""
    if names.lower() == "latex" and root.tag != "img":
        return None
    tex = mathml = ""
    drawn, alts, nodes = [], [], []
    stack = [root]
    while stack:
        node = stack.pop()
        if node.is_text_node:
            drawn.append(node.text_content or "")
            nodes.append(node)
        elif node.tag == "math":
            if mathml:
                return None  # A wrapper of several formulas, with the text between them.
            tex = _tex_of(node)
            mathml = _on_one_line(node, 0)
            nodes += [n for n in node.traverse(include_text=True) if n.is_text_node]
        elif node.tag == "img":
            alts.append(node.attrs.get("alt") or "")
        elif node.tag in ("p", "li", "h1", "h2", "h3"):
            return None
        elif node.tag not in _NOT_SHOWN:
            stack += reversed(list(node.iter(include_text=True)))
    tex = tex or attributes.get("data-latex") or attributes.get("data-tex") or ""
    others = [text for text in map(_spaced, ["".join(drawn), *alts]) if text]
    turn = 0
    if "MathJax_Preview" in names:
        turn = _PREVIEW
    elif "MathJax" in names and "-" not in str(root.tag):
        turn = _DRAWING
    return Formula(_spaced(tex), _spaced(mathml), others, nodes or [root], turn)


def _formula_in_script(script: LexborNode) -> Formula | None:
    kind = (script.attributes.get("type") or "").lower()
    source = script.first_child
    if source is None or not kind.startswith("math/"):
        return None
    if kind.startswith("math/mml"):
        return Formula("", _spaced(re.sub("<[^<>]*>", "", script.text())), [], [source], _SOURCE)
    return Formula(_spaced(script.text()), "", [], [source], _SOURCE)


def _tex_of(math: LexborNode) -> str:
    """Return the source that a <math> gives in an annotation, or else its alternative text."""
    for annotation in math.css("annotation"):
        if _is_tex(annotation.attrs.get("encoding") or ""):
            return annotation.text()
    return math.attrs.get("alttext") or ""


def _on_one_line(node: LexborNode, depth: int) -> str:
    """Return MathML as one line of text, such as x^2/(y+1)."""
    if node.is_text_node or depth > _MOST_DEPTH:
        return node.text().strip()
    children = (child for child in node.iter(include_text=True) if child.tag not in _NOT_SHOWN)
    written = [_on_one_line(child, depth + 1) for child in children]
    texts = [text for text in written if text]
    if node.tag == "msqrt":
        return "√" + _grouped("".join(texts))
    signs = _BETWEEN.get(node.tag or "")
    if signs and len(texts) == len(signs) + 1:
        return "".join(a + _grouped(b) for a, b in zip(["", *signs], texts, strict=True))
    return (" " if node.tag in ("mtable", "mtr", "mroot") else "").join(texts)


def _grouped(text: str) -> str:
    """Return the text in brackets, unless it is one term."""
    return text if len(text) == 1 or text.isalnum() else f"({text})"


def _spaced(text: str) -> str:
    """Return the text with single spaces, and none of zero width."""
    return " ".join(text.replace("\u200b", "").split())
