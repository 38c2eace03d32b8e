"""Find or install a Node that jsdom supports, and the npm packages."""

import hashlib
import json
import os
import shutil
import subprocess
from concurrent.futures import wait
from functools import cache
from pathlib import Path

from sixway.extractors.contender import Contender, own_version
from sixway.extractors.spec import Extractor
from sixway.progress import Progress, unwatched
from sixway.runtimes.installs import (
    TICK_SECONDS,
    Unavailable,
    made_once,
    require_room,
    run_installer,
)

# jsdom's own `engines` range, in conda's notation and as a test.
_CONDA_RANGE = ">=20.19,<21|>=22.13,<23|>=24"
_NPM_QUIETLY = ("--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier")


def supports_jsdom(version: str) -> bool:
    major, minor = (int(part) for part in version.strip().lstrip("v").split(".")[:2])
    return major >= 24 or (major == 22 and minor >= 13) or (major == 20 and minor >= 19)


def node_version(node: Path) -> str:
    return subprocess.check_output([node, "--version"], text=True, timeout=30).strip()


def find_node(progress: Progress = unwatched, title: str = "This") -> Path:
    """The Node on PATH if it will do, else conda-forge's, installed into the user's cache."""
    if (problem := _problem_on_path(os.environ.get("PATH"))) is None and (
        own := shutil.which("node")
    ):
        return Path(own)
    try:
        folder = made_once("node", lambda empty: _install_node(empty, progress), progress)
    except Unavailable as error:
        raise Unavailable(
            f"{title} needs Node. {problem or 'No Node is on PATH'}, and installing one from "
            f"conda-forge failed ({error}). Install Node 24 or later, with npm, from nodejs.org, "
            "and start Sixway again."
        ) from None
    return folder / "node.exe" if os.name == "nt" else folder / "bin" / "node"


@cache
def _problem_on_path(path: str | None) -> str | None:
    if not (node := shutil.which("node", path=path)):
        return "No Node is on PATH"
    try:
        version = node_version(Path(node))
        if supports_jsdom(version) and shutil.which("npm", path=path):
            return None
    except (OSError, ValueError, subprocess.SubprocessError):
        return "The Node on PATH does not run"
    return f"The Node on PATH ({version}) has no npm or is not one that jsdom supports"


def _install_node(folder: Path, progress: Progress) -> None:
    import rattler
    from anyio.from_thread import start_blocking_portal

    async def install() -> None:
        try:
            records = await rattler.solve(
                ["conda-forge"],
                [f"nodejs {_CONDA_RANGE}"],
                virtual_packages=rattler.VirtualPackage.detect(),
            )
            await rattler.install(records, folder, show_progress=False)
        except Exception as error:  # rattler's errors share no base class.
            require_room(str(error), "install Node")
            raise Unavailable(" ".join(str(error).split())[:160]) from None

    # In a thread of its own, since a notebook's thread has an event loop running already.
    with start_blocking_portal() as portal:
        installing = portal.start_task_soon(install)  # Cancelled if `progress` raises.
        while not installing.done():
            progress("Installing Node", None)
            wait([installing], timeout=TICK_SECONDS)
        installing.result()


def install_packages(
    contender: Contender, folder: Path, progress: Progress = unwatched, plain: bool = False
) -> None:
    """Install a Node contender into an empty folder: `plain`, or with what any settings need."""
    extractor = contender.extractor
    if contender.version == own_version(extractor):
        verb = "ci"
        for name in ("package.json", "package-lock.json"):
            shutil.copyfile(extractor.node_project / name, folder / name)
    else:
        verb = "install"
        project = json.loads((extractor.node_project / "package.json").read_bytes())
        project["dependencies"][extractor.package] = contender.version
        (folder / "package.json").write_text(json.dumps(project))
    which = "--omit=dev" if plain else "--include=dev"
    npm(
        extractor,
        [verb, which],
        f"install {extractor.package} {contender.version}",
        folder,
        progress,
    )


def npm(
    extractor: Extractor, words: list[str], doing: str, folder: Path, progress: Progress
) -> None:
    node = find_node(progress, extractor.title)
    path = os.pathsep.join([str(node.parent), os.environ.get("PATH", "")])
    command = [shutil.which("npm", path=path) or "npm", *words, *_NPM_QUIETLY]
    run_installer(command, doing, folder, {**os.environ, "PATH": path}, progress)


def packages_folder(contender: Contender, progress: Progress = unwatched) -> Path:
    lock = (contender.extractor.node_project / "package-lock.json").read_bytes()
    name = f"{contender.name}-{contender.version}-{hashlib.sha256(lock).hexdigest()[:8]}"
    return made_once(name, lambda folder: install_packages(contender, folder, progress), progress)
