"""python_worker.py for a user's function or command, which the variable SIXWAY_JOB describes.

In the mode "inspect" it answers with the function's signature and file. It runs in the user's
interpreter, from Python 3.9, so it imports nothing of Sixway's but its neighbours.
"""

from __future__ import annotations

import os
import sys
import time

TYPE_CHECKING = False  # `typing` would be missing from the function's import time.
if TYPE_CHECKING:
    from typing import Any

_HERE = os.path.dirname(os.path.abspath(__file__))  # noqa: PTH100, PTH120
_STARTS = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn")
_KEPT_OF_STDERR = 2**16
_NO_GUARD = (
    "On this system Sixway cannot keep another program off the network. "
    "To run it all the same, add --allow-network."
)


def neighbour(name: str, folder: str = _HERE) -> Any:
    """Load a module from beside this one, where it cannot hide one of the user's."""
    module = type(sys)(name)
    module.__file__ = f"{folder}/{name}.py"
    with open(module.__file__, encoding="utf-8") as file:  # noqa: PTH123
        exec(compile(file.read(), module.__file__, "exec"), vars(module))
    return module


worker = neighbour("python_worker", os.path.dirname(_HERE))  # noqa: PTH120


def is_installed(file: str) -> bool:
    """Say whether a file belongs to Python or to an installed package, and not to the user."""
    return "-packages" in file or file.startswith(os.path.dirname(os.__file__))  # noqa: PTH120


def guard(job: dict) -> None:
    """Keep the job off the network, unless it is allowed there."""

    def refuse_programs(event: str, arguments: object) -> None:
        if event in _STARTS:
            raise OSError(_NO_GUARD)

    if not job["network"]:
        if not neighbour("no_network").enforce():
            if "command" in job:
                raise worker.Said(_NO_GUARD)
            sys.addaudithook(refuse_programs)
        worker.forbid_network(local_sockets=True)


def ignore_bytecode() -> None:
    """Load the user's files from their source, and never from cached bytecode.

    Python trusts it for an edit within the same second, if the size is the same.
    """
    loader = sys.modules["_frozen_importlib_external"].SourceFileLoader
    usual = loader.get_code

    def get_code(self: Any, name: str) -> Any:
        if is_installed(self.path):
            return usual(self, name)
        return self.source_to_code(self.get_data(self.path), self.path)

    loader.get_code = get_code


def loaded(job: dict) -> Any:
    """Import or unpickle the job's function."""
    ignore_bytecode()
    sys.path[:0], sys.argv[1:] = job["path"], []
    if "pickle" in job:
        import pickle

        with open(job["pickle"], "rb") as file:  # noqa: PTH123
            return pickle.load(file)
    name = job["module"]
    if "file" in job and (name in sys.modules or not job["importable"]):
        found = sys.modules.setdefault(f"_{name}", type(sys)(f"_{name}"))
        found.__file__ = job["file"]
        with open(job["file"], "rb") as file:  # noqa: PTH123
            exec(compile(file.read(), job["file"], "exec", dont_inherit=True), vars(found))
    else:
        __import__(name)
        found = sys.modules[name]
    for part in job["function"].split("."):
        if not hasattr(found, part):
            own = [
                key
                for key, value in vars(found).items()
                if callable(value) and getattr(value, "__module__", "") == found.__name__
            ]
            raise worker.Said(f"It has no function {part}. It has: {', '.join(own) or 'none'}.")
        found = getattr(found, part)
    if not callable(found):
        raise worker.Said(f"It is {type(found).__name__}, and no function.")
    return found


def own_lines(error: BaseException) -> BaseException:
    """Return the error and the user's own last lines of its traceback, without any folder."""
    import traceback

    ends_a_child = isinstance(error, SystemExit) and os.getpid() != worker.PID
    if isinstance(error, worker.Said) or ends_a_child:
        return error
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((_HERE, "<frozen"))
    ]
    shown = [frame for frame in frames if not is_installed(frame.filename)] or frames
    places = [
        f"{os.path.basename(f.filename)} line {f.lineno}, in {f.name}"  # noqa: PTH119
        + (f": {f.line[:80]}" if f.line else "")
        for f in reversed(shown[-3:])
    ]
    said = f"{type(error).__name__}: {error}"[:240].rstrip(".: ")
    return worker.Said(said + (f" (at {'; from '.join(places)})." if places else "."))


def function_call(function: Any, job: dict) -> Any:
    """Wrap a user's function so that it is called as a built-in extractor is."""
    loops: list[Any] = []

    def extract(html: str, language: str | None, **options: Any) -> Any:
        options.update(job["private"], **({"language": language} if language else {}))
        for name in job.get("ours", ()):
            options.pop(name, None)
        try:
            output = function(html, **options)
            if hasattr(output, "__await__"):
                import asyncio

                if not loops:
                    loops.append(asyncio.new_event_loop())
                    asyncio.set_event_loop(loops[0])
                output = loops[0].run_until_complete(output)
            return output
        except BaseException as error:  # Also `sys.exit`.
            raise own_lines(error) from None

    return extract


def command_call(command: list[str]) -> Any:
    """Return a call that runs a program, with the page on its standard input."""
    import contextlib
    import json
    import subprocess
    import threading

    def feed(pipe: Any, page: bytes) -> None:
        with contextlib.suppress(OSError), pipe:  # The program need not read it all.
            pipe.write(page)

    def keep_end(pipe: Any, end: bytearray) -> None:
        with pipe:
            while chunk := pipe.read1():
                end += chunk
                del end[:-_KEPT_OF_STDERR]

    def text_or_record(output: bytes) -> Any:
        is_utf16 = output.startswith((b"\xff\xfe", b"\xfe\xff"))
        text = output.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")
        if (bare := text.lstrip("\ufeff \t\r\n")).startswith("{"):
            with contextlib.suppress(ValueError):
                if (record := json.loads(bare, strict=False)).keys() & {"text", "markdown"}:
                    return record
        return text

    def extract(html: str, language: None, url: str | None, output_limit: int) -> Any:
        variables, pipe = {**os.environ, "SIXWAY_URL": url or ""}, subprocess.PIPE
        program: Any = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, env=variables
        )
        stderr = bytearray()
        threading.Thread(target=feed, args=(program.stdin, html.encode()), daemon=True).start()
        listener = threading.Thread(target=keep_end, args=(program.stderr, stderr), daemon=True)
        listener.start()
        with program.stdout:
            output = program.stdout.read(output_limit + 1)
        if len(output) > output_limit:
            raise worker.TooMuchOutput
        listener.join()
        if code := program.wait():
            lines = stderr.decode(errors="replace").strip().splitlines()[-4:]
            said = " ".join(" ".join(lines).split())[-400:]
            raise worker.Said(f"It ended with exit code {code}. {said}")
        return text_or_record(output)

    return extract


def described(function: Any, job: dict) -> dict[str, object]:
    """Return a function's parameters and its file, for the mode "inspect"."""
    import inspect

    try:
        _html, *others = inspect.signature(function).parameters.values()
    except ValueError:
        if inspect.isfunction(function):
            raise worker.Said("It must take the page's HTML as its first argument.") from None
        others = []  # It is compiled, and does not say.
    named = [
        each for each in others if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
    ]
    module = sys.modules.get(job.get("module", ""))
    return {
        "python": ".".join(map(str, sys.version_info[:3])),
        "file": job.get("file") or getattr(module, "__file__", None),
        "params": [parameter(each) for each in named if each.name != "url"],
        "takes_url": any(each.name == "url" for each in named),
        "takes_more": any(each.kind == each.VAR_KEYWORD for each in others),
        "is_async": inspect.iscoroutinefunction(function),
    }


def parameter(found: Any) -> dict[str, object]:
    """Return the name, type and default of one of a function's parameters."""
    import re

    is_plain = type(found.default) in (bool, int, float, str) and found.default not in (
        float("inf"),
        -float("inf"),
    )
    note = found.annotation
    note = "" if note is found.empty else note.__name__ if isinstance(note, type) else str(note)
    choices = re.findall(r"['\"](.*?)['\"]", note) if "Literal[" in note else []
    named = re.fullmatch(r"(?:\S*Optional\[)?(bool|int|float|str)(?:\]| \| None)?", note)
    kind = named[1] if named else type(found.default).__name__ if is_plain else ""
    return {
        "name": found.name,
        "type": "str" if choices else kind,
        "default": found.default if is_plain else None,
        "choices": choices,
        "required": found.default is found.empty,
    }


def with_children() -> tuple[float, float]:
    """Return the CPU seconds, with those of child programs, and the largest child's MiB."""
    if sys.platform == "win32":
        return time.process_time(), 0
    import resource

    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    mebibytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.process_time() + usage.ru_utime + usage.ru_stime, mebibytes


def main() -> None:
    """Load the job, and answer Sixway's messages."""
    job, mode = eval(os.environ.pop("SIXWAY_JOB")), sys.argv[1]
    sys.path[:] = [each for each in sys.path if os.path.realpath(each) != os.path.realpath(_HERE)]

    def prepare() -> None:
        guard(job)
        if "command" in job:  # Sixway's own imports are no part of its time.
            job["call"] = command_call(job["command"])

    def load() -> dict[str, object]:
        if "call" in job:
            return {"extract": job["call"], "usage": with_children, "takes_output_limit": True}
        try:
            function = loaded(job)
        except BaseException as error:
            raise own_lines(error) from None
        if mode == "inspect":
            return {"answer": lambda request: described(function, job)}
        return {"extract": function_call(function, job), "usage": with_children}

    worker.serve(mode, prepare, load)


if __name__ == "__main__":
    main()
