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
def attempt(html, language):
    try:
        return extract(html, language, **job["options"])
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
async function attempt([html]) {
  await new Promise(setImmediate);
  try {
    const { document } = new JSDOM(html, { virtualConsole: new VirtualConsole() }).window;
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


def plain_loop(
    contender: Contender, pages: Sequence[tuple[str, str]], scratch: Path
) -> tuple[float, list[str | None]]:
    """Pages come with their language. Returns the loop's seconds, and None for each exception."""
    job = {
        "source": contender.extractor.source,
        "options": contender.params,
        "pages": [(html, contender.arguments(language)[0]) for html, language in pages],
    }
    file, place = scratch / "plain.json", environment(contender)
    file.write_text(json.dumps(job))
    script = ["-e", _NODE] if place.folder else ["-c", _PYTHON]
    needed = {add_on for _, language in pages if (add_on := contender.add_on(language))}
    folders = {a: add_on_folder(contender, a) for a in needed if not is_built_in(contender, a)}
    launch = Launch([str(place.executable), *script, str(file)], place.folder, dict(os.environ), "")
    variables = launch.with_add_ons(folders).variables
    subprocess.run(launch.command, cwd=place.folder, env=variables, check=True, capture_output=True)
    seconds, texts = json.loads(file.read_bytes())
    return seconds, texts
