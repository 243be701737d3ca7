"""Opening a Word file within limits."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

import docx
from docx.document import Document
from docx.oxml.parser import parse_xml

from extraction.policy import limits
from rulebase.errors import InputError


def opened(file: bytes) -> Document:
    with zipfile.ZipFile(io.BytesIO(file)) as archive:
        sizes = [(member.filename, member.file_size) for member in archive.infolist()]
    if not any(name.startswith("word/") for name, _ in sizes):
        raise InputError(
            "this is a workbook, an OpenDocument file or another kind of zip file; "
            "give the policy as Word (.docx), PDF or text"
        )
    unpacked = sum(size for _, size in sizes)
    text = sum(size for name, size in sizes if not name.startswith("word/media/"))
    if unpacked > limits.UNPACKED_BYTES or text > limits.UNPACKED_TEXT_BYTES:
        raise InputError(
            f"the Word file unpacks to more than {limits.UNPACKED_BYTES // 1_000_000} MB, or "
            f"{limits.UNPACKED_TEXT_BYTES // 1_000_000} MB without pictures; read it in parts"
        )
    return docx.Document(io.BytesIO(file))


def parts_of(document: Document, *relationships: str) -> Iterator[Any]:
    for related in document.part.rels.values():
        if related.reltype in relationships and not related.is_external:
            yield parse_xml(related.target_part.blob)
