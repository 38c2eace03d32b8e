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
from sixway.inputs.trees import from_tar, from_zip
from sixway.inputs.warc import read_warc

_READ_AT_ONCE = 200
"""So few pages are all read before their order could matter."""


def read_paths(
    paths: Iterable[Path], reference_key: str | None = None, seed: int | None = None
) -> Iterator[Item]:
    """Every page in these files and folders. A missing path raises UserError at once.

    `reference_key` names the key that holds the wanted text in JSON Lines. With a `seed`, many
    pages in one folder or zip are read in a random order, so that the first ones stand for all.
    """
    tree = trees.from_paths(paths)
    return _or_else(
        _Reader(tree, reference_key, seed).read(), tree.roots, "The folder holds no pages."
    )


def read_uploads(
    files: Iterable[tuple[str, BinaryIO]], reference_key: str | None = None, seed: int | None = None
) -> Iterator[Item]:
    """Every page in these named streams, which are read from their start and left open."""
    with ExitStack() as cleanup:
        yield from _Reader(trees.from_uploads(files, cleanup), reference_key, seed).read()


def _or_else(items: Iterator[Item], places: list[str], message: str) -> Iterator[Item]:
    """The items, or this message about each place if there is neither a page nor a notice."""
    nothing = True
    for item in items:
        nothing = nothing and isinstance(item, SuiteSettings)
        yield item
    if nothing:
        yield from (Notice(place, message) for place in places)


class _Reader:
    """Reads one tree. `prefix` goes before every name; `alone` says that nothing else is read."""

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
        self.tree, self.prefix, self.depth, self.alone = tree, prefix, depth, alone
        stems = {names.split(path)[0] for path in tree.files if names.is_page(path)}
        self.files = {
            path: file for path, file in tree.files.items() if not names.is_saved_asset(path, stems)
        }
        self.corpora = find_corpora(self.files, prefix)
        self.sidecars = {
            composed(stem) + suffix: path
            for path in self.files
            for suffix in (names.REFERENCE_SUFFIX, names.LABELS_SUFFIX)
            if path.lower().endswith(suffix) and (stem := path[: -len(suffix)])
        }
        paths = self.files.keys() - self.corpora.own_files - set(self.sidecars.values())
        self.paths = sorted((p for p in paths if not names.is_clutter(p)), key=names.natural_key)
        self.used: set[str] = set()
        self.own_settings: dict[str, SuiteSettings] = {}
        """By folder, for the suites that came among other pages."""

    def read(self) -> Iterator[Item]:
        yield from self._settings()
        yield from self.tree.notices
        yield from self.corpora.notices
        yield from self._all_files()
        # Only now is it known which text files were no page's sidecar.
        for path in sorted(set(self.sidecars.values()) - self.used, key=names.natural_key):
            if not names.is_clutter(path):
                yield from self._guarded(path)
        for path, file in self.files.items():
            yield from (Notice(self.prefix + path, w, "warning") for w in file.warnings.values())

    def _all_files(self) -> Iterator[Item]:
        pages = [p for p in self.paths if names.is_page(p) or p in self.corpora.labellers]
        others = set(self.paths) - set(pages)
        plain = all(names.is_support(path) and not self.files[path].chosen for path in others)
        if self.seed is None or not (self.alone and plain and len(pages) > _READ_AT_ONCE):
            for path in self.paths:
                yield from self._with_own_settings(path)
            return
        for place in fair_order([names.folder(path) for path in pages], self.seed):
            for item in self._with_own_settings(pages[place]):
                yield (
                    replace(item, place=(place, len(pages))) if isinstance(item, Document) else item
                )

    def _settings(self) -> Iterator[Item]:
        found = [path for path in self.paths if names.base(path) == names.SUITE_FILE]
        self.paths = [path for path in self.paths if names.base(path) != names.SUITE_FILE]
        whole = self.alone
        for path in sorted(found, key=len):
            root = names.folder(path)
            for_all = whole and all(other.startswith(root) for other in self.paths)
            whole = whole and not for_all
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
        nearest = max(filter(path.startswith, self.own_settings), key=len, default=None)
        for item in self._guarded(path):
            if nearest is not None and isinstance(item, Document) and not item.own_settings:
                item = replace(item, own_settings=self.own_settings[nearest])
            yield item

    def _guarded(self, path: str) -> Iterator[Item]:
        try:
            yield from guarded(self.prefix + path, self._file(path))
        except ExpansionError as error:
            if self.depth:
                raise
            yield Notice(path, str(error))

    def _file(self, path: str) -> Iterator[Item]:
        name, file, suffix = self.prefix + path, self.files[path], names.split(path)[1]
        if names.is_page(path) or path in self.corpora.labellers:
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
        elif path.lower().endswith((names.REFERENCE_SUFFIX, names.LABELS_SUFFIX)):
            raise UserError("It labels nothing: no page beside it has the same name.")
        elif not head.strip():
            raise UserError("The file is empty.")
        else:
            refuse_other_formats(head)
            raise UserError("This is not HTML, MHTML, zip, tar, WARC or JSON Lines.")

    def _archive(self, path: str, kind: str) -> Iterator[Item]:
        if self.depth == limits.ARCHIVE_DEPTH:
            raise UserError(f"Archives inside archives are read only {limits.ARCHIVE_DEPTH} deep.")
        file, only = self.files[path], self.paths == [path]
        prefix = self.prefix if only else f"{self.prefix}{path}/"
        alone = self.alone and only
        with (from_zip if kind == "zip" else from_tar)(file, file.budget()) as tree:
            seed = self.seed if kind == "zip" else None  # A tar is quick only from front to back.
            items = _Reader(tree, self.reference_key, seed, prefix, self.depth + 1, alone).read()
            yield from _or_else(items, [self.prefix + path], f"The {kind} holds no pages.")

    def _page(self, path: str) -> Iterator[Document | Notice]:
        labels, charset = yield from self._labels(path)
        file = self.files[path]
        if names.split(path)[1] in names.MHTML_SUFFIXES:
            yield from read_mhtml(labels, file, charset)
        else:
            charset = charset or self.corpora.charsets.get(path)
            yield from page_from_bytes(labels, file.read(limits.PAGE_BYTES), charset)

    def _labels(self, path: str) -> Generator[Notice, None, tuple[Document, str | None]]:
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
        # NAME.html.txt is what Windows makes of a name typed in full.
        for stem in (page, names.split(page)[0]):
            if (path := self.sidecars.get(composed(stem) + suffix)) and path != page:
                self.used.add(path)
                return self.prefix + path, self.files[path]
        return None
