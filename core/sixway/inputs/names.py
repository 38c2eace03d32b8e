"""What a file's name says about it, the order in which names are read, and the names of records."""

import re

_PAGE_SUFFIXES = (".html", ".htm", ".xhtml", ".xht", ".shtml")
MHTML_SUFFIXES = (".mhtml", ".mht")
LINES_SUFFIXES = (".jsonl", ".ndjson", ".jsonlines", ".jl")
ZIP_SUFFIXES = (".zip", ".wacz")
SUITE_FILE = "sixway-suite.json"
REFERENCE_SUFFIX = ".txt"
LABELS_SUFFIX = ".labels.json"
SIDECAR_SUFFIXES = (REFERENCE_SUFFIX, LABELS_SUFFIX)

# What Windows and browsers, in each language, call the folder beside a saved page.
_ASSET_FOLDER = re.compile(
    r"(.+)[_.-](?:files|dateien|fichiers|bestanden|file|archivos|filer|tiedostot|pliki|soubory"
    r"|elemei|ficheiros|arquivos|dosyalar|datoteke|fitxers|failid|fails|bylos|fajlovi|fitxategiak)",
    re.IGNORECASE,
)
_CLUTTER_FOLDERS = {"__macosx", "node_modules", "__pycache__"}
_CLUTTER_FILES = re.compile(
    r"(?:licen[cs]e|copying|notice|readme|authors|changelog|citation|makefile|dockerfile"
    r"|requirements|robots)(?:[-_]\w+)?(?:\.(?:txt|md|rst|cff))?|thumbs\.db|desktop\.ini|\..*",
    re.IGNORECASE,
)
_SUPPORT_FILES = re.compile(
    r"\.(?:css|[mc]?js|map|woff2?|[ot]tf|eot|ico|md|rst|py|sh|toml|ya?ml|cfg|ini|lock|log|cdxj?)"
)
_TAR = re.compile(r"\.(?:tar(?:\.(?:gz|bz2|xz))?|tgz|tbz2?|txz)\Z", re.IGNORECASE)
_RECORD_PART = re.compile(r":\d+(?: .*)?$")
_DIGITS = re.compile(r"([0-9]{1,30})")


def split(path: str) -> tuple[str, str]:
    """Return a path without its suffix, and that suffix in lower case. `.gz` counts as neither."""
    if path[-3:].lower() == ".gz":
        path = path[:-3]
    stem, dot, suffix = path.rpartition(".")
    return (stem, f".{suffix.lower()}") if dot and "/" not in suffix else (path, "")


def base(path: str) -> str:
    """Return the last part of a path."""
    return path.rpartition("/")[2]


def folder(path: str) -> str:
    """Return the path of a file's folder with its closing slash, or nothing at the root."""
    return path[: path.rfind("/") + 1]


def is_page(path: str) -> bool:
    """Return whether the file is named as HTML or MHTML."""
    return split(path)[1] in _PAGE_SUFFIXES + MHTML_SUFFIXES


def is_tar(path: str) -> bool:
    """Return whether the file is named as a tar archive, plain or compressed."""
    return bool(_TAR.search(path))


def is_container(path: str) -> bool:
    """Return whether the file is named as one of many pages: an archive, a WARC or JSON Lines."""
    return is_tar(path) or split(path)[1] in (*ZIP_SUFFIXES, ".warc", *LINES_SUFFIXES)


def may_hold_records(path: str) -> bool:
    """Return whether the file could be JSON Lines, or an archive with some in it."""
    if is_page(path) or is_clutter(path) or is_support(path):
        return False
    if base(path) == SUITE_FILE or path.lower().endswith(SIDECAR_SUFFIXES):
        return False
    return split(path)[1] not in (".warc", ".wacz")


def is_clutter_folder(name: str) -> bool:
    """Return whether a folder of this name is hidden or a tool's own, and so is passed over."""
    return name.startswith(".") or name.lower() in _CLUTTER_FOLDERS


def is_clutter(path: str) -> bool:
    """Return whether it is a file that systems and repositories add, and nobody means as a page."""
    return bool(_CLUTTER_FILES.fullmatch(base(path))) and not is_page(path)


def is_support(path: str) -> bool:
    """Return whether it is a style sheet, a script or the like.

    Such files are expected among pages, though one that is named alone is a mistake.
    """
    return bool(_SUPPORT_FILES.fullmatch(split(path.partition("?")[0])[1]))


def is_saved_asset(path: str, page_stems: set[str]) -> bool:
    """Return whether the file is in the folder that a browser saved beside one of these pages."""
    while path := path.rpartition("/")[0]:
        match = _ASSET_FOLDER.fullmatch(path)
        if match and match[1] in page_stems:
            return True
    return False


def is_in_a_file(page_name: str) -> bool:
    """Say whether a page is named as one record of many, as `crawl.jsonl:44` is."""
    return not re.match(r"https?://", page_name, re.I) and bool(_RECORD_PART.search(page_name))


def folder_of(page_name: str) -> str | None:
    """Return the folder or archive that a page's file is in. A fetched page is in none."""
    if re.match(r"https?://", page_name, re.I):
        return None
    return folder(_RECORD_PART.sub("", page_name)).rstrip("/") or None


def natural_key(path: str) -> tuple[list[str | int], str]:
    """Return a sort key that puts page2 before page10, whatever the case."""
    parts = _DIGITS.split(path.casefold().replace("/", "\0"))
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], path


def record_name(file: str, number: int, own: str | None) -> str:
    """Return the name of a file's nth line or record, with its own id or URL if it has one."""
    return f"{file}:{number} {own[:500]}" if own else f"{file}:{number}"


def lasting_name(name: str) -> str:
    """Return a page's name without its record's number, which changes as lines are put in above."""
    own = record_id(name)
    return f"{name.removesuffix(own).rpartition(':')[0]} {own}" if own else name


def record_id(name: str) -> str | None:
    """Return the id or URL in a `record_name`, which may be empty, or None for a file's name."""
    match = re.search(r"\.\w++:[0-9]++(?: (.+)|$)", name, re.DOTALL)
    return (match[1] or "") if match else None
