"""Any program as a contender: HTML on its standard input, and text on its standard output."""

import json
import os
import re
import shlex
import shutil
import sys
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.extractors.own import COMMAND, TOLD, Own, own_extractor, stamps_of
from sixway.runtimes.installs import Unavailable, run_installer
from sixway.runtimes.own import ingredients, no_network
from sixway.runtimes.own.versions import file_hash, version_of
from sixway.vocabulary import MARKDOWN, TEXT

_PYTHON = re.compile(r"(python|pypy)[\d.]*(\.exe)?")
_INTERPRETER = re.compile(rf"{_PYTHON.pattern}|node|deno|bun|ruby|perl|php|java|\w{{0,2}}sh|uv")
_SCRIPT = re.compile(r"[^\s=]+\.(py|[cm]?[jt]s|rb|pl|php|jar|sh)")
_SHELL_SYNTAX = {"|", "||", "&&", ";", "<", ">", ">>", "2>", "2>&1", "2>/dev/null"}


def from_command(line: str, is_markdown: bool, network: bool) -> Contender:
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
    about = _ingredients(program, words[1:])
    code, data = ([Path(each) for each in about[kind]] for kind in ("code", "data"))
    code = [*code, program, script]
    stamps = stamps_of([*code, *data, *map(Path, about["folders"])])
    setup = {"format": MARKDOWN if is_markdown else TEXT, "url": "yes"}
    setup |= {"network": "yes"} if network else {}
    name = COMMAND + script.name
    version = version_of([*code, *data], about["packages"], words[1:], setup)
    job = {"command": [str(program), *words[1:]], "network": network}
    extractor, hashes = own_extractor(name, version, setup), {p: file_hash(p) for p in code}
    TOLD[name, version] = Own(
        extractor, Path(sys.executable), Path.cwd(), setup, job, hashes, stamps
    )
    return Contender(name, version)


def _words(line: str) -> list[str]:
    try:
        words = shlex.split(line.replace("\\", "\\\\") if os.name == "nt" else line)
    except ValueError as error:
        raise UserError(f"The command cannot be read: {error}.") from None
    if not words:
        raise UserError("Name a program, as in --command 'pandoc -f html -t plain'.")
    if _SHELL_SYNTAX & {*words}:
        raise UserError('A command runs without a shell. For a pipeline, write sh -c "A | B".')
    return words


def _ingredients(program: Path, arguments: list[str]) -> dict:
    """Asked of the Python that the command runs, if it runs one, since that has its packages."""
    with program.open("rb") as file:
        first = file.readline(200).decode(errors="replace")
    launchers = first[2:].split() if first.startswith("#!") else []
    words = [piece for word in arguments for piece in re.split(r"[\s;|&=]+", word)]
    named = (w for w in [str(program), *launchers, *words] if _PYTHON.fullmatch(Path(w).name))
    python = next(filter(None, map(shutil.which, named)), None)
    pairs = pairwise(words)
    asked = {
        "scripts": [str(program)] * bool(launchers),
        "words": [*arguments, *words],
        "modules": [module for flag, module in pairs if flag == "-m"],
        "packages": python is not None,
    }

    def ask(interpreter: str) -> dict:
        asking = [interpreter, "-B", ingredients.__file__, json.dumps(asked)]
        return json.loads(run_installer(asking, "read the command's files", own=True))

    with suppress(Unavailable, ValueError):  # That Python may be too old.
        return ask(python or sys.executable)
    return ask(sys.executable)
