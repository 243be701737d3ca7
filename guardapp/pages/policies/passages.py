"""A passage of a policy as a page shows it: with words marked, or against its earlier wording."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from extraction.policy import Sentence
from extraction.policy.accounting import Fault, Mark, in_quotes, lines_of
from extraction.policy.accounting.labels import without_numbering
from extraction.policy.passages import Passage
from extraction.policy.versions import word_edits

_SAYS = {
    Fault.REVERSED: "It seems to read {} the wrong way.",
    Fault.MISSING: "No part of it accounts for {}.",
    Fault.ASIDE: "It leaves out {}, which may be only a reason or an example.",
}
_EDITS = {
    "kept": "{}",
    "removed": '<del><span class="unseen">Removed: </span>{}</del>',
    "added": '<ins><span class="unseen">Added: </span>{}</ins>',
}


@dataclass(frozen=True)
class MarkedPassage:
    headings: list[SafeString]
    lead_ins: list[SafeString]
    text: SafeString
    verdict: SafeString | None


def marked_passage(passage: Passage, marks: Sequence[Mark] = ()) -> MarkedPassage:
    lines = [
        _marked(line, [mark for mark in marks if mark.line == number])
        for number, line in enumerate(lines_of(passage))
    ]
    first = len(passage.headings)
    own = first + len(passage.lead_ins)
    is_repeated = passage.verdict in (*passage.headings, passage.text)
    has_verdict = passage.verdict and (not is_repeated or any(m.line > own for m in marks))
    return MarkedPassage(
        lines[:first], lines[first:own], lines[own], lines[-1] if has_verdict else None
    )


def _marked(line: str, marks: Sequence[Mark]) -> SafeString:
    pieces: list[str] = []
    end = 0
    for mark in marks:
        pieces.append(line[end : mark.start])
        end = len(line) if line[mark.end :] == "." else mark.end  # A lone full stop looks adrift.
        words = line[mark.start : end]
        pieces.append(format_html('<mark class="{}">{}</mark>', mark.fault.value, words))
    return format_html_join("", "{}", ([piece] for piece in (*pieces, line[end:])))


def marks_in_words(marks: Sequence[Mark]) -> str:
    by_fault = {fault: [mark for mark in marks if mark.fault is fault] for fault in _SAYS}
    return " ".join(_SAYS[fault].format(in_quotes(own)) for fault, own in by_fault.items() if own)


def _unnumbered(passage: Passage) -> Passage:
    headings = [without_numbering(each, is_heading=True).strip() for each in passage.headings]
    return passage.model_copy(update={"headings": tuple(filter(None, headings))})


def rewording(old: Sentence, new: Sentence) -> SafeString | None:
    """Word by word, with any heading that changed. None if no word did."""
    before, after = old.text, new.text
    if old.passage and new.passage:
        was, now = (lines_of(_unnumbered(each)) for each in (old.passage, new.passage))
        before = " › ".join(line for line in was if line not in now or line == old.passage.text)
        after = " › ".join(line for line in now if line not in was or line == new.passage.text)
    if before == after:
        return None
    pieces = ([format_html(_EDITS[edit], words)] for edit, words in word_edits(before, after))
    return format_html_join(" ", "{}", pieces)
