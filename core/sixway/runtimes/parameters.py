"""Which parameters another version of a library has. Most would ignore the rest in silence."""

import inspect
import json
import re
from functools import cache
from pathlib import Path

from sixway.extractors import Extractor
from sixway.runtimes.installs import Unavailable, run_installer


@cache
def unknown_to(extractor: Extractor, executable: Path, folder: Path | None) -> frozenset[str]:
    """Those of the extractor's parameters that the version in this environment does not have."""
    names = {param.name for param in extractor.params if not param.of_call}
    if folder:
        files = (folder / "node_modules" / extractor.package).rglob("*.js")
        source = "\n".join(file.read_text(encoding="utf-8") for file in files)
        return frozenset(names - {"format", *re.findall(r"\boptions\.(\w+)", source)})
    if extractor.accepted is None:
        return frozenset()
    asking = f"import json; print('\\n' + json.dumps(list({extractor.accepted.__name__}())))"
    script = inspect.getsource(extractor.accepted) + asking
    try:
        printed = run_installer([executable, "-I", "-c", script], f"load {extractor.title}")
    except Unavailable:  # Its worker will say why it does not load.
        return frozenset()
    return frozenset(names - set(json.loads(printed.splitlines()[-1])))
