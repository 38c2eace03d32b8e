"""A formula, in all the encodings that a page has of it: TeX, MathML, a drawn copy, an image."""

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
_STYLED = re.compile(r"\{\\(?:display|text)style\s(.*)\}", re.S)
_is_tex = re.compile("tex|asciimath", re.I).search


class Formula(NamedTuple):
    tex: str
    mathml: str
    """Written on one line, as in x^2/(y+1)."""
    others: list[str]
    nodes: list[LexborNode]
    turn: int = 0
    """MathJax 2 writes one formula as up to three siblings: 1 a preview, 2 a drawing, 3 its TeX."""

    @property
    def texts(self) -> tuple[str, list[str]]:
        """The one that stands for it, which says the most, and its other copies."""
        styled = _STYLED.fullmatch(self.tex)
        tex = [styled[1].strip(), self.mathml, self.tex] if styled else [self.tex, self.mathml]
        first, *copies = [text for text in (*tex, *self.others) if text] or [""]
        return first, copies

    def joined(self, sibling: "Formula") -> "Formula":
        return Formula(
            sibling.tex or self.tex,
            sibling.mathml or self.mathml,
            self.others + sibling.others,
            self.nodes + sibling.nodes,
            sibling.turn,
        )


def formula_in(root: LexborNode) -> Formula | None:
    """For a <math>, a <script> or <img> that holds TeX, or the element that a library draws in."""
    attributes = root.attributes
    names = attributes.get("class") or ""
    if root.tag == "script":
        kind, source = (attributes.get("type") or "").lower(), root.first_child
        if source is None or not kind.startswith("math/"):
            return None
        if kind.startswith("math/mml"):
            return Formula("", _spaced(re.sub("<[^<>]*>", "", root.text())), [], [source], 3)
        return Formula(_spaced(root.text()), "", [], [source], 3)
    if names.lower() == "latex" and root.tag != "img":
        return None
    tex, mathml, drawn, others, nodes = "", "", [], [], []
    stack = [root]
    while stack:
        node = stack.pop()
        if node.is_text_node:
            drawn.append(node.text_content or "")
            nodes.append(node)
        elif node.tag == "math":
            if mathml:
                return None  # A wrapper of several formulas, with the text between them.
            sources = (n for n in node.css("annotation") if _is_tex(n.attrs.get("encoding") or ""))
            source = next(sources, None)
            tex = source.text() if source else node.attrs.get("alttext") or ""
            mathml = _on_one_line(node, 0)
            nodes += [n for n in node.traverse(include_text=True) if n.is_text_node]
        elif node.tag == "img":
            others.append(node.attrs.get("alt") or "")
        elif node.tag in ("p", "li", "h1", "h2", "h3"):
            return None
        elif node.tag not in _NOT_SHOWN:
            stack += reversed(list(node.iter(include_text=True)))
    tex = tex or attributes.get("data-latex") or attributes.get("data-tex") or ""
    others = [text for text in map(_spaced, ["".join(drawn), *others]) if text]
    turn = (
        1 if "MathJax_Preview" in names else 2 * ("MathJax" in names and "-" not in str(root.tag))
    )
    return Formula(_spaced(tex), _spaced(mathml), others, nodes or [root], turn)


def _on_one_line(node: LexborNode, depth: int) -> str:
    if node.is_text_node or depth > _MOST_DEPTH:
        return node.text().strip()
    children = (child for child in node.iter(include_text=True) if child.tag not in _NOT_SHOWN)
    texts = [text for child in children if (text := _on_one_line(child, depth + 1))]
    if node.tag == "msqrt":
        return "√" + _grouped("".join(texts))
    if (signs := _BETWEEN.get(node.tag or "")) and len(texts) == len(signs) + 1:
        return "".join(a + _grouped(b) for a, b in zip(["", *signs], texts, strict=True))
    return (" " if node.tag in ("mtable", "mtr", "mroot") else "").join(texts)


def _grouped(text: str) -> str:
    return text if len(text) == 1 or text.isalnum() else f"({text})"


def _spaced(text: str) -> str:
    return " ".join(text.replace("\u200b", "").split())
