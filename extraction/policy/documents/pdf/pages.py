"""A PDF's pages, as words at places. Distances are in points, from the top left."""

import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter
from pydantic.dataclasses import dataclass

from extraction.policy import limits
from rulebase.errors import InputError

_SCRIPT = Path(__file__).with_name("extracting.py")
_FAULTS = {
    "damaged": "the PDF is damaged; save or download it again",
    "password": "the PDF is protected by a password; save a copy without one",
    "pages": f"the PDF has more than {limits.PDF_PAGES} pages; read it in parts",
    "characters": f"the PDF holds more than {limits.POLICY_BYTES:,} characters; read it in parts",
    "memory": "the PDF needs too much memory to read; use the original document",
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

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x < self.right and self.top <= y < self.bottom


@dataclass(frozen=True)
class Word:
    text: str
    box: Box
    is_bold: bool = False


@dataclass(frozen=True)
class Page:
    number: int
    top: float
    height: float
    words: list[Word]
    dots: list[Box]
    tables: list[list[Box]]  # the cells of each
    is_blank: bool
    has_picture: bool
    is_scan: bool
    has_turned_text: bool
    has_notes: bool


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
    if done.returncode:
        raise InputError("the PDF could not be read; use the original document")
    result = json.loads(done.stdout)
    if "fault" in result:
        raise InputError(_FAULTS[result["fault"]])
    return TypeAdapter(list[Page]).validate_python(result["pages"])
