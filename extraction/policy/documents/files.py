"""Telling a Word or PDF file from text, by its first bytes."""

from extraction.policy import limits
from extraction.policy.documents.blocks import Contents
from extraction.policy.documents.characters import has_unknown
from extraction.policy.documents.pdf import pdf_contents
from rulebase.errors import InputError

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_PICTURES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\0", b"MM\0*")
_QUOTED_CHARACTERS = 80


def contents_of(file: bytes) -> Contents | None:
    """None if the file may be text."""
    if len(file) > limits.FILE_BYTES:
        raise InputError(
            f"the file is larger than {limits.FILE_BYTES // 1_000_000} MB; "
            "take out its pictures, or read it in parts"
        )
    if file.lstrip().startswith(b"%PDF"):
        contents = pdf_contents(file)
    elif file.startswith(b"PK\3\4"):
        from extraction.policy.documents.word import word_contents  # Its library is slow to load.

        contents = word_contents(file)
    else:
        _refuse_other_documents(file)
        return None

    texts = [text for block in contents.blocks for text in block.texts]
    if sum(map(len, texts)) > limits.POLICY_BYTES:
        raise InputError(
            f"the file holds more than {limits.POLICY_BYTES:,} characters; read it in parts"
        )
    if doubtful := next(filter(has_unknown, texts), None):
        contents.warnings.append(
            "Some signs could not be read, so compare each check with the file. "
            f"The first is in “{doubtful[:_QUOTED_CHARACTERS]}”."
        )
    return contents


def _refuse_other_documents(file: bytes) -> None:
    if file.startswith(_OLD_OFFICE) and "EncryptedPackage".encode("utf-16-le") in file:
        raise InputError("this Word file is protected by a password; save a copy without one")
    if file.startswith(_OLD_OFFICE):
        raise InputError("this is an older Word or Office file, such as .doc; save it as .docx")
    if file.startswith(b"{\\rtf"):
        raise InputError("this is RTF; save it as a Word file (.docx)")
    if file.startswith(_PICTURES):
        raise InputError("this is a picture, which holds no text; use the original document")
