"""What a file's name says about it, and the order in which names are read."""

import re

PAGE_SUFFIXES = (".html", ".htm", ".xhtml", ".xht", ".shtml")
MHTML_SUFFIXES = (".mhtml", ".mht")
LINES_SUFFIXES = (".jsonl", ".ndjson", ".jsonlines", ".jl")
ZIP_SUFFIXES = (".zip", ".wacz")
SUITE_FILE = "sixway-suite.json"
REFERENCE_SUFFIX, LABELS_SUFFIX = ".txt", ".labels.json"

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
_DIGITS = re.compile(r"([0-9]{1,30})")


def split(path: str) -> tuple[str, str]:
    """A path without its suffix, and that suffix in lower case. `.gz` counts as neither."""
    if path[-3:].lower() == ".gz":
        path = path[:-3]
    stem, dot, suffix = path.rpartition(".")
    return (stem, f".{suffix.lower()}") if dot and "/" not in suffix else (path, "")


def base(path: str) -> str:
    return path.rpartition("/")[2]


def folder(path: str) -> str:
    """The folder's path with its closing slash, or nothing at the root."""
    return path[: path.rfind("/") + 1]


def is_page(path: str) -> bool:
    return split(path)[1] in PAGE_SUFFIXES + MHTML_SUFFIXES


def is_tar(path: str) -> bool:
    return bool(_TAR.search(path))


def is_container(path: str) -> bool:
    return is_tar(path) or split(path)[1] in (*ZIP_SUFFIXES, ".warc", *LINES_SUFFIXES)


def may_hold_records(path: str) -> bool:
    """Whether the file could be JSON Lines, or an archive with some in it."""
    is_other = is_page(path) or is_clutter(path) or is_support(path) or base(path) == SUITE_FILE
    is_other = is_other or path.lower().endswith((REFERENCE_SUFFIX, LABELS_SUFFIX))
    return not is_other and split(path)[1] not in (".warc", ".wacz")


def is_clutter_folder(name: str) -> bool:
    return name.startswith(".") or name.lower() in _CLUTTER_FOLDERS


def is_clutter(path: str) -> bool:
    """A file that systems and repositories add, which nobody means as a page."""
    return bool(_CLUTTER_FILES.fullmatch(base(path))) and not is_page(path)


def is_support(path: str) -> bool:
    """Styles, scripts and the like: expected among pages, though a mistake if named alone."""
    return bool(_SUPPORT_FILES.fullmatch(split(path.partition("?")[0])[1]))


def is_saved_asset(path: str, page_stems: set[str]) -> bool:
    """Whether the file is in the folder that a browser saved beside one of these pages."""
    while path := path.rpartition("/")[0]:
        if (match := _ASSET_FOLDER.fullmatch(path)) and match[1] in page_stems:
            return True
    return False


def folder_of(page_name: str) -> str | None:
    """The folder or archive that a page's file is in. A fetched page is in none."""
    if re.match(r"https?://", page_name, re.I):
        return None
    return folder(re.sub(r":\d+(?: .*)?$", "", page_name)).rstrip("/") or None


def natural_key(path: str) -> tuple[list[str | int], str]:
    """Sorts page2 before page10, whatever the case."""
    parts = _DIGITS.split(path.casefold().replace("/", "\0"))
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], path


def record_name(file: str, number: int, own: str | None) -> str:
    """The name of a file's nth line or record, with its own id or URL if it has one."""
    return f"{file}:{number} {own[:500]}" if own else f"{file}:{number}"


def lasting_name(name: str) -> str:
    """A page's name without its record's number, which changes when a line is put in above."""
    own = record_id(name)
    return f"{name.removesuffix(own).rpartition(':')[0]} {own}" if own else name


def record_id(name: str) -> str | None:
    """The id or URL in a `record_name`, which may be empty. None for the name of a file."""
    match = re.search(r"\.\w++:[0-9]++(?: (.+)|$)", name, re.DOTALL)
    return (match[1] or "") if match else None
