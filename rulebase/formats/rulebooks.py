"""Reading, writing and hashing rulebooks."""

import io
from collections.abc import Callable, Mapping
from datetime import date
from typing import Any, BinaryIO

from pydantic import BaseModel

from rulebase import limits
from rulebase.conditions import Condition, Sum, unparse
from rulebase.conditions.arithmetic import Formula, unparse_formula
from rulebase.conditions.printer import unparse_sum
from rulebase.errors import InputError, Problem, RulebookError
from rulebase.formats.documents import (
    Document,
    read_document,
    refuse_oversized,
    with_plain_layout,
    write_json,
    write_yaml,
)
from rulebase.formats.hashing import digest
from rulebase.formats.text import encoding_of
from rulebase.formats.unmask import Manifest, is_manifest
from rulebase.formats.validation import validated
from rulebase.outcomes import Outcome
from rulebase.patterns import PatternRead
from rulebase.risk import Scale
from rulebase.rulebook import Rulebook
from rulebase.words_read import WordsRead


def load_file(file: BinaryIO) -> Rulebook:
    content = file.read(limits.RULEBOOK_BYTES + 1)
    if len(content) > limits.RULEBOOK_BYTES:
        raise InputError(f"the file is larger than {limits.RULEBOOK_BYTES // limits.MEGABYTE} MB")
    try:
        text = content.decode(encoding_of(io.BytesIO(content)))
    except UnicodeError:
        raise InputError("the file's text is damaged; save it again as UTF-8") from None
    return _as_written_or_pasted(text, _rulebook_of_bounded_size)


def loads(text: str) -> Rulebook:
    """Read YAML or JSON: a rulebook, or an Unmask regex manifest."""
    return _as_written_or_pasted(text, _rulebook_in)


def _as_written_or_pasted(text: str, rulebook_in: Callable[[Document], Rulebook]) -> Rulebook:
    """A file that loads as written is not touched, so its texts and hash stay as they are."""
    try:
        return rulebook_in(read_document(text))
    except RulebookError:
        plain = with_plain_layout(text)
        if plain == text:
            raise
    return rulebook_in(read_document(plain))


def _rulebook_of_bounded_size(document: Document) -> Rulebook:
    refuse_oversized(document)
    return _rulebook_in(document)


def _rulebook_in(document: Document) -> Rulebook:
    if not isinstance(document.data, dict) or not document.data:
        raise RulebookError(
            [
                Problem(
                    (), "this is not a rulebook: it should hold keys such as `facts` and `checks`"
                )
            ]
        )
    if is_manifest(document.data):
        return from_data(validated(Manifest, document).as_rulebook_data())
    return validated(Rulebook, document)


def from_data(data: Mapping[str, Any]) -> Rulebook:
    return validated(Rulebook, Document(dict(data)))


def to_data(part: object) -> Any:
    """A rulebook, or any part of one, as plain data.

    Defaults are left out, so that a key added later changes no earlier hash.
    """
    if isinstance(part, BaseModel):
        data = {}
        for key, field in type(part).model_fields.items():
            value = getattr(part, key)
            if value != field.default or (type(part), key) in _ALWAYS_WRITTEN:
                data[field.alias or key] = to_data(value)
        return {key: value for key, value in data.items() if value is not None}
    if isinstance(part, Condition):
        return unparse(part)
    if isinstance(part, Sum):
        return unparse_sum(part) if part.lone_number is None else part.lone_number
    if isinstance(part, Formula):
        return unparse_formula(part)
    if isinstance(part, Mapping):
        return {key: to_data(value) for key, value in part.items()}
    if isinstance(part, tuple):
        return [to_data(item) for item in part]
    if isinstance(part, date):
        return part.isoformat()
    return part.value if isinstance(part, Outcome | Scale) else part


_ALWAYS_WRITTEN = {
    (Rulebook, "format"),
    (Rulebook, "name"),
    (PatternRead, "source"),
    (WordsRead, "words"),
    (WordsRead, "source"),
}


def to_yaml(rulebook: Rulebook) -> str:
    return write_yaml(to_data(rulebook))


def to_json(rulebook: Rulebook, indent: int | None = 2) -> str:
    return write_json(to_data(rulebook), indent)


def content_hash(rulebook: Rulebook) -> str:
    return digest("rulebook/1", to_data(rulebook))
