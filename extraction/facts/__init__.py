"""Readers of facts. Importing this loads no model and no heavy library."""

from extraction.facts.calibration import Calibrated, calibrate
from extraction.facts.errors import ReaderUnavailable
from extraction.facts.pinning import fingerprint, pinned
from extraction.facts.reader import Reader
from extraction.facts.readers import reader_for
from extraction.facts.reading import Candidate, Reading
from extraction.facts.settings import ReaderSettings
from extraction.facts.settling import score_of, settle

__all__ = [
    "Calibrated",
    "Candidate",
    "Reader",
    "ReaderSettings",
    "ReaderUnavailable",
    "Reading",
    "calibrate",
    "fingerprint",
    "pinned",
    "reader_for",
    "score_of",
    "settle",
]
