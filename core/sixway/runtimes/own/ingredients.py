"""All that a function or a command is made from: its code, the files that it names, its packages.

It runs in the user's interpreter, from Python 3.9, and so imports nothing of Sixway's. Nothing that
it finds is imported. Where it must guess it takes too much, which costs only a new extraction.
"""

from __future__ import annotations

import ast
import hashlib
import json
import os
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path

_LIBRARY = Path(sysconfig.get_path("stdlib")).resolve()
_SIXWAY = Path(__file__).resolve().parents[2]
_SCRIPTS = ("", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".sh")
_LOCKS = ("package-lock.json", "node_modules/.package-lock.json", "Gemfile.lock", "uv.lock")
_IMPORTERS = {"import_module", "__import__", "iter_modules", "walk_packages", "run_path"}
_NEVER_READ = re.compile(r"\..*|__pycache__|node_modules|.*\.(pyc|log)")
_WRITTEN = re.compile(r".*\.log|results\.db(-\w+)?")
_BY_SUFFIX = re.compile(r"(\*\*/)?\*?\.[a-z]\w{1,5}")


class Ingredients:
    def __init__(self) -> None:
        self.code: set[Path] = set()
        self.data: set[Path] = set()
        self._folders: set[Path] = set()
        self._asked: set[str] = set()

    def add_loaded(self) -> None:
        for module in list(sys.modules.values()):
            if isinstance(file := getattr(module, "__dict__", {}).get("__file__"), str):
                self._add_local(Path(file))

    def add_module(self, name: str, beside: Path | None = None) -> None:
        if (key := f"{name} {beside}") in self._asked or not re.fullmatch(r"\w+(\.\w+)*", name):
            return
        self._asked.add(key)
        top, *inner = name.split(".")
        for found in (_top_level(top), beside and PathFinder.find_spec(top, [str(beside)])):
            if found and found.has_location and found.origin:
                self._add_local(Path(found.origin))
            for folder in (found and found.submodule_search_locations) or ():
                self._add_inner(Path(folder), inner)

    def add_script(self, file: Path) -> None:
        if (file := file.resolve()) in self.code or not file.is_file():
            return
        self.code.add(file)
        try:
            with file.open("rb") as opened:
                source = opened.read(2**22)
        except OSError:
            return
        if file.suffix == ".py" or re.match(rb"#!.*python", source):
            self._read_python(file, source)
        elif b"\0" not in source:  # Another language: any word may name a file.
            for word in {*re.findall(r"[\w./-]+", source.decode(errors="replace")), *_LOCKS}:
                self.add_word(word.lstrip("/") or word, file.parent, in_script=True)
                self.add_word(word, file.parent, in_script=True)

    def add_word(self, word: str, beside: Path, in_script: bool = False) -> None:
        """It may name a file, a folder, or files by their suffix."""
        if not word.strip("./\\ ") or len(word) > 300 or re.search("[\0\n]", word):
            return
        if _BY_SUFFIX.fullmatch(word) and not in_script:
            self.data.update(filter(_is_data, beside.glob(f"*.{word.rpartition('.')[2]}")))
        homes = (beside, Path.cwd(), beside.parent)
        endings = (*_SCRIPTS, ".json", "/index.js") if in_script and "/" in word else ("",)
        for path in {Path(home, os.path.expanduser(word + e)) for home in homes for e in endings}:  # noqa: PTH111
            if _is_data(path) and path.suffix in (".py", *_SCRIPTS[1:]) and is_local(path):
                self.add_script(path)
            elif _is_data(path):
                self.data.add(path.resolve())
            elif os.path.isdir(path) and (not in_script or "/" in word):  # noqa: PTH112
                path = path.resolve()
                is_inside = beside in path.parents or Path.cwd() in path.parents
                if (
                    is_inside
                    and path not in self._folders
                    and path not in (beside, *beside.parents)
                ):
                    self._folders.add(path)
                    self.data.update(filter(_is_data, _files(path)))

    def summary(self, with_packages: bool = True) -> dict[str, object]:
        sites = [Path(each) for each in sys.path if with_packages and each and Path(each).is_dir()]
        records = [each for site in sites for each in site.glob("*.*-info")]
        return {
            "python": ".".join(map(str, sys.version_info[:3])),
            "packages": sorted({(each.name, _record_hash(each)) for each in records}),
            "code": sorted(map(str, self.code)),
            "data": sorted(map(str, self.data - self.code)),
            "folders": sorted(map(str, {*self._folders, *(each.parent for each in records)})),
        }

    def _add_local(self, file: Path) -> None:
        if is_local(file):
            self.add_script(file)

    def _add_inner(self, folder: Path, parts: Iterable[str]) -> None:
        self._add_local(folder / "__init__.py")
        for part in parts if is_local(folder) else ():
            if (found := PathFinder.find_spec(part, [str(folder)])) and found.origin:
                self._add_local(Path(found.origin))
            folder /= part

    def _read_python(self, file: Path, source: bytes) -> None:
        try:
            nodes = list(ast.walk(ast.parse(source)))
        except (SyntaxError, ValueError):
            return
        written = {each for node in nodes for each in _written_to(node)}
        for node in nodes:
            if isinstance(node, ast.Import):
                for alias in node.names:
                    self.add_module(alias.name, file.parent)
            elif isinstance(node, ast.ImportFrom):
                for alias in node.names:
                    parts = [*filter(None, (node.module or "").split(".")), alias.name.strip("*")]
                    if not node.level:
                        self.add_module(".".join(filter(None, parts)), file.parent)
                    elif node.level <= len(file.parents):
                        self._add_inner(file.parents[node.level - 1], filter(None, parts))
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                if node not in written:
                    self.add_word(node.value, file.parent)
            elif isinstance(node, ast.Call) and _called(node) in _IMPORTERS:
                if node.args and isinstance(first := node.args[0], ast.Constant):
                    self.add_module(str(first.value).lstrip("."), file.parent)
                else:
                    self._add_importable(file.parent, source)

    def _add_importable(self, folder: Path, source: bytes) -> None:
        """For code that works out what to import: its neighbours, and the folders that it names."""
        named = (each for each in folder.iterdir() if os.fsencode(each.name) in source)
        for each in [*folder.glob("*.py"), *(file for inner in named for file in _files(inner))]:
            if each.suffix == ".py":
                self._add_local(each)


def is_local(path: Path) -> bool:
    """Whether it is the user's, and no part of Python, Sixway or an installed package."""
    path = path.resolve()
    is_installed = {"site-packages", "dist-packages", "node_modules"} & {*path.parts}
    return not is_installed and not {_LIBRARY, _SIXWAY} & {path, *path.parents}


def _top_level(name: str) -> ModuleSpec | None:
    try:
        return find_spec(name)
    except (ImportError, ValueError):
        return None


def _is_data(path: Path) -> bool:
    is_system = path.parts[1:2] in (("dev",), ("proc",), ("sys",))
    return os.path.isfile(path) and not is_system and not _WRITTEN.fullmatch(path.name)  # noqa: PTH113


def _files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        if "pyvenv.cfg" in names:
            folders.clear()
            continue
        folders[:] = [name for name in folders if not _NEVER_READ.fullmatch(name)]
        yield from (Path(parent, name) for name in names if not _NEVER_READ.fullmatch(name))


def _called(call: ast.Call) -> str | None:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", None)


def _written_to(node: ast.AST) -> Iterable[ast.AST]:
    """What names the file, if this is a call that writes one."""
    if not isinstance(node, ast.Call):
        return ()
    modes = {each.value for each in node.args[:2] if isinstance(each, ast.Constant)}
    name = _called(node)
    if name in ("write_text", "write_bytes") or (name == "open" and modes & {"w", "a", "wb", "ab"}):
        return ast.walk(getattr(node.func, "value", None) or node)
    return ()


def _record_hash(folder: Path) -> str:
    """Of its files, since a package that is installed from a checkout keeps its version."""
    try:
        lines = (folder / "RECORD").read_bytes().splitlines()
    except OSError:
        return ""
    own = sorted(line for line in lines if not re.search(rb"^\.\.|\.dist-info/|\.pyc,", line))
    return hashlib.sha256(b"\n".join(own)).hexdigest()


def main() -> None:
    """For a command."""
    asked, found = json.loads(sys.argv[1]), Ingredients()
    sys.path[:] = [str(Path.cwd()), *(p for p in sys.path if Path(p) != Path(__file__).parent)]
    for script in asked["scripts"]:
        found.add_script(Path(script))
    for word in asked["words"]:
        found.add_word(word, Path.cwd())
    for module in asked["modules"]:
        found.add_module(f"{module}.__main__")
    print(json.dumps(found.summary(asked["packages"])))


if __name__ == "__main__":
    main()
