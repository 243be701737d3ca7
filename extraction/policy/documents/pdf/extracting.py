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
from pdfplumber.utils.geometry import obj_to_bbox

_THICKEST_RULE = 3  # points
_SMALLEST_PICTURE = 0.04  # of the page; anything less is taken for a logo


def _is_kept(drawn: dict[str, Any]) -> bool:
    if drawn["object_type"] == "char":  # A watermark would be strewn among the words.
        across, up = drawn["matrix"][:2]
        return bool(abs(up) < 0.1 * across)
    if drawn["object_type"] in ("rect", "curve"):  # Shading would be taken for more cells.
        return bool(drawn["stroke"] or min(drawn["width"], drawn["height"]) <= _THICKEST_RULE)
    return True


def _described(page: Page) -> dict[str, Any]:
    kept = page.filter(_is_kept)
    words = kept.extract_words(
        use_text_flow=True, x_tolerance_ratio=0.15, extra_attrs=["size", "fontname"]
    )
    # A row that runs over the page's end may have no line there.
    sides = [edge for edge in kept.vertical_edges if edge["height"] > 2 * _THICKEST_RULE]
    ends = sorted(edge[end] for edge in sides for end in ("top", "bottom"))
    tables = kept.find_tables({"explicit_horizontal_lines": ends[:1] + ends[-1:]})
    least_area = _SMALLEST_PICTURE * page.width * page.height
    return {
        "number": page.page_number,
        "box": page.bbox,
        "words": [(word["text"], obj_to_bbox(word), str(word["fontname"])) for word in words],
        "dots": [
            obj_to_bbox(shape)
            for shape in page.curves + page.rects
            if 2 < shape["width"] < 7 and abs(shape["width"] - shape["height"]) < 0.5
        ],
        "tables": [table.cells for table in tables],
        "has_unread": len(kept.chars) < len(page.chars)
        or any(image["width"] * image["height"] > least_area for image in page.images)
        or any(note["contents"] or "V" in note["data"] for note in page.annots),
    }


def _extracted(most_pages: int, most_characters: int) -> list[dict[str, Any]] | str:
    """The pages, or the name of a fault."""
    with pdfplumber.open(io.BytesIO(sys.stdin.buffer.read())) as pdf:
        if len(pdf.pages) > most_pages:
            return "pages"
        pages = []
        characters = 0
        for page in pdf.pages:
            characters += len(page.chars)
            if characters > most_characters:
                return "characters"
            pages.append(_described(page))
            page.close()
    return pages or "damaged"


if __name__ == "__main__":
    pages, characters, memory = map(int, sys.argv[1:])
    with suppress(ImportError, ValueError):  # Only Linux keeps to such a cap.
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    try:
        result = _extracted(pages, characters)
    except Exception as error:  # A damaged file can raise nearly anything.
        result = "password" if isinstance(error.__context__, PDFEncryptionError) else "damaged"
    json.dump(result, sys.stdout)
