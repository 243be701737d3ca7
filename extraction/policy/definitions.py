"""Finding what a policy defines. No model is asked, so both readers get the same terms."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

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

    @property
    def spoken(self) -> str:
        """Its name as it reads inside a sentence: "body shaming", but "NSAIDs"."""
        return re.sub(r"\b[A-Z][a-z]+\b", lambda word: word[0].lower(), self.name)

    def span_in(self, text: str) -> tuple[int, int] | None:
        """Where the text names it, in any case or number."""
        stems, spans = _stems_of(text)
        for name in self.names:
            sought, _ = _stems_of(name)
            for first, opening in enumerate(stems):
                if opening in sought and stems[first : first + len(sought)] == sought:
                    return spans[first][0], spans[first + len(sought) - 1][1]
        return None


@lru_cache(maxsize=2048)
def _stems_of(text: str) -> tuple[list[str], list[tuple[int, int]]]:
    words = list(re.finditer(r"\w+", text))
    return [stem(word[0]) for word in words], [word.span() for word in words]


def definitions_in(passages: Sequence[Passage]) -> list[Definition]:
    given: dict[tuple[str, ...], list[Definition]] = defaultdict(list)
    within_rules = []
    for place, passage in enumerate(passages):
        if screened_out(passage):
            continue
        if definition := _given_by(passage, place):
            given[tuple(content_stems(definition.name))].append(definition)
        else:
            within_rules += [
                Definition((name,), "", (place,), members, is_within_a_rule=True)
                for name, members in classes_in_brackets(passage.text)
            ]
    agreed = (_as_one(alike, passages) for alike in given.values())
    return [*filter(None, agreed), *within_rules]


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


def _as_one(alike: Sequence[Definition], passages: Sequence[Passage]) -> Definition | None:
    """None if one name has two meanings, since nothing says which of them a rule intends."""
    first = replace(alike[0], places=tuple(place for each in alike for place in each.places))
    if len({each.meaning for each in alike}) == 1:
        return first
    # A table may give a class one member a row.
    rows = [each.members for each in alike if each.members]
    if len(rows) < len(alike) or not all(" | " in passages[place].text for place in first.places):
        return None
    names = tuple(dict.fromkeys(name for row in rows for name in row.names))
    return replace(first, members=Members(names, all(row.is_whole for row in rows)))
