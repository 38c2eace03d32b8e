"""The machine that a result was measured on."""

import contextlib
import platform
import re
import subprocess
from functools import cache
from importlib import metadata
from typing import Any

import psutil

from sixway.runtimes.pool import core_count


@cache
def describe_machine() -> dict[str, Any]:
    """Return the facts about this machine that are stored with each result."""
    return {
        "system": f"{platform.system()} {platform.release()}",
        "architecture": platform.machine(),
        "processor": _processor(),
        "cores": core_count(),
        "memory_gb": round(psutil.virtual_memory().total / 2**30),
        "python": platform.python_version(),
        "sixway": _own_version(),
    }


def machine_line(machine: dict[str, Any]) -> str:
    """Return a machine's description as one line."""
    return (
        f"{machine['processor']}, {machine['cores']} cores, {machine['memory_gb']} GB, "
        f"{machine['system'].split()[0]} {machine['architecture']}, Python {machine['python']}"
    )


def _processor() -> str:
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        listing = subprocess.check_output(["lscpu"], text=True, timeout=5)
        if match := re.search(r"^\s*Model name:\s*(.+)", listing, re.M):
            return match[1]
    return platform.processor() or platform.machine()


def _own_version() -> str:
    try:
        return metadata.version("sixway")
    except metadata.PackageNotFoundError:  # `streamlit run app.py` needs no installed package.
        return "checkout"
