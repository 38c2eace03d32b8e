"""Find or install a Node that jsdom supports, and the npm packages."""

import hashlib
import json
import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

from sixway.extractors.contender import NODE_PROJECT, Contender, node_pins, own_version
from sixway.runtimes.installs import Unavailable, made_once, run_installer

# jsdom's own `engines` range, in conda's notation and as a test.
_CONDA_RANGE = ">=20.19,<21|>=22.13,<23|>=24"
_NPM_QUIETLY = ("--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier")


def supports_jsdom(version: str) -> bool:
    major, minor = (int(part) for part in version.strip().lstrip("v").split(".")[:2])
    return major >= 24 or (major == 22 and minor >= 13) or (major == 20 and minor >= 19)


def node_version(node: Path) -> str:
    return subprocess.check_output([node, "--version"], text=True, timeout=30).strip()


@cache
def find_node() -> Path:
    """The Node on PATH if it will do, else conda-forge's, installed into the user's cache."""
    on_path, problem = shutil.which("node"), "No Node is on PATH"
    if on_path:
        try:
            version = node_version(Path(on_path))
            if supports_jsdom(version) and shutil.which("npm"):
                return Path(on_path)
            problem = f"The Node on PATH ({version}) has no npm or is not one that jsdom supports"
        except (OSError, ValueError, subprocess.SubprocessError):
            problem = "The Node on PATH does not run"
    try:
        folder = made_once("node", _install_node)
    except Exception as error:  # rattler's errors share no base class.
        raise Unavailable(
            f"Readability needs Node. {problem}, and installing one from conda-forge failed "
            f"({' '.join(str(error).split())[:160]}). Install Node 24 or later, with npm, from "
            "nodejs.org, and start Sixway again."
        ) from None
    return folder / "node.exe" if os.name == "nt" else folder / "bin" / "node"


def _install_node(folder: Path) -> None:
    import asyncio

    import rattler

    async def install() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            [f"nodejs {_CONDA_RANGE}"],
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, folder, show_progress=False)

    asyncio.run(install())


def install_packages(contender: Contender, folder: Path) -> None:
    """Install a Node contender and jsdom into an empty folder."""
    extractor = contender.extractor
    path = os.pathsep.join([str(find_node().parent), os.environ.get("PATH", "")])
    if contender.version == own_version(extractor):
        verb = "ci"
        for name in ("package.json", "package-lock.json"):
            shutil.copyfile(NODE_PROJECT / name, folder / name)
    else:
        verb = "install"
        pins = {**node_pins(), extractor.package: contender.version}
        (folder / "package.json").write_text(json.dumps({"private": True, "dependencies": pins}))
    run_installer(
        [shutil.which("npm", path=path) or "npm", verb, *_NPM_QUIETLY],
        f"install {extractor.package} {contender.version}",
        cwd=folder,
        env={**os.environ, "PATH": path},
    )


def packages_folder(contender: Contender) -> Path:
    lock = hashlib.sha256((NODE_PROJECT / "package-lock.json").read_bytes()).hexdigest()[:8]
    name = f"{contender.name}-{contender.version}-{lock}"
    return made_once(name, lambda folder: install_packages(contender, folder))
