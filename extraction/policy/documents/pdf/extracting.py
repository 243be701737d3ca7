"""Prints the words and ruled tables of the PDF on standard input, as JSON.

It is run as a script in a process of its own, since a small PDF can take any amount of time and
memory. The arguments are the most pages, characters and bytes of memory.
"""

import io
import json
import sys
from contextlib import suppress
from typing import Any

import pdfplumber
from pdfminer.pdfdocument import PDFEncryptionError
from pdfplumber.page import Page

_THICKEST_RULE = 3  # points
_SMALLEST_PICTURE = 0.04  # of the page; anything less is taken for a logo
_SCAN = 0.7


def _cap_memory(most: int) -> None:
    with suppress(ImportError, ValueError):  # Only Linux keeps to such a cap.
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (most, most))


def _is_level(char: dict[str, Any]) -> bool:
    across, up = char["matrix"][:2]
    return bool(abs(up) < 0.1 * across)


def _is_kept(drawn: dict[str, Any]) -> bool:
    if drawn["object_type"] == "char":
        return _is_level(drawn)
    if drawn["object_type"] in ("rect", "curve"):  # Shading would be taken for more cells.
        return bool(drawn["stroke"] or min(drawn["width"], drawn["height"]) <= _THICKEST_RULE)
    return True


def _words(page: Page) -> list[dict[str, Any]]:
    found = page.extract_words(x_tolerance_ratio=0.15, extra_attrs=["size", "fontname"])
    return [
        {
            "text": word["text"],
            "box": [word["x0"], word["top"], word["x1"], word["bottom"]],
            "is_bold": any(weight in str(word["fontname"]).lower() for weight in ("bold", "black")),
        }
        for word in found
    ]


def _dots(page: Page) -> list[list[float]]:
    """Browsers draw a list's bullets as shapes."""
    return [
        [shape["x0"], shape["top"], shape["x1"], shape["bottom"]]
        for shape in page.curves + page.rects
        if 2 < shape["width"] < 7 and abs(shape["width"] - shape["height"]) < 0.5
    ]


def _tables(page: Page) -> list[Any]:
    # A row that runs over the page's end may have no line there.
    sides = [edge for edge in page.vertical_edges if edge["height"] > 2 * _THICKEST_RULE]
    if not sides:
        return []
    ends = [min(edge["top"] for edge in sides), max(edge["bottom"] for edge in sides)]
    return [table.cells for table in page.find_tables({"explicit_horizontal_lines": ends})]


def _described(page: Page) -> dict[str, Any]:
    kept = page.filter(_is_kept)
    # Some programs make bold by printing twice. Undoing that is slow, so look for it first.
    places = {(char["text"], round(char["x0"]), round(char["top"])) for char in page.chars}
    if len(places) < len(page.chars):
        kept = kept.dedupe_chars()
    area = page.width * page.height
    largest = max((image["width"] * image["height"] / area for image in page.images), default=0)
    return {
        "number": page.page_number,
        "top": page.bbox[1],
        "height": page.height,
        "words": _words(kept),
        "dots": _dots(page),
        "tables": _tables(kept),
        "is_blank": not page.objects,
        "has_picture": largest > _SMALLEST_PICTURE,
        "is_scan": largest > _SCAN,
        "has_turned_text": not all(map(_is_level, page.chars)),
        "has_notes": any(note["contents"] or "V" in note["data"] for note in page.annots),
    }


def _extracted(most_pages: int, most_characters: int) -> dict[str, Any]:
    with pdfplumber.open(io.BytesIO(sys.stdin.buffer.read())) as pdf:
        if len(pdf.pages) > most_pages:
            return {"fault": "pages"}
        pages = []
        characters = 0
        for page in pdf.pages:
            characters += len(page.chars)
            if characters > most_characters:
                return {"fault": "characters"}
            pages.append(_described(page))
            page.close()
    return {"pages": pages} if pages else {"fault": "damaged"}


def _fault(error: BaseException) -> str:
    causes = (error, error.__context__)  # pdfplumber wraps what pdfminer raises.
    if any(isinstance(cause, PDFEncryptionError) for cause in causes):
        return "password"
    return "memory" if any(isinstance(cause, MemoryError) for cause in causes) else "damaged"


if __name__ == "__main__":
    pages, characters, memory = map(int, sys.argv[1:])
    _cap_memory(memory)
    try:
        result = _extracted(pages, characters)
    except Exception as error:  # A damaged file can raise nearly anything.
        result = {"fault": _fault(error)}
    json.dump(result, sys.stdout)
