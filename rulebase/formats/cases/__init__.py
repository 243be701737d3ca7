"""Files of cases, as people really save them. The commands and the archive's import share this reader."""

from rulebase.formats.cases.case_file import FIELDS, CaseFile, CaseRow, Conventions, Survey, guess_mapping
from rulebase.formats.cases.rows import BadRow

__all__ = ["FIELDS", "BadRow", "CaseFile", "CaseRow", "Conventions", "Survey", "guess_mapping"]
