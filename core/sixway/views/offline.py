"""A report as one HTML file, which needs no server and makes no request."""

import base64
import hashlib
import json
from dataclasses import replace
from functools import cache
from html import escape
from pathlib import Path

from plotly.offline import get_plotlyjs

from sixway.runs.results import Results
from sixway.store import Store
from sixway.views.charts.style import PLOTLY_CONFIG
from sixway.views.document import (
    ROWS_AT_ONCE,
    Aside,
    Block,
    Cards,
    Chart,
    Choice,
    Grid,
    Report,
    Text,
)
from sixway.views.markup import CSS, dot, to_html
from sixway.views.privacy import TEXT
from sixway.views.report import Contents, build_report, with_page_text

_HERE = Path(__file__).parent
_TAGS = {"heading": "h3", "code": "pre"}


def report_file(store: Store, results: Results, contents: Contents) -> str:
    report = build_report(store, results, contents)
    return as_html(with_page_text(store, results, report) if contents.reveals == TEXT else report)


def as_html(report: Report) -> str:
    sections = "".join(
        f'<section id="part-{number}"><h2>{escape(section.title)}</h2>{_blocks(section.blocks)}'
        "</section>"
        for number, section in enumerate(report.sections)
    )
    links = "".join(
        f'<a href="#part-{number}">{escape(section.title)}</a>'
        for number, section in enumerate(report.sections)
    )
    note = f'<p class="note" dir="auto">{escape(report.note)}</p>' if report.note else ""
    script, policy = _script() if 'class="chart"' in sections else ("", "'none'")
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src {policy}; \
style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(report.title)}</title><link rel="icon" href="data:,">
<style>{CSS}{(_HERE / "report.css").read_text(encoding="utf-8")}</style></head>
<body><header><h1 dir="auto">{escape(report.title)}</h1>
<p class="caption">{escape(report.byline)} · made with Sixway</p>{note}<nav>{links}</nav></header>
{sections}
{script}</body></html>
"""


def _blocks(blocks: list[Block]) -> str:
    return "\n".join(map(_block, blocks))


def _block(block: Block) -> str:
    match block:
        case Text(text, role):
            tag = _TAGS.get(role, "p")
            return f'<{tag} class="{role}" dir="auto">{escape(text)}</{tag}>' if text else ""
        case Cards(advice):
            cards = (
                f"<div>{escape(a.use)}<b>{dot(a.colour)}{escape(a.pick)}</b>{escape(a.reason)}</div>"
                for a in advice
            )
            return f'<div class="cards">{"".join(cards)}</div>'
        case Grid(table, style):
            first, rest = table.rows[:ROWS_AT_ONCE], table.rows[ROWS_AT_ONCE:]
            html = to_html(replace(table, rows=first, picks=[]), style)
            if rest:
                more = to_html(replace(table, rows=rest, picks=[]), style)
                html += _folded(f"Rows {len(first) + 1} to {len(table.rows):,}", more)
            return html
        case Chart(spec):
            data = escape(json.dumps({**spec, "config": PLOTLY_CONFIG}))
            return f'<div class="chart" data-chart="{data}"></div>'
        case Choice(_, options):
            return "".join(
                _folded(option.title, _blocks(option.blocks), opened=not number)
                for number, option in enumerate(options)
            )
        case Aside(title, blocks):
            return _folded(title, _blocks(blocks))


def _folded(title: str, html: str, opened: bool = False) -> str:
    return f"<details{' open' * opened}><summary>{escape(title)}</summary>{html}</details>"


@cache
def _script() -> tuple[str, str]:
    """The one script that may run, and the hash by which the policy allows it."""
    code = f"{get_plotlyjs()}\n;{(_HERE / 'report.js').read_text(encoding='utf-8')}"
    hashed = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    return f"<script>{code}</script>", f"'sha256-{hashed}'"
