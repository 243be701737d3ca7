"""Opening a Word file within limits."""

import io
import zipfile
import zlib

import docx
from docx.document import Document
from docx.opc.exceptions import OpcError

from extraction.policy import limits
from rulebase.errors import InputError

DAMAGED = "the Word file is damaged; open it in Word and save it again"
_OTHER_KINDS = {
    "xl/workbook.xml": "an Excel workbook",
    "ppt/presentation.xml": "a PowerPoint file",
    "content.xml": "an OpenDocument file",
}
# lxml's errors are SyntaxErrors, and zipfile raises RuntimeError for a password.
_FAULTS = (
    zipfile.BadZipFile,
    zlib.error,
    OpcError,
    SyntaxError,
    RuntimeError,
    EOFError,
    OSError,
    LookupError,
    AttributeError,
)


def opened(file: bytes) -> Document:
    try:
        with zipfile.ZipFile(io.BytesIO(file)) as archive:
            _refuse_unless_word(archive.namelist())
            _refuse_oversized(archive.infolist())
        return docx.Document(io.BytesIO(file))
    except _FAULTS:
        raise InputError(DAMAGED) from None
    except ValueError:
        raise InputError("this is not a plain Word document; save it again as .docx") from None


def _refuse_unless_word(names: list[str]) -> None:
    if not any(name.startswith("word/") for name in names):
        kinds = (kind for name, kind in _OTHER_KINDS.items() if name in names)
        kind = next(kinds, "a zip file")
        raise InputError(f"this is {kind}; give the policy as Word (.docx), PDF or text")


def _refuse_oversized(members: list[zipfile.ZipInfo]) -> None:
    pictures = sum(each.file_size for each in members if each.filename.startswith("word/media/"))
    unpacked = sum(each.file_size for each in members)
    if unpacked > limits.UNPACKED_BYTES or unpacked - pictures > limits.UNPACKED_TEXT_BYTES:
        raise InputError(
            f"the Word file unpacks to more than {limits.UNPACKED_BYTES // 1_000_000} MB, or "
            f"{limits.UNPACKED_TEXT_BYTES // 1_000_000} MB without pictures; read it in parts"
        )
