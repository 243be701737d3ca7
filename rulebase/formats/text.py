"""Finding out how a file's text is encoded."""

import codecs
from typing import BinaryIO

from rulebase.errors import InputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_BLOCK = 1 << 20


def encoding_of(file: BinaryIO) -> str:
    """Reads the whole file, since its only accent may be in the last row, and rewinds it."""
    try:
        return _detect(file)
    finally:
        file.seek(0)


def _detect(file: BinaryIO) -> str:
    head = file.read(4096)
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    odd, even = head[1::2].count(0), head[0::2].count(0)
    if max(odd, even) > max(len(head) // 8, 4 * min(odd, even)):
        return "utf-16-le" if odd > even else "utf-16-be"
    if odd + even > len(head) // 500 + 1:
        raise InputError("this is not a text file or a workbook")
    file.seek(0)
    decoder = codecs.getincrementaldecoder("utf-8")()
    line, seen_utf8 = 1, False
    while block := file.read(_BLOCK):
        try:
            seen_utf8 |= not decoder.decode(block).isascii()
        except UnicodeDecodeError as error:
            if seen_utf8 or not error.object[: error.start].isascii():
                line += error.object[: error.start].count(b"\n")
                raise InputError(f"line {line}: the file mixes text encodings; save it again as UTF-8") from None
            return _legacy_encoding(block)
        line += block.count(b"\n")
    return "cp1252" if decoder.getstate()[0] and not seen_utf8 else "utf-8"


def _legacy_encoding(sample: bytes) -> str:
    # Detectors guess wildly from a few accents, so mostly-ASCII text is taken as Windows' Western encoding.
    accented = [line for line in sample.splitlines() if not line.isascii()]
    text = b"\n".join(accented)
    western = not any(byte in text for byte in b"\x81\x8d\x8f\x90\x9d")
    if western and sum(byte > 127 for byte in text) < max(len(text) // 4, 30):
        return "cp1252"
    from charset_normalizer import from_bytes

    best = from_bytes(text).best()
    if best is None:
        raise InputError("the file's text encoding is not recognised; save it again as UTF-8")
    return best.encoding
