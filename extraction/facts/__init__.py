"""Readers of facts. Importing this loads no model and no heavy library."""

from extraction.facts.errors import ReaderUnavailable
from extraction.facts.pinning import fingerprint, pinned
from extraction.facts.reader import Reader
from extraction.facts.readers import reader_for
from extraction.facts.reading import Candidate, Reading
from extraction.facts.settings import ReaderSettings
from extraction.facts.settling import settle

__all__ = [
    "Candidate",
    "Reader",
    "ReaderSettings",
    "ReaderUnavailable",
    "Reading",
    "fingerprint",
    "pinned",
    "reader_for",
    "settle",
]
