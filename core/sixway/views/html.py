"""A document as HTML: its parts for a screen, or a whole report as a file that needs no server."""

import base64
import hashlib
import json
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from sixway.views.document import ROWS_AT_ONCE, Block, Chart, Report, Table
from sixway.views.markdown import tint

_TEMPLATES = Path(__file__).parent / "templates"
CSS = (_TEMPLATES / "table.css").read_text(encoding="utf-8")
PLOTLY_CONFIG = {"displayModeBar": False, "responsive": True}


def table_html(table: Table, style: str = "", clickable: bool = False) -> str:
    """Render a table in one of the layouts of templates/table.css."""
    return str(_macros("table.html").table(table, style, clickable))


def blocks_html(blocks: list[Block]) -> str:
    """Render blocks as a fragment of HTML."""
    return _macros("blocks.html").blocks(blocks)


def report_html(report: Report) -> str:
    """Render a report as one HTML file, which includes Plotly only if it has charts."""
    bodies = [blocks_html(section.blocks) for section in report.sections]
    has_charts = any('<div class="chart"' in body for body in bodies)
    script, policy = _script() if has_charts else ("", "'none'")
    template = _environment().get_template("report.html")
    return template.render(report=report, bodies=bodies, script=script, policy=Markup(policy))


def _macros(name: str) -> Any:
    return _environment().get_template(name).module


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        trim_blocks=True,
        auto_reload=False,
        undefined=StrictUndefined,
    )
    environment.globals["ROWS_AT_ONCE"] = ROWS_AT_ONCE
    environment.filters.update(
        tint=tint,
        percent=lambda share: f"{share:.1%}",
        kind=lambda block: type(block).__name__,
        rows=lambda table, start, end: replace(table, rows=table.rows[start:end]),
        chart=_chart_data,
    )
    return environment


def _chart_data(chart: Chart) -> str:
    return json.dumps({**chart.as_json(), "config": PLOTLY_CONFIG})


@cache
def _script() -> tuple[str, str]:
    """Return the one script that may run, and the hash by which the policy allows it."""
    from plotly.offline import get_plotlyjs

    code = f"{get_plotlyjs()}\n;{(_TEMPLATES / 'report.js').read_text(encoding='utf-8')}"
    hashed = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    return Markup(code), f"'sha256-{hashed}'"
