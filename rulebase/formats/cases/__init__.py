"""Files of cases, as people really save them.

The commands and the archive's import share this reader.
"""

from rulebase.formats.cases.case_file import CaseFile, CaseRow, Conventions, Survey
from rulebase.formats.cases.chat_turns import EachTurn
from rulebase.formats.cases.columns import (
    FIELDS,
    MissingText,
    choose_mapping,
    guess_mapping,
    missing_text,
    supplying_headings,
)
from rulebase.formats.cases.rows import BadRow

__all__ = [
    "FIELDS",
    "BadRow",
    "CaseFile",
    "CaseRow",
    "Conventions",
    "EachTurn",
    "MissingText",
    "Survey",
    "choose_mapping",
    "guess_mapping",
    "missing_text",
    "supplying_headings",
]
