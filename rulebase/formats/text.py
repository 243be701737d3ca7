"""Finding out how a file's text is encoded: UTF-8, UTF-16 or Windows-1252.

Anything else is refused.
"""

import codecs
import re
from typing import BinaryIO

from rulebase.errors import InputError

_BLOCK = 1 << 20
# No Western word has four accented letters in a row;
# Cyrillic or Greek read as Western has little else.
_OTHER_ALPHABET = re.compile(rb"[\xc0-\xff]{4}")
# How odd the text may look.
# The library's own 0.2 refuses lines that are rich in accents or in signs such as µ and °.
_MOST_MESS = 0.7


def encoding_of(file: BinaryIO) -> str:
    """Reads the whole file, since its only accent may be in the last row, and rewinds it."""
    try:
        return _encoding_of(file)
    finally:
        file.seek(0)


def _encoding_of(file: BinaryIO) -> str:
    sample = file.read(4096)
    if sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    # Without zero bytes, UTF-16 is no candidate: nearly any bytes make Chinese in it.
    is_wide = sample.count(0) > len(sample) // 500 + 1
    if not is_wide:
        is_marked = sample.startswith(codecs.BOM_UTF8)
        sample = _lines_that_are_not_utf8(file)
        if not sample:
            return "utf-8-sig" if is_marked else "utf-8"
    candidates = ["utf_16_le", "utf_16_be"] if is_wide else ["cp1252"]
    from charset_normalizer import from_bytes  # It is slow to import, and most files are UTF-8.

    best = from_bytes(sample, cp_isolation=candidates, threshold=_MOST_MESS).best()
    if is_wide and (best is None or sample.count(0) < len(sample) // 8):
        raise InputError(
            "this is not a text file or a workbook; if it is text, save it again as UTF-8"
        )
    if best is None or (not is_wide and _OTHER_ALPHABET.search(sample)):
        raise InputError(
            "the file's text is not UTF-8, UTF-16 or Windows-1252; save it again as UTF-8"
        )
    return best.encoding


def _lines_that_are_not_utf8(file: BinaryIO) -> bytes:
    """Those of the first block that has any."""
    file.seek(0)
    decoder = codecs.getincrementaldecoder("utf-8")()
    seen_utf8 = False
    while block := file.read(_BLOCK):
        try:
            seen_utf8 |= not decoder.decode(block).isascii()
        except UnicodeDecodeError as error:
            before = error.object[: error.start]
            if seen_utf8 or not before.isascii():
                line = 1 + _line_ends_in(file, file.tell() - len(block)) + before.count(b"\n")
                raise InputError(
                    f"line {line}: the file mixes text encodings; save it again as UTF-8"
                ) from None
            return b"\n".join(each for each in error.object.splitlines() if not each.isascii())
    return b"" if seen_utf8 else decoder.getstate()[0]


def _line_ends_in(file: BinaryIO, size: int) -> int:
    """Among its first `size` bytes, which are whole blocks."""
    file.seek(0)
    return sum(file.read(_BLOCK).count(b"\n") for _ in range(size // _BLOCK))
