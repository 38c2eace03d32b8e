"""Step one: files, folders, archives and uploads become Documents."""

from core.reading.document import DeclaredUnit, Document, Item, Notice, SuiteSettings
from core.reading.export import write_suite
from core.reading.pages import from_text
from core.reading.predictions import Predictions, read_predictions
from core.reading.sampling import sample, site_of
from core.reading.sources import read_paths, read_uploads
from core.reading.text import clean

__all__ = [
    "DeclaredUnit",
    "Document",
    "Item",
    "Notice",
    "Predictions",
    "SuiteSettings",
    "clean",
    "from_text",
    "read_paths",
    "read_predictions",
    "read_uploads",
    "sample",
    "site_of",
    "write_suite",
]
