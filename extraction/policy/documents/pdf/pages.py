"""A PDF's pages, as words at places. Distances are in points, from the top left."""

import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter

from extraction.policy import limits
from rulebase.errors import InputError

_SCRIPT = Path(__file__).with_name("extracting.py")
_FAULTS = {
    "damaged": "the PDF is damaged, or too complex to read; use the original document",
    "password": "the PDF is protected by a password; save a copy without one",
    "pages": f"the PDF has more than {limits.PDF_PAGES} pages; read it in parts",
    "characters": f"the PDF holds more than {limits.POLICY_BYTES:,} characters; read it in parts",
}


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def is_level_with(self, other: "Box") -> bool:
        return self.top < other.middle < self.bottom or other.top < self.middle < other.bottom


class Word(NamedTuple):
    text: str
    box: Box
    font: str


class Page(NamedTuple):
    number: int
    box: Box
    words: list[Word]  # in the order that the file stores them
    dots: list[Box]
    tables: list[list[Box]]  # the cells of each
    has_unread: bool


def pages_of(file: bytes) -> list[Page]:
    bounds = (limits.PDF_PAGES, limits.POLICY_BYTES, limits.PDF_MEMORY_BYTES)
    command = [sys.executable, "-P", str(_SCRIPT), *map(str, bounds)]
    try:
        done = subprocess.run(command, input=file, capture_output=True, timeout=limits.PDF_SECONDS)
    except subprocess.TimeoutExpired:
        raise InputError(
            f"the PDF took more than {limits.PDF_SECONDS} seconds to read; "
            "use the original document, or read it in parts"
        ) from None
    result = "damaged" if done.returncode else json.loads(done.stdout)
    if isinstance(result, str):
        raise InputError(_FAULTS[result])
    return TypeAdapter(list[Page]).validate_python(result)
