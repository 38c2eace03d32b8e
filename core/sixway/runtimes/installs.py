"""Run installers, and make a cached folder exactly once however many processes ask for it."""

import shutil
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from sixway.errors import UserError
from sixway.paths import cache_dir

_INSTALL_SECONDS = 900


class Unavailable(UserError):
    """A contender cannot run on this machine. The message says why, and what to do."""


def run_installer(
    command: Sequence[str | Path],
    doing: str,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
) -> str:
    """Run a command and return its output. `doing` completes the sentence "Could not ..."."""
    try:
        done = subprocess.run(
            command,
            cwd=cwd,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_INSTALL_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Unavailable(f"Could not {doing}: {error}") from None
    if done.returncode:
        said = " ".join(done.stderr.split())[:400]
        raise Unavailable(
            f"Could not {doing}. Check that the version exists and that the package registry "
            f"can be reached. The installer said: {said}"
        )
    return done.stdout


def made_once(name: str, make: Callable[[Path], object]) -> Path:
    """The cache's folder `name`, filled by `make` unless an earlier call finished doing so."""
    folder = cache_dir() / name
    ready = folder / ".ready"
    if not ready.exists():
        from filelock import FileLock

        with FileLock(cache_dir() / f"{name}.lock"):
            if not ready.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                make(folder)
                ready.touch()
    return folder
