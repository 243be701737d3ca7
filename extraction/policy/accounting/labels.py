"""The words around a rule that only label or illustrate it, and so need no part of its check."""

import re
from collections.abc import Iterator, Sequence

from extraction.policy.accounting.words import Role, Word, root_of
from extraction.policy.medicine_classes import members_in
from extraction.policy.passages import Passage
from extraction.policy.vocabulary import CONDITIONALS, GROUP_OF_PATIENTS

_DOCUMENTS = (
    "policy rule guideline guidance guide protocol procedure criteria standard specification "
    "manual handbook guardrail"
)
_LAYOUT = (
    "section part chapter appendix table list example action outcome condition decision verdict "
    "note reason requirement scope overview summary introduction purpose definition apply cover"
)
_BROAD_TOPICS = (
    "general other main key common safety safe clinical medical health advice information topic "
    "portal hospital trust nhs what how send sent behaviour behavior communication escalation "
    "online helpline"
)
_DOCUMENT_ROOTS = frozenset(map(root_of, _DOCUMENTS.split()))
_LAYOUT_ROOTS = _DOCUMENT_ROOTS | frozenset(map(root_of, _LAYOUT.split()))
_COLUMNS = "medicine class situation topic comment rationale threshold name"
_COLUMN_ROOTS = _LAYOUT_ROOTS | frozenset(map(root_of, _COLUMNS.split()))
_TOPIC_ROOTS = _LAYOUT_ROOTS | frozenset(map(root_of, _BROAD_TOPICS.split()))
_GROUP_OF_PEOPLE = re.compile(f"{GROUP_OF_PATIENTS}|carer|clinician|staff")
_FIELD_OF_MEDICINE = re.compile(
    r"\w+(?:olog|iatr|therap|coagul|itis|a?emia)|cancer|cardi|renal|diabet|asthma|surg|mental"
)
_NARROWING = CONDITIONALS | {"for", "in", "with", "during", "among", "after", "before"}
# "3.2", "A1)", "Rule 4:" or "HB1.a", but not "B12 deficiency" or "65 or over".
_NUMBERING = re.compile(
    r"\W*(?:(?i:rule|section|part|appendix|table) [A-Z]?[\d.]*[A-Z]?\b"
    r"|[A-Z]+\d+(?:\.\w+)+|[A-Z]*\d+(?:\.\d+)*[.)](?= )|\d+(?:\.\d+)+(?= [A-Z][a-z]))"
)
_EDITION = re.compile(r"\b(?:v|version |edition |revision )[\d.]+|\b(?:19|20)\d\d\b", re.IGNORECASE)
_NAME_OF_A_CLASS = re.compile(r"\(\W?[A-Z]+\d+\b")  # "Harassment (H2 - Threats)"
# Whole sentences in quotation marks, after a label and a colon.
_QUOTED_EXAMPLES = re.compile(
    r"(\w+)\)?: (?:[\"“][^\"“”]+[.?!]['’]?[\"”](?:[;,]? (?:or )?)?)+\.?\Z"
)
_QUOTING = re.compile(
    r"sa[yi]|word|phrase|sentence|text|following|contain|includ|state|with|read|disclaimer|warning"
)
_PADDING = re.compile(
    r"\b(?:(?:uses? |using )?the (?:word|phrase)s?|(?:in combination|together) with"
    r"|(?:(?<=pregnant )|(?<=feeding ))(?:wom[ae]n|mothers?)|(?:fall|drop|rise)s? (?=below|above)"
    r"|(?:(?<=not )|(?<=never ))(?:prescribe|offer))\b",
    re.IGNORECASE,
)


def labels_in_rule(words: Sequence[Word], lines: Sequence[str], own_line: int) -> Iterator[Word]:
    """`own_line` is the passage itself. Those before it lead in to it."""
    examples = _QUOTED_EXAMPLES.search(lines[own_line])
    if examples and _QUOTING.match(examples[1]):
        examples = None  # They are the very words to look for.
    for word in words:
        layout = _COLUMN_ROOTS if " | " in lines[word.line] else _LAYOUT_ROOTS
        is_layout = word.line != own_line and word.root in layout
        is_example = examples and word.line == own_line and word.start >= examples.end(1)
        if is_layout or is_example or _is_within(word, _NUMBERING.match(lines[word.line])):
            yield word


def labels_in_heading(words: Sequence[Word], passage: Passage, line: int) -> Iterator[Word]:
    """The name of a document or a class narrows a rule only by saying whom or when it is for.

    Any other heading may narrow it with any word but the broadest.
    """
    heading = passage.headings[line]
    is_title = line == 0 and any(word.root in _DOCUMENT_ROOTS for word in words)
    numbers = [_NUMBERING.match(heading), *_EDITION.finditer(heading)]
    is_a_name = is_title or (passage.verdict and _NAME_OF_A_CLASS.search(heading))
    is_narrowed = False
    for word in words:
        is_narrowed = is_narrowed or word.text in _NARROWING or word.role is Role.EXCEPTION
        is_specific = word.amount or _GROUP_OF_PEOPLE.match(word.text)
        narrows = is_narrowed or is_specific or (is_title and _is_medical(word.text))
        is_numbering = any(_is_within(word, each) for each in numbers)
        if is_numbering or word.root in _TOPIC_ROOTS or (is_a_name and not narrows):
            yield word


def is_padding(word: Word, line: str) -> bool:
    """Whether it belongs to a set phrase, and says nothing that the words beside it do not."""
    return any(_is_within(word, match) for match in _PADDING.finditer(line))


def _is_medical(word: str) -> bool:
    return bool(_FIELD_OF_MEDICINE.match(word) or members_in(word, ""))


def without_numbering(line: str, is_heading: bool) -> str:
    """What stays the same when a new edition only renumbers it."""
    if numbering := _NUMBERING.match(line):
        line = line[numbering.end() :]
    return _EDITION.sub("", line) if is_heading else line


def _is_within(word: Word, match: re.Match[str] | None) -> bool:
    return match is not None and match.start() <= word.start < match.end()
