"""The call to paste for a fallback or a choice by site, made of each contender's own call."""

import re
from textwrap import indent

from sixway.analysis.routing import NEXT_TO_NOTHING, Route
from sixway.runs.results import Results
from sixway.views.call import call_to_paste
from sixway.views.document import Code

_FALLBACK = """def extract(html: str, url: str | None = None) -> str:
    try:
        text = {first}(html, url)
    except Exception:
        text = ""
    if sum(map(str.isalnum, text)) < {least}:
        return {second}(html, url)
    return text
"""
_BY_SITE = """BY_SITE = {{
{sites}}}


def extract(html: str, url: str | None = None) -> str:
    from urllib.parse import urlsplit

    host = urlsplit(url or "").hostname or ""
    while host and host not in BY_SITE:
        host = host.partition(".")[2]
    return BY_SITE.get(host, {first})(html, url)
"""
_THROUGH_NODE = """import json
import subprocess

SCRIPT = r'''
{code}
const page = JSON.parse(require("fs").readFileSync(0, "utf8"));
Promise.resolve(extract(page.html, page.url)).then((text) => process.stdout.write(text));
'''

def extract(html: str, url: str | None = None) -> str:
    page = json.dumps({{"html": html, "url": url}}).encode()
    return subprocess.check_output(["node", "-e", SCRIPT], input=page).decode()
"""


def route_call(results: Results, route: Route) -> Code:
    """Return a Python module whose `extract(html, url)` follows the route."""
    slots = [route.first, *route.by_site.values()]
    slots += [] if route.fallback is None else [route.fallback]
    names, parts = dict[int, str](), []
    for slot in dict.fromkeys(slots):
        who = results.contenders[slot]
        assert who.contender
        name = "with_" + re.sub(r"\W+", "_", who.label.lower(), flags=re.ASCII).strip("_")
        names[slot] = f"{name}_{slot}" if name in names.values() else name
        code = call_to_paste(who.contender, results.pages)
        body = code.text if code.language == "python" else _THROUGH_NODE.format(code=code.text)
        # Inside a function of its own, its names cannot clash with another contender's.
        parts.append(
            f"def {names[slot]}(html: str, url: str | None) -> str:\n"
            f"{indent(body, '    ')}\n    return extract(html, url)\n"
        )
    first = names[route.first]
    if route.fallback is not None:
        rule = _FALLBACK.format(first=first, second=names[route.fallback], least=NEXT_TO_NOTHING)
    else:
        sites = "".join(f"    {site!r}: {names[slot]},\n" for site, slot in route.by_site.items())
        rule = _BY_SITE.format(sites=sites, first=first)
    return Code("\n\n".join([*parts, rule]), "python")
