"""The call to paste for a fallback or a choice by site, made of each contender's own call."""

import re
from textwrap import indent

from sixway.analysis.routing import NEXT_TO_NOTHING, Route
from sixway.runs.results import Results
from sixway.views.call import call_to_paste
from sixway.views.document import Code

_FALLBACK = """try:
    text = {first}(html, url)
except Exception:
    text = ""
if sum(map(str.isalnum, text)) < {least}:
    text = {second}(html, url)
"""
_BY_SITE = """from urllib.parse import urlsplit

BY_SITE = {{
{sites}}}
labels = (urlsplit(url or "").hostname or "").split(".")
domains = (".".join(labels[start:]) for start in range(len(labels)))
text = next((BY_SITE[each] for each in domains if each in BY_SITE), {first})(html, url)
"""
_THROUGH_NODE = """import json
import subprocess

script = r'''(async () => {{
const {{ html, url }} = JSON.parse(require("fs").readFileSync(0, "utf8"));
{code}process.stdout.write(text);
}})();'''
page = json.dumps({{"html": html, "url": url}}).encode()
text = subprocess.check_output(["node", "-e", script], input=page).decode()
"""


def route_call(results: Results, route: Route) -> Code:
    """Python that sets `text` from `html` and `url`."""
    slots = [route.first, *route.by_site.values()]
    slots += [] if route.fallback is None else [route.fallback]
    names, parts = (
        dict[int, str](),
        ["# It needs a page in html, and its address, or None, in url."],
    )
    for slot in dict.fromkeys(slots):
        who = results.contenders[slot]
        assert who.contender
        name = "with_" + re.sub(r"\W+", "_", who.label.lower(), flags=re.ASCII).strip("_")
        names[slot] = name + f"_{slot}" * (name in names.values())
        code = call_to_paste(who.contender, results.pages)
        body = code.text if code.language == "python" else _THROUGH_NODE.format(code=code.text)
        parts.append(f"def {names[slot]}(html, url):\n{indent(body, '    ')}    return text\n\n")
    first = names[route.first]
    if route.fallback is not None:
        rule = _FALLBACK.format(first=first, second=names[route.fallback], least=NEXT_TO_NOTHING)
    else:
        sites = "".join(f"    {site!r}: {names[slot]},\n" for site, slot in route.by_site.items())
        rule = _BY_SITE.format(sites=sites, first=first)
    return Code("\n".join([*parts, rule]), "python")
