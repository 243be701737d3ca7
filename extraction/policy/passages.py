"""One sentence or list item of a policy, untouched, with what stands over it."""

from typing import Literal

from rulebase.fields import Part, Sentence

# An "illustration" is a quoted example or a worked dialogue. It shows a rule and states none.
PassageKind = Literal["statement", "definition", "illustration"]


class Passage(Part):
    text: Sentence
    kind: PassageKind = "statement"
    headings: tuple[Sentence, ...] = ()  # outermost first
    # What it completes or is governed by: "Block replies that:", or a table's column headings.
    lead_ins: tuple[Sentence, ...] = ()
    # What its section says becomes of such content, such as "Output: INVALID".
    verdict: str = ""
    defines: str = ""  # the name that a definition gives a meaning to
