"""The layouts of three public corpora and of WACZ, recognised wherever they lie in a tree."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypedDict

from sixway.errors import UserError
from sixway.inputs import names
from sixway.inputs.decoding import clean
from sixway.inputs.document import READ_ERRORS, Document, Notice, cause
from sixway.inputs.records import (
    PAGE_FIELDS,
    Object,
    SnippetKeys,
    Text,
    checked,
    filled_texts,
    first_text,
    page_fields,
    stripped,
)
from sixway.inputs.streams import File

Labeller = Callable[[str], Document]
"""Gives the labels of the page with this name."""
_WCXB_FIELDS = {**PAGE_FIELDS, "date": "publish_date"}


class _ZyteEntry(TypedDict):
    """The shape of each value in Zyte's ground-truth.json."""

    articleBody: Text
    url: Text


class _WcxbFile(TypedDict):
    """The shape of each file in WCXB's ground-truth folder."""

    url: Text
    ground_truth: Object
    _internal: Object


class _WcxbTruth(SnippetKeys):
    """The shape of such a file's `ground_truth`, without the fields."""

    main_content: Text


@dataclass
class Corpora:
    """What the known layouts say about the files of one tree."""

    labellers: dict[str, Labeller] = field(default_factory=dict)
    """By the path of each page that has labels."""
    utf8_pages: set[str] = field(default_factory=set)
    """The pages that are stored in UTF-8, whatever their `<meta>` says."""
    own_files: set[str] = field(default_factory=set)
    """Labels, published outputs and metadata: not pages, and nothing to report."""
    notices: list[Notice] = field(default_factory=list)


def find_corpora(files: dict[str, File], prefix: str) -> Corpora:
    """Find every known layout among these files. `prefix` goes before the paths in notices."""
    finder = _Finder(files, prefix)
    for folder in sorted(finder.folders):
        if f"/{folder}".endswith("/ground-truth/"):
            finder.wcxb(folder.removesuffix("ground-truth/"))
        if f"{folder}datapackage.json" in files:
            finder.wacz(folder)
        for name, layout in (
            ("ground-truth.json", finder.zyte),
            ("evaldata.json", finder.snippets),
        ):
            path = folder + name
            if path in files:
                finder.found.own_files.add(path)
                try:
                    layout(folder, path)
                except READ_ERRORS as error:
                    message = f"{cause(error)} Its pages are read without labels."
                    finder.found.notices.append(Notice(prefix + path, message))
    return finder.found


class _Finder:
    """A method for each layout, which adds what it finds in one folder to `found`."""

    def __init__(self, files: dict[str, File], prefix: str) -> None:
        self.files, self.prefix = files, prefix
        self.found = Corpora()
        self.folders: dict[str, list[str]] = defaultdict(list)
        for path in files:
            self.folders[names.folder(path)].append(path)

    def wacz(self, root: str) -> None:
        """Set aside a web archive's lists and logs. Its pages are in its WARCs."""
        if any(names.split(p)[1] == ".warc" for p in self.folders.get(f"{root}archive/", ())):
            self.found.own_files |= {f"{root}datapackage{end}.json" for end in ("", "-digest")}
            for folder in ("pages/", "indexes/", "logs/", "reports/"):
                listed = self.folders.get(root + folder, ())
                self.found.own_files.update(path for path in listed if not names.is_page(path))

    def zyte(self, root: str, truth: str) -> None:
        """Pair the pages of Zyte's benchmark with the entries of the file `truth`."""
        self.found.own_files.update(self.folders.get(f"{root}output/", ()))
        pages = self._utf8_pages(root)
        entries = self.files[truth].json_object()
        self._pair(
            truth, pages, {key: partial(_zyte_labels, entry) for key, entry in entries.items()}
        )

    def wcxb(self, split: str) -> None:
        """Pair the pages of one of WCXB's splits with their ground-truth files."""
        folder = f"{split}ground-truth/"
        truths = [path for path in self.folders[folder] if names.split(path)[1] == ".json"]
        if not truths:
            return
        above = names.folder(split.rstrip("/"))
        self.found.own_files.update(truths, (f"{above}metadata.json", f"{split}metadata.json"))
        labellers: dict[str, Labeller] = {
            _id(path): partial(_wcxb_labels, self.files[path]) for path in truths
        }
        self._pair(folder.rstrip("/"), self._utf8_pages(split), labellers)

    def snippets(self, root: str, truth: str) -> None:
        """Pair the pages of trafilatura's evaluation with the entries of the file `truth`."""
        pages = {names.base(path): path for path in self._pages(root, "eval/", "cache/")}
        labellers: dict[str, Labeller] = {}
        for url, entry in self.files[truth].json_object().items():
            file = first_text(entry, "file") if isinstance(entry, dict) else None
            if not file:
                raise UserError(f'The entry for {url[:200]} needs a "file".')
            labellers[file] = partial(_snippets_labels, url, entry)
        self._pair(truth, pages, labellers)

    def _pages(self, root: str, *folders: str) -> Iterator[str]:
        for folder in folders:
            yield from (p for p in self.folders.get(root + folder, ()) if not names.is_clutter(p))

    def _utf8_pages(self, root: str) -> dict[str, str]:
        """Return Zyte's or WCXB's pages by id, and note that they are stored in UTF-8.

        A browser's upload of loose files has no folders, so the pages may also lie beside their
        labels.
        """
        stored = list(self._pages(root, "html/"))
        self.found.utf8_pages.update(stored)
        paths = stored or self._pages(root, "")
        return {_id(path): path for path in paths if names.is_page(path)}

    def _pair(self, truth: str, pages: dict[str, str], labellers: dict[str, Labeller]) -> None:
        """Give each page the labels that have its key, and warn of those that lack a partner."""
        self.found.labellers |= {pages[key]: labellers[key] for key in pages if key in labellers}
        for keys, problem in (
            (labellers.keys() - pages.keys(), "Labels whose page is missing"),
            (pages.keys() - labellers.keys(), "Pages that have no labels here"),
        ):
            if keys:
                some = ", ".join(key[:100] for key in sorted(keys)[:3])
                message = clean(f"{problem}: {len(keys):,}, such as {some}.")
                self.found.notices.append(Notice(self.prefix + truth, message, "warning"))


def _id(path: str) -> str:
    return names.split(names.base(path))[0]


def _zyte_labels(entry: Any, name: str) -> Document:
    if not isinstance(entry, dict) or "articleBody" not in entry:
        raise UserError('The entry needs an "articleBody".')
    given = checked(entry, _ZyteEntry)
    return Document(
        name,
        "",
        reference=given["articleBody"] or "",
        url=stripped(given["url"]),
        page_type="article",
        corpus="zyte",
    )


def _wcxb_labels(file: File, name: str) -> Document:
    record = file.json_object()
    if record.get("ground_truth") is None:
        raise UserError('The file needs a "ground_truth".')
    given = checked(record, _WcxbFile)
    truth = given["ground_truth"] or {}
    page_type = _wcxb_page_type(given["_internal"] or {})
    wanted_fields, mistakes = page_fields(truth, _WCXB_FIELDS)
    file.warnings.update({mistake: mistake for mistake in mistakes})
    labels = checked(truth, _WcxbTruth)
    return Document(
        name,
        "",
        reference=labels["main_content"] or "",
        wanted=filled_texts(labels["with"]),
        unwanted=filled_texts(labels["without"]),
        url=stripped(given["url"]),
        page_type=page_type,
        corpus="wcxb",
        fields=wanted_fields,
    )


def _wcxb_page_type(internal: dict[str, Any]) -> str:
    """Return a page's type, with the default and the synonym that the publisher's scorer has."""
    if isinstance(internal.get("page_type"), dict):
        page_type = first_text(internal["page_type"], "primary")
    else:
        page_type = first_text(internal, "page_type")
    if page_type == "category":
        return "collection"
    return page_type or "article"


def _snippets_labels(url: str, entry: dict[str, Any], name: str) -> Document:
    given = checked(entry, SnippetKeys)
    return Document(
        name,
        "",
        wanted=filled_texts(given["with"]),
        unwanted=filled_texts(given["without"]),
        # Some pages are keyed by a made-up name, such as "hard::NAME.html".
        url=clean(url).strip() if url.startswith(("http://", "https://")) else None,
        corpus="snippets",
    )
