"""The old shape of views.cost.cost_blocks, until reports call that."""

from types import SimpleNamespace
from typing import Any

from sixway.views.cost import cost_blocks
from sixway.views.document import Grid, Text
from sixway.views.reveal import FIGURES, Reveal


def cost_report(store: Any, results: Any) -> Any:
    sections: list[Any] = []
    for block in cost_blocks(store, Reveal.chosen(FIGURES), results):
        match block:
            case Text(title, "heading"):
                parts: Any = {"sentences": [], "cautions": [], "figures": [], "table": None}
                sections.append(SimpleNamespace(title=title, **parts))
            case Text(text, role):
                getattr(sections[-1], "cautions" if role == "caution" else "sentences").append(text)
            case Grid(table, style):
                sections[-1].table, sections[-1].style = table, style
    return SimpleNamespace(sections=sections)
