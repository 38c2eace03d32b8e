"""Puts the dashboard and the fixtures inside the wheel's one package; see core/sixway/paths.py."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Not all of .streamlit/, which may hold secrets.toml.
CARRIED = ("app.py", "pages", "fixtures", ".streamlit/config.toml")


class CarryTheApp(BuildHookInterface):
    """The hook that adds those folders to the wheel."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Add them, unless the install is editable."""
        if version != "editable":  # That uses the checkout's own.
            build_data["force_include"] |= {name: f"sixway/_app/{name}" for name in CARRIED}
