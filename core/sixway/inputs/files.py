"""Reading a tree of files: which reader each file goes to, and which files belong together."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from sixway.errors import UserError
from sixway.inputs import limits, names, trees
from sixway.inputs.corpora import find_corpora
from sixway.inputs.decoding import composed
from sixway.inputs.document import (
    READ_ERRORS,
    Document,
    Item,
    Notice,
    SuiteSettings,
    cause,
    guarded,
)
from sixway.inputs.pages import looks_like_html, page_from_bytes, read_mhtml, refuse_other_formats
from sixway.inputs.records import looks_like_records, read_jsonl
from sixway.inputs.sampling import fair_order
from sixway.inputs.sidecars import read_settings, read_sidecars
from sixway.inputs.streams import ExpansionError, File
from sixway.inputs.warc import read_warc

_READ_AT_ONCE = 200
"""So few pages are all read before their order could matter."""


def read_paths(
    paths: Iterable[Path], reference_key: str | None = None, seed: int | None = None
) -> Iterator[Item]:
    """Yield every page in these files and folders. A missing path raises UserError at once.

    `reference_key` names the key that holds the wanted text in JSON Lines. With a `seed`, many
    pages in one folder or zip are read in a random order, so that the first ones stand for all.
    """
    tree = trees.from_paths(paths)
    items = _Reader(tree, reference_key, seed).read()
    return _or_else(items, tree.roots, "The folder holds no pages.")


def read_uploads(
    files: Iterable[tuple[str, BinaryIO]], reference_key: str | None = None, seed: int | None = None
) -> Iterator[Item]:
    """Yield every page in these named streams, which are read from their start and left open."""
    with ExitStack() as cleanup:
        yield from _Reader(trees.from_uploads(files, cleanup), reference_key, seed).read()


class _Reader:
    """Reads one tree.

    `prefix` goes before every name, `depth` counts the archives that the tree is in, and `alone`
    says that nothing else is read.
    """

    def __init__(
        self,
        tree: trees.Tree,
        reference_key: str | None,
        seed: int | None,
        prefix: str = "",
        depth: int = 0,
        alone: bool = True,
    ) -> None:
        self.reference_key, self.seed = reference_key, seed
        self.tree = tree
        self.prefix = prefix
        self.depth = depth
        self.alone = alone
        stems = {names.split(path)[0] for path in tree.files if names.is_page(path)}
        self.files = {
            path: file for path, file in tree.files.items() if not names.is_saved_asset(path, stems)
        }
        self.corpora = find_corpora(self.files, prefix)
        self.sidecars = _sidecars_among(self.files)
        paths = self.files.keys() - self.corpora.own_files - set(self.sidecars.values())
        self.paths = sorted((p for p in paths if not names.is_clutter(p)), key=names.natural_key)
        self.used_sidecars: set[str] = set()
        self.own_settings: dict[str, SuiteSettings] = {}
        """By folder, for the suites that came among other pages."""

    def read(self) -> Iterator[Item]:
        """Yield the suite's settings first, and then the tree's pages and notices."""
        yield from self._settings()
        yield from self.tree.notices
        yield from self.corpora.notices
        yield from self._all_files()
        # Only now is it known which text files were no page's sidecar.
        unused = set(self.sidecars.values()) - self.used_sidecars
        for path in sorted(unused, key=names.natural_key):
            if not names.is_clutter(path):
                yield from self._guarded(path)
        for path, file in self.files.items():
            for warning in file.warnings.values():
                yield Notice(self.prefix + path, warning, "warning")

    def _all_files(self) -> Iterator[Item]:
        """Read the files in their order or, with a seed and many pages alone, in a fair one."""
        pages = [path for path in self.paths if self._is_page(path)]
        others = set(self.paths) - set(pages)
        only_pages = all(names.is_support(path) and not self.files[path].chosen for path in others)
        if self.seed is None or not (self.alone and only_pages and len(pages) > _READ_AT_ONCE):
            for path in self.paths:
                yield from self._with_own_settings(path)
            return
        for place in fair_order([names.folder(path) for path in pages], self.seed):
            for item in self._with_own_settings(pages[place]):
                if isinstance(item, Document):
                    item = replace(item, place=(place, len(pages)))
                yield item

    def _is_page(self, path: str) -> bool:
        return names.is_page(path) or path in self.corpora.labellers

    def _settings(self) -> Iterator[Item]:
        """Read each suite file. Yield the one that is for all pages, and keep the others'."""
        found = [path for path in self.paths if names.base(path) == names.SUITE_FILE]
        self.paths = [path for path in self.paths if names.base(path) != names.SUITE_FILE]
        may_be_for_all = self.alone
        for path in sorted(found, key=len):
            root = names.folder(path)
            for_all = may_be_for_all and all(other.startswith(root) for other in self.paths)
            if for_all:
                may_be_for_all = False
            try:
                default_name = names.base(root.rstrip("/")) or "Imported suite"
                settings, order = read_settings(self.files[path], default_name)
            except READ_ERRORS as error:
                yield Notice(self.prefix + path, f"{cause(error)} Its settings are not applied.")
                continue
            if for_all:
                places = {root + page: place for place, page in enumerate(order)}
                self.paths.sort(key=lambda page: places.get(page, len(places)))
                yield settings
                continue
            self.own_settings[root] = settings
            if settings.selectors or settings.kind_rules:
                message = (
                    "Its settings label its own pages. They are not applied to the whole suite, "
                    "since other pages came with them."
                )
                yield Notice(self.prefix + path, message, "warning")

    def _with_own_settings(self, path: str) -> Iterator[Item]:
        """Read a file, and give its pages the settings of the nearest suite that they came in."""
        nearest = max(filter(path.startswith, self.own_settings), key=len, default=None)
        for item in self._guarded(path):
            if nearest is not None and isinstance(item, Document) and not item.own_settings:
                item = replace(item, own_settings=self.own_settings[nearest])
            yield item

    def _guarded(self, path: str) -> Iterator[Item]:
        """Read a file, with a notice if that fails. A bomb ends the outermost archive."""
        try:
            yield from guarded(self.prefix + path, self._by_name(path))
        except ExpansionError as error:
            if self.depth:
                raise
            yield Notice(path, str(error))

    def _by_name(self, path: str) -> Iterator[Item]:
        """Read a file as what its name says that it is."""
        name, file = self.prefix + path, self.files[path]
        suffix = names.split(path)[1]
        if self._is_page(path):
            yield from self._page(path)
        elif suffix in names.ZIP_SUFFIXES:
            yield from self._archive(path, "zip")
        elif names.is_tar(path):
            yield from self._archive(path, "tar")
        elif suffix == ".warc":
            yield from read_warc(name, file)
        elif suffix in names.LINES_SUFFIXES:
            yield from read_jsonl(name, file, self.reference_key)
        elif file.chosen or not names.is_support(path):
            yield from self._by_content(path)

    def _by_content(self, path: str) -> Iterator[Item]:
        """Read a file whose name says nothing as what its first bytes say that it is."""
        name, file = self.prefix + path, self.files[path]
        head = file.head(1 << 16)
        if head.startswith(b"WARC/"):
            yield from read_warc(name, file)
        elif head[257:262] == b"ustar":
            yield from self._archive(path, "tar")
        elif looks_like_html(head):
            yield from self._page(path)
        elif looks_like_records(head):
            yield from read_jsonl(name, file, self.reference_key)
        elif path.lower().endswith(names.SIDECAR_SUFFIXES):
            raise UserError("It labels nothing: no page beside it has the same name.")
        elif not head.strip():
            raise UserError("The file is empty.")
        else:
            refuse_other_formats(head)
            raise UserError("This is not HTML, MHTML, zip, tar, WARC or JSON Lines.")

    def _archive(self, path: str, kind: str) -> Iterator[Item]:
        """Read a `zip` or a `tar` as a tree of its own."""
        if self.depth == limits.ARCHIVE_DEPTH:
            raise UserError(f"Archives inside archives are read only {limits.ARCHIVE_DEPTH} deep.")
        file = self.files[path]
        is_only_file = self.paths == [path]
        prefix = self.prefix if is_only_file else f"{self.prefix}{path}/"
        alone = self.alone and is_only_file
        open_tree = trees.from_zip if kind == "zip" else trees.from_tar
        seed = self.seed if kind == "zip" else None  # A tar is quick only from front to back.
        with open_tree(file, file.budget()) as tree:
            items = _Reader(tree, self.reference_key, seed, prefix, self.depth + 1, alone).read()
            yield from _or_else(items, [self.prefix + path], f"The {kind} holds no pages.")

    def _page(self, path: str) -> Iterator[Document | Notice]:
        """Read one file as a page, with the labels that stand beside it."""
        labels, charset = yield from self._labels(path)
        file = self.files[path]
        if names.split(path)[1] in names.MHTML_SUFFIXES:
            yield from read_mhtml(labels, file, charset)
        else:
            if not charset and path in self.corpora.utf8_pages:
                charset = "utf-8"
            yield from page_from_bytes(labels, file.read(limits.PAGE_BYTES), charset)

    def _labels(self, path: str) -> Generator[Notice, None, tuple[Document, str | None]]:
        """Return a page's labels and charset, from its corpus or else from its sidecars."""
        name = self.prefix + path
        if labeller := self.corpora.labellers.get(path):
            try:
                labels = labeller(name)
                return labels, None if labels.corpus == "snippets" else "utf-8"
            except READ_ERRORS as error:
                yield Notice(name, f"It is read without its labels. {cause(error)}", "warning")
        labels_file = self._sidecar(path, names.LABELS_SUFFIX)
        reference_file = self._sidecar(path, names.REFERENCE_SUFFIX)
        return (yield from read_sidecars(name, labels_file, reference_file))

    def _sidecar(self, page: str, suffix: str) -> tuple[str, File] | None:
        """Return the name and file of a page's sidecar with this suffix, and note it as used."""
        # NAME.html.txt is what Windows makes of a name typed in full.
        for stem in (page, names.split(page)[0]):
            path = self.sidecars.get(composed(stem) + suffix)
            if path and path != page:
                self.used_sidecars.add(path)
                return self.prefix + path, self.files[path]
        return None


def _or_else(items: Iterator[Item], places: list[str], message: str) -> Iterator[Item]:
    """Yield the items, or this message about each place if there is no page and no notice."""
    nothing = True
    for item in items:
        nothing = nothing and isinstance(item, SuiteSettings)
        yield item
    if nothing:
        yield from (Notice(place, message) for place in places)


def _sidecars_among(paths: Iterable[str]) -> dict[str, str]:
    """Return the paths that are named as sidecars, by their stem in NFC and lower-case suffix."""
    found = {}
    for path in paths:
        for suffix in names.SIDECAR_SUFFIXES:
            stem = path[: -len(suffix)]
            if stem and path.lower().endswith(suffix):
                found[composed(stem) + suffix] = path
    return found
