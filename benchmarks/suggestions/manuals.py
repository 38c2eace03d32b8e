"""Pages of software manuals from Debian's packages, each labelled by its site's content selector.

The public corpora have few pages of reference material, which is long, and full of code, tables and
links. A model that has not seen it doubts text which is plainly part of the page.
"""

import subprocess
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from benchmarks.suggestions.corpus import Example, extracted
from sixway.content.selectors import labels_from_selectors
from sixway.content.units import cut, parse
from sixway.inputs import Document, read_paths
from sixway.paths import cache_dir
from sixway.store import Store
from sixway.vocabulary import ARTICLE

MANUALS = "manuals"
_PAGES_A_SITE, _LEAST_WORDS, _MOST_BYTES = 24, 30, 400_000


class Manual(NamedTuple):
    """Where a package has its pages, under /usr/share/doc, and what selects their content."""

    pages: str
    selector: str


# All of these have permissive licences, or are in the public domain.
PACKAGES = {
    "python3.11-doc": Manual("python3.11/html/*/*.html", "div.body"),
    "python-django-doc": Manual("python-django-doc/html/[!_]*/**/*.html", "#yui-main"),
    "python-flask-doc": Manual("python-flask-doc/html/**/*.html", "div.body"),
    "postgresql-doc-15": Manual(
        "postgresql-doc-15/html/*.html", "body > div:not(.navheader):not(.navfooter)"
    ),
    "mkdocs-doc": Manual("mkdocs/html/**/*.html", "div[role=main]"),
    "apache2-doc": Manual(
        "apache2-doc/manual/en/**/*.html", "#preamble, .section, .directive-section"
    ),
    "sqlite3-doc": Manual("sqlite3/*.html", "div.fancy"),
    "nodejs-doc": Manual("nodejs/api/*.html", "#apicontent"),
}


def manuals(store: Store) -> list[Example]:
    """Return a fixed sample of each manual's pages, with the six's outputs."""
    documents = (page for package in PACKAGES for page in _sample_of(package))
    found = extracted(store, MANUALS, documents)
    return [replace(page, site=page.name.partition("/")[0]) for page in found]


def _sample_of(package: str) -> Iterator[Document]:
    manual, folder = PACKAGES[package], _unpacked(package)
    names = [path.relative_to(folder).as_posix() for path in folder.glob(manual.pages)]
    taken = 0
    for name in sorted(names, key=lambda name: crc32(name.encode())):
        path = folder / name
        if "genindex" in name or not path.is_file() or path.stat().st_size > _MOST_BYTES:
            continue
        html = next(page.html for page in read_paths([path]) if isinstance(page, Document))
        labels = labels_from_selectors(html, {"article": manual.selector})
        units = zip(cut(parse(html)), labels, strict=True)
        reference = "\n".join(unit.text for unit, label in units if label == ARTICLE)
        if len(reference.split()) >= _LEAST_WORDS:
            yield Document(f"{package}/{name}", html, reference=reference)
            taken += 1
        if taken == _PAGES_A_SITE:
            return


def _unpacked(package: str) -> Path:
    """Download a package into the cache, without installing it, and return its documents."""
    folder = cache_dir(f"manual-{package}")
    if not (folder / "usr").exists():
        subprocess.run(["apt-get", "download", "-qq", package], cwd=folder, check=True)
        subprocess.run(["dpkg-deb", "--extract", next(folder.glob("*.deb")), folder], check=True)
    return folder / "usr" / "share" / "doc"
