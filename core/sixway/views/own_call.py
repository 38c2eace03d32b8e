"""The call to paste for a user's function or command. It names no folder and no argument."""

from sixway.extractors import Contender
from sixway.extractors.own import COMMAND

_COMMAND = """# command is the command line that you gave Sixway.
import os, shlex, subprocess

variables = {{**os.environ, "SIXWAY_URL": {url}}}
done = subprocess.run(
    shlex.split(command), input=html.encode(), env=variables, capture_output=True, check=True
)
text = done.stdout.decode(errors="replace")
"""


def own_call(contender: Contender, has_url: bool) -> str:
    if contender.name.startswith(COMMAND):
        return _COMMAND.format(url='url or ""' if has_url else '""')
    setup, options = contender.setup, contender.params
    function, module = setup.get("function", "extract"), setup.get("module", "")
    first = function.partition(".")[0]
    if "::" not in contender.name:
        function = function.replace("lambda", "extract")
        lines = [f"# {function} is the function that you gave Sixway."]
    elif module:
        lines = [f"from {module} import {first}"]
    else:
        file = contender.name.partition("::")[0]
        lines = ["import runpy", "", f"{first} = runpy.run_path({file!r})[{first!r}]"]
    if "own format" not in setup:
        options.pop("format", None)
    private = setup.get("private", "").split()
    if private:
        lines.append(f"# Set {', '.join(private)} as you did for the run.")
    arguments = ["html", *[f"url={'url' if has_url else None}"] * ("url" in setup)]
    arguments += [f"{key}={value!r}" for key, value in options.items()]
    call = f"{function}({', '.join([*arguments, *(f'{key}={key}' for key in private)])})"
    if "async" in setup:
        lines, call = ["import asyncio", *lines], f"asyncio.run({call})"
    text = 'result.get("markdown") or result.get("text") if isinstance(result, dict) else result'
    return "\n".join([*lines, "", f"result = {call}", f"text = {text}", ""])
