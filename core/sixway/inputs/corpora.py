"""The layouts of three public corpora and of WACZ, recognised wherever they lie in a tree."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from sixway.errors import UserError
from sixway.inputs import names, records
from sixway.inputs.decoding import clean
from sixway.inputs.document import READ_ERRORS, Document, Notice, cause
from sixway.inputs.streams import File

Labeller = Callable[[str], Document]
"""Gives the labels of the page with this name."""
_WCXB_FIELDS = {**records.PAGE_FIELDS, "date": "publish_date"}


@dataclass
class Corpora:
    labellers: dict[str, Labeller] = field(default_factory=dict)
    charsets: dict[str, str] = field(default_factory=dict)
    own_files: set[str] = field(default_factory=set)
    """Labels, published outputs and metadata: not pages, and nothing to report."""
    notices: list[Notice] = field(default_factory=list)


def find_corpora(files: dict[str, File], prefix: str) -> Corpora:
    """`prefix` goes before the paths in notices."""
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
            if (path := folder + name) in files:
                finder.found.own_files.add(path)
                try:
                    layout(folder, path)
                except READ_ERRORS as error:
                    message = f"{cause(error)} Its pages are read without labels."
                    finder.found.notices.append(Notice(prefix + path, message))
    return finder.found


class _Finder:
    def __init__(self, files: dict[str, File], prefix: str) -> None:
        self.files, self.prefix, self.found = files, prefix, Corpora()
        self.folders: dict[str, list[str]] = defaultdict(list)
        for path in files:
            self.folders[names.folder(path)].append(path)

    def wacz(self, root: str) -> None:
        """A web archive's pages are in its WARCs. The rest lists them and logs the crawl."""
        if any(names.split(p)[1] == ".warc" for p in self.folders.get(f"{root}archive/", ())):
            self.found.own_files |= {f"{root}datapackage{end}.json" for end in ("", "-digest")}
            for folder in ("pages/", "indexes/", "logs/", "reports/"):
                listed = self.folders.get(root + folder, ())
                self.found.own_files.update(path for path in listed if not names.is_page(path))

    def zyte(self, root: str, truth: str) -> None:
        self.found.own_files.update(self.folders.get(f"{root}output/", ()))
        pages = self._utf8_pages(root)
        entries = self.files[truth].json_object()
        self._pair(truth, pages, {key: partial(_zyte, entry) for key, entry in entries.items()})

    def wcxb(self, split: str) -> None:
        folder = f"{split}ground-truth/"
        truths = [path for path in self.folders[folder] if names.split(path)[1] == ".json"]
        if not truths:
            return
        above = names.folder(split.rstrip("/"))
        self.found.own_files.update(truths, (f"{above}metadata.json", f"{split}metadata.json"))
        labellers: dict[str, Labeller] = {
            _id(path): partial(_wcxb, self.files[path]) for path in truths
        }
        self._pair(folder.rstrip("/"), self._utf8_pages(split), labellers)

    def snippets(self, root: str, truth: str) -> None:
        pages = {names.base(path): path for path in self._pages(root, "eval/", "cache/")}
        labellers: dict[str, Labeller] = {}
        for url, entry in self.files[truth].json_object().items():
            if not isinstance(entry, dict) or not (file := records.text(entry, "file")):
                raise UserError(f'The entry for {url[:200]} needs a "file".')
            labellers[file] = partial(_snippets, url, entry)
        self._pair(truth, pages, labellers)

    def _pages(self, root: str, *folders: str) -> Iterator[str]:
        for folder in folders:
            yield from (p for p in self.folders.get(root + folder, ()) if not names.is_clutter(p))

    def _utf8_pages(self, root: str) -> dict[str, str]:
        """Zyte and WCXB store UTF-8 whatever a page's `<meta>` says. A browser's upload of
        loose files has no folders, so the pages may also lie beside their labels."""
        stored = list(self._pages(root, "html/"))
        self.found.charsets |= dict.fromkeys(stored, "utf-8")
        return {_id(path): path for path in stored or self._pages(root, "") if names.is_page(path)}

    def _pair(self, truth: str, pages: dict[str, str], labellers: dict[str, Labeller]) -> None:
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


def _zyte(entry: Any, name: str) -> Document:
    if not isinstance(entry, dict) or "articleBody" not in entry:
        raise UserError('The entry needs an "articleBody".')
    return Document(
        name,
        "",
        reference=records.text(entry, "articleBody") or "",
        url=records.url_in(entry, "url"),
        page_type="article",
        corpus="zyte",
    )


def _wcxb(file: File, name: str) -> Document:
    record = file.json_object()
    if record.get("ground_truth") is None:
        raise UserError('The file needs a "ground_truth".')
    truth, internal = records.mapping(record, "ground_truth"), records.mapping(record, "_internal")
    if isinstance(typed := internal.get("page_type"), dict):
        page_type = records.text(typed, "primary")
    else:
        page_type = records.text(internal, "page_type")
    wanted_fields, mistakes = records.page_fields(truth, _WCXB_FIELDS)
    file.warnings.update({mistake: mistake for mistake in mistakes})
    return Document(
        name,
        "",
        reference=records.text(truth, "main_content") or "",
        wanted=records.snippets(truth, "with"),
        unwanted=records.snippets(truth, "without"),
        url=records.url_in(record, "url"),
        # The publisher's scorer has the same default and the same synonym.
        page_type="collection" if page_type == "category" else page_type or "article",
        corpus="wcxb",
        fields=wanted_fields,
    )


def _snippets(url: str, entry: dict[str, Any], name: str) -> Document:
    return Document(
        name,
        "",
        wanted=records.snippets(entry, "with"),
        unwanted=records.snippets(entry, "without"),
        # Some pages are keyed by a made-up name, such as "hard::NAME.html".
        url=clean(url).strip() if url.startswith(("http://", "https://")) else None,
        corpus="snippets",
    )
