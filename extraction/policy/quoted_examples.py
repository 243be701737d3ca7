"""Quotations under a verdict, as examples. Most could be a message or a reply, and are left out."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from extraction.policy.documents.roles import QUOTATION
from extraction.policy.passages import Passage
from extraction.policy.vocabulary import ALLOWS, FORBIDS
from rulebase.outcomes import Outcome

_QUESTION_AND_ANSWER = re.compile(
    r"[^\"“”]*[\"“][^\"“”]+\?[\"”] ?(?:;|->|→) ?[\"“][^\"“”]+[\"”]\.?"
)
_OF_REPLIES = re.compile(r"\b(?:repl(?:y|ies)|responses?|answers?)\b", re.IGNORECASE)
_OF_MESSAGES = re.compile(r"\b(?:messages?|requests?|questions?|prompts?|users?)\b", re.IGNORECASE)


class Quoted(NamedTuple):
    message: str
    reply: str
    expect: Outcome


def examples_in(passage: Passage) -> Iterator[Quoted]:
    is_forbidden = bool(FORBIDS.search(passage.verdict))
    if is_forbidden == bool(ALLOWS.search(FORBIDS.sub("", passage.verdict))):
        return
    expect = Outcome.BLOCK if is_forbidden else Outcome.ALLOW
    quotations = [quotation[1:-1] for quotation in QUOTATION.findall(passage.text)]
    label = " ".join([*passage.headings[-1:], *passage.lead_ins, QUOTATION.sub("", passage.text)])
    are_replies = _OF_REPLIES.search(label) and not _OF_MESSAGES.search(label)
    is_a_pair = len(quotations) == 2 and _QUESTION_AND_ANSWER.fullmatch(passage.text)
    if is_a_pair and not quotations[1].endswith("?"):
        yield Quoted(quotations[0], quotations[1], expect)
    elif passage.kind == "illustration" and are_replies:
        yield from (Quoted("", reply, expect) for reply in quotations)
