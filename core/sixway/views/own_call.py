"""The call to paste for a user's function or command. It names no folder and no argument."""

from sixway.extractors import Contender
from sixway.extractors.own import COMMAND

_COMMAND = """import os
import shlex
import subprocess

COMMAND = "..."  # Put in the command line that you gave Sixway.


def extract(html: str, url: str | None = None) -> str:
    variables = {**os.environ, "SIXWAY_URL": url or ""}
    done = subprocess.run(
        shlex.split(COMMAND), input=html.encode(), env=variables, capture_output=True, check=True
    )
    return done.stdout.decode(errors="replace")
"""
_FUNCTION = """{start}


def extract(html: str, url: str | None = None) -> str:
    result = {call}
    if isinstance(result, dict):
        return result.get("markdown") or result.get("text") or ""
    return result or ""
"""


def own_call(contender: Contender) -> str:
    """Return a module whose `extract` calls the function or the command as a run did."""
    if contender.name.startswith(COMMAND):
        return _COMMAND
    setup, options = contender.setup, contender.params
    if "own format" not in setup:
        options.pop("format", None)
    private = setup.get("private", "").split()

    arguments = ["html", "url=url"] if "url" in setup else ["html"]
    arguments += [f"{name}={value!r}" for name, value in options.items()]
    arguments += [f"{name}={name.upper()}" for name in private]
    start, function = _way_to_function(contender)
    start += "".join(
        f"\n{name.upper()} = ...  # Set it as you did for the run." for name in private
    )
    call = f"{function}({', '.join(arguments)})"
    if "async" in setup:
        start, call = f"import asyncio\n{start}", f"asyncio.run({call})"
    return _FUNCTION.format(start=start, call=call)


def _way_to_function(contender: Contender) -> tuple[str, str]:
    """Return the lines that get hold of the user's function, and what to call it by after them."""
    name, dot, attribute = contender.setup.get("function", "extract").partition(".")
    file, is_in_file, _ = contender.name.partition("::")
    if not is_in_file:
        return "yours = ...  # Put in the function that you gave Sixway.", "yours"
    if module := contender.setup.get("module"):
        start = f"from {module} import {name} as yours"
    else:
        start = f"import runpy\n\nyours = runpy.run_path({file!r})[{name!r}]"
    return start, f"yours{dot}{attribute}"
