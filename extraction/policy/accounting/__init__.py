"""Finding the words of a passage that its check does not account for.

It looks only at the untouched passage and at the finished check, so it trusts no reader.
"""

from extraction.policy.accounting.marks import Fault, Mark, lines_of, unaccounted, undefined
from extraction.policy.accounting.proposals import in_quotes, marks_of, unsafe_allows

__all__ = [
    "Fault",
    "Mark",
    "in_quotes",
    "lines_of",
    "marks_of",
    "unaccounted",
    "undefined",
    "unsafe_allows",
]
