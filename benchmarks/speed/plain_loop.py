"""The baseline: each library's documented call over all pages, in one warm process at a time."""

import json
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from sixway.extractors import Contender
from sixway.runtimes import environment
from sixway.runtimes.add_ons import add_on_folder, is_built_in
from sixway.runtimes.environments import Launch

_PYTHON = """
import json, sys, time
job = json.load(open(sys.argv[1], encoding="utf-8"))
exec(job["source"])
def attempt(html, language, options):
    try:
        return extract(html, language, **options)
    except Exception:
        return None
attempt(*job["pages"][0])
started = time.perf_counter()
texts = [attempt(*page) for page in job["pages"]]
json.dump([time.perf_counter() - started, texts], open(sys.argv[1], "w"))
"""
_NODE = """
const fs = require("fs"), { JSDOM, VirtualConsole } = require("jsdom");
const { Readability } = require("@mozilla/readability");
const job = JSON.parse(fs.readFileSync(process.argv[1], "utf8"));
async function attempt([html, , { url }]) {
  await new Promise(setImmediate);
  try {
    const settings = { url: url ?? undefined, virtualConsole: new VirtualConsole() };
    const { document } = new JSDOM(html, settings).window;
    return new Readability(document).parse()?.textContent ?? "";
  } catch { return null; }
}
(async () => {
  await attempt(job.pages[0]);
  const started = performance.now(), texts = [];
  for (const page of job.pages) texts.push(await attempt(page));
  fs.writeFileSync(process.argv[1], JSON.stringify([(performance.now() - started) / 1000, texts]));
})();
"""

Page = tuple[str, str, str | None]
"""A page's HTML, language and URL."""


def plain_loop(
    contender: Contender, pages: Sequence[Page], scratch: Path
) -> tuple[float, list[str | None]]:
    """Return the loop's seconds, and each page's text, which is None after an exception."""
    told = [(html, contender.request(language, url)) for html, language, url in pages]
    job = {
        "source": contender.extractor.source,
        "pages": [(html, request["language"], request["options"]) for html, request in told],
    }
    file, place = scratch / "plain.json", environment(contender)
    file.write_text(json.dumps(job))
    script = ["-e", _NODE] if place.folder else ["-c", _PYTHON]
    needed = {add_on for _, language, _ in pages if (add_on := contender.add_on(language))}
    folders = {a: add_on_folder(contender, a) for a in needed if not is_built_in(contender, a)}
    launch = Launch([str(place.executable), *script, str(file)], place.folder, dict(os.environ), "")
    variables = launch.with_add_ons(folders).variables
    subprocess.run(launch.command, cwd=place.folder, env=variables, check=True, capture_output=True)
    seconds, texts = json.loads(file.read_bytes())
    return seconds, texts
