"""Where Sixway finds its own files and keeps the user's."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries app.py, pages/ and fixtures/ inside the package; a checkout has them at its top.
INSTALLED = (_PACKAGE / "_app").is_dir()
APP_ROOT = _PACKAGE / "_app" if INSTALLED else _PACKAGE.parents[1]
FIXTURES = APP_ROOT / "fixtures"


def cache_dir() -> Path:
    """Folder for what can be installed again: Node, npm packages, other versions' environments."""
    folder = Path(os.environ.get("SIXWAY_CACHE") or platformdirs.user_cache_path("sixway"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def default_store() -> str:
    """The file or URL of the store when none is named."""
    if named := os.environ.get("SIXWAY_DB"):
        return named
    folder = platformdirs.user_data_path("sixway", ensure_exists=True) if INSTALLED else APP_ROOT
    return str(folder / "results.db")
