"""Any program as a contender: HTML on its standard input, and text on its standard output."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.extractors.own import (
    COMMAND,
    TOLD,
    Own,
    file_hash,
    own_extractor,
    stamps_of,
    version_of,
)
from sixway.runtimes.own import no_network
from sixway.vocabulary import MARKDOWN, TEXT

_INTERPRETER = re.compile(
    r"(python|pypy)[\d.]*(\.exe)?|node|deno|bun|ruby|perl|php|java|\w{0,2}sh|uv"
)
_SCRIPT = re.compile(r"[^\s=]+\.(py|[cm]?[jt]s|rb|pl|php|jar|sh)")
_SHELL_SYNTAX = {"|", "||", "&&", ";", "<", ">", ">>", "2>", "2>&1", "2>/dev/null"}


def from_command(line: str, is_markdown: bool, network: bool) -> Contender:
    """Return a command line as a contender, and note in this process how to run it."""
    words = _words(line)
    if not (found := shutil.which(os.path.expanduser(words[0]))):  # noqa: PTH111
        raise UserError(f"There is no program {words[0]}, or it may not be run.")
    if not network and not no_network.can_be_enforced():
        raise UserError(
            "On this system Sixway cannot keep a command off the network. "
            "To run it all the same, add --allow-network."
        )
    program = script = Path(found).absolute()
    if _INTERPRETER.fullmatch(program.name):
        scripts = (Path(word).absolute() for word in words[1:] if _SCRIPT.fullmatch(word))
        script = next(filter(os.path.isfile, scripts), program)
    setup = {"format": MARKDOWN if is_markdown else TEXT, "url": "yes"}
    setup |= {"network": "yes"} if network else {}
    job = {"command": [str(program), *words[1:]], "network": network}
    name, stamps = COMMAND + script.name, stamps_of([script])
    version = version_of([script], job["command"], str(Path.cwd()), setup)
    extractor, hashes = own_extractor(name, version, setup), {script: file_hash(script)}
    TOLD[name, version] = Own(
        extractor, Path(sys.executable), Path.cwd(), setup, job, hashes, stamps
    )
    return Contender(name, version)


def _words(line: str) -> list[str]:
    """Split a command line into its program and arguments."""
    try:
        words = shlex.split(line.replace("\\", "\\\\") if os.name == "nt" else line)
    except ValueError as error:
        raise UserError(f"The command cannot be read: {error}.") from None
    if not words:
        raise UserError("Name a program, as in --command 'pandoc -f html -t plain'.")
    if _SHELL_SYNTAX & {*words}:
        raise UserError('A command runs without a shell. For a pipeline, write sh -c "A | B".')
    return words
