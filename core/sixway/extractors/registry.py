"""The extractors that Sixway knows, and whether each is installed as a release or as a copy.

Another extractor needs its own file, and a place in a list here.
"""

import os
import site
from collections import ChainMap
from functools import cache
from importlib import metadata
from importlib.machinery import PathFinder

from packaging.requirements import Requirement
from packaging.version import Version

from sixway.errors import UserError
from sixway.extractors import (
    defuddle,
    goose3,
    justext,
    markitdown,
    newspaper4k,
    readability,
    readability_lxml,
    resiliparse,
    trafilatura,
)
from sixway.extractors.spec import Extractor

EXTRACTORS: dict[str, Extractor] = {
    module.EXTRACTOR.name: module.EXTRACTOR
    for module in (readability, trafilatura, resiliparse, newspaper4k, goose3, justext)
}
"""The six, which are the default."""
FURTHER: dict[str, Extractor] = {
    module.EXTRACTOR.name: module.EXTRACTOR for module in (defuddle, readability_lxml, markitdown)
}
"""These are installed on first use."""
BUILT_IN = ChainMap(FURTHER, EXTRACTORS)


def extractor_named(name: str) -> Extractor:
    """Return the built-in extractor of this name. Raises UserError if there is none."""
    try:
        return BUILT_IN[name.strip().lower()]
    except KeyError:
        known = ", ".join(BUILT_IN)
        raise UserError(f"There is no extractor {name!r}. Choose from: {known}.") from None


def usual_place(name: str) -> int:
    """Return a key that sorts extractors in their usual order, with the user's own last."""
    return [*BUILT_IN, name].index(name)


def site_folders() -> list[str]:
    """Return the folders in which a worker finds its packages. It is not given PYTHONPATH."""
    if site.ENABLE_USER_SITE:
        return [site.getusersitepackages(), *site.getsitepackages()]
    return site.getsitepackages()


@cache
def _installed(package: str) -> metadata.Distribution | None:
    return next(iter(metadata.distributions(name=package, path=site_folders())), None)


def _is_copy(package: str) -> bool:
    """Installed from a folder, a file or git. conda records its own build's folder like that."""
    found = _installed(package)
    if found is None or (found.read_text("INSTALLER") or "").strip() == "conda":
        return False
    return found.read_text("direct_url.json") is not None


@cache
def has_release(extractor: Extractor) -> bool:
    """Say whether Sixway's environment has releases of the library and of what it rests on."""
    packages = extractor.package, *extractor.depends_on
    return bool(_installed(extractor.package)) and not any(map(_is_copy, packages))


def release_version(package: str) -> str:
    """Return the version of a package that Sixway runs, even where a copy is installed."""
    if (found := _installed(package)) and not _is_copy(package):
        return found.version
    sixway = next(iter(metadata.distributions(name="sixway")), None)
    for pin in map(Requirement, (sixway and sixway.requires) or ()):
        if pin.name == package and pin.marker is None:
            return str(pin.specifier).removeprefix("==")
    return Version(metadata.version(package)).base_version


def copy_in_the_way(extractor: Extractor) -> str | None:
    """Return a warning if the user has a copy of the library, and may think that it is run."""
    if extractor.runtime == "node" or extractor.call is None:
        return None
    folders = [each for each in os.environ.get("PYTHONPATH", "").split(os.pathsep) if each]
    found = PathFinder.find_spec(extractor.module.partition(".")[0], folders)
    if found and found.origin and not {*folders} & {*site_folders()}:
        where = "on PYTHONPATH"
    elif _is_copy(extractor.package):
        where = "that is installed beside Sixway"
    else:
        return None
    return (
        f"The copy of {extractor.title} {where} is not run: Sixway runs the release. "
        f"To run the copy, name its folder, as in '{extractor.name} @ ./checkout'."
    )
