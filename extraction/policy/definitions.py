"""Finding what a policy defines. No model is asked, so both readers get the same terms."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from extraction.policy.documents.roles import defined_name
from extraction.policy.medicine_classes import Members, classes_in_brackets, members_in
from extraction.policy.passages import Passage
from extraction.policy.screening import screened_out
from extraction.policy.vocabulary import STATES_A_RULE, content_stems
from rulebase.language.word_forms import stem

_LINK = re.compile(
    r"[\"”’']?,? ?(?:[:|=–—-]|means?\b|refers? to\b|comprises?\b|(?:is|are)\b(?: defined as)?)?"
    r"(?: ?(?:any |one )*(?:of )?the following)?:?"
)
_SHORT_FORM = re.compile(r"([^()]+?)(?: \(\W?([^()]+?)\W?\))?")
_COLUMN_OF_CLASSES = re.compile(r"\b(?:class|group|category|member)(?:e?s)?\b", re.IGNORECASE)


@dataclass(frozen=True)
class Definition:
    names: tuple[str, ...]  # its name, and any short form
    meaning: str
    places: tuple[int, ...]  # of the passages that give it
    members: Members | None = None
    is_within_a_rule: bool = False

    @property
    def name(self) -> str:
        return self.names[0]

    def span_in(self, text: str) -> tuple[int, int] | None:
        """Where the text names it, in any case or number."""
        words = list(re.finditer(r"\w+", text))
        stems = [stem(word[0]) for word in words]
        for name in self.names:
            sought = [stem(word) for word in re.findall(r"\w+", name)]
            for first in range(len(stems)):
                if stems[first : first + len(sought)] == sought:
                    return words[first].start(), words[first + len(sought) - 1].end()
        return None


def definitions_in(passages: Sequence[Passage]) -> list[Definition]:
    """A name keeps its first definition. A later one is left to be listed as untranslated."""
    found: dict[tuple[str, ...], Definition] = {}
    within_rules = []
    for place, passage in enumerate(passages):
        if screened_out(passage):
            continue
        if definition := _given_by(passage, place):
            key = tuple(content_stems(definition.name))
            found[key] = _continued(found[key], definition) if key in found else definition
        else:
            within_rules += [
                Definition((name,), "", (place,), members, is_within_a_rule=True)
                for name, members in classes_in_brackets(passage.text)
            ]
    return [*found.values(), *within_rules]


def _given_by(passage: Passage, place: int) -> Definition | None:
    is_row = " | " in passage.text and any(map(_COLUMN_OF_CLASSES.search, passage.lead_ins))
    label = passage.defines or defined_name(passage.text, is_among_definitions=is_row)
    named = _SHORT_FORM.fullmatch(label)
    if not named or not content_stems(label):
        return None
    _, _, rest = passage.text.partition(label)
    meaning = _LINK.sub("", rest, count=1).strip(" .")
    if not meaning or any(map(STATES_A_RULE.search, (meaning, *passage.lead_ins))):
        return None
    members = members_in(meaning, named[1])
    if is_row and not (passage.defines or members):
        return None
    return Definition(tuple(filter(None, named.groups())), meaning, (place,), members)


def _continued(first: Definition, later: Definition) -> Definition:
    """A class may be given a member at a time, in the rows of a table."""
    if not (first.members and later.members):
        return first
    names = tuple(dict.fromkeys(first.members.names + later.members.names))
    members = Members(names, first.members.is_whole and later.members.is_whole)
    return replace(first, places=first.places + later.places, members=members)
