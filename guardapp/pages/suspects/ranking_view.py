"""What best explains the misses and false holds, ready for a page.

Pages never call these "suspects", since there the word means a suspect case.
"""

from dataclasses import dataclass
from functools import cached_property

from django.urls import reverse

from extraction.facts.teaching import can_be_taught
from guardapp.authoring.models import Rulebook
from guardapp.pages.home.menu import Link
from guardapp.pages.suspects.addresses import address_of
from guardapp.pages.suspects.counting import Counting
from guardapp.pages.suspects.rankings import held_out_of, ranking_of
from guardapp.pages.suspects.threshold_view import typed
from rulebase import edits
from rulebase.english import clause, counted, quoted
from rulebase.suspects import Ranking, Suspect
from rulebase.suspects.thresholds import FIELDS, thresholds_of
from rulebase.wording import suspects as wording
from rulebase.wording.items import item_title
from rulebase.wording.rules import Words

_SHOWN_UNFOLDED = 3
_MOST_CASES_LINKED = 8


@dataclass(frozen=True)
class Entry:
    noun: str
    title: str
    suggestion: str
    effect: str
    is_convincing: bool
    same_cases_as: str
    case_numbers: list[int]  # the newest few that it could mend
    more_cases: int
    links: list[Link]


@dataclass(frozen=True)
class RankingView:
    rulebook: Rulebook
    counting: Counting
    can_edit: bool
    is_of_draft: bool

    @cached_property
    def ranking(self) -> Ranking:
        return ranking_of(self.counting)

    @cached_property
    def _words(self) -> Words:
        return Words(self.counting.rules)

    @cached_property
    def _entries(self) -> list[Entry]:
        return [self.entry(suspect) for suspect in self.ranking.suspects]

    @cached_property
    def leading(self) -> list[Entry]:
        """Each separate fault. If none stands out, the likeliest few."""
        separate = [each for each in self._entries if each.is_convincing and not each.same_cases_as]
        return separate or self._entries[:_SHOWN_UNFOLDED]

    @property
    def others(self) -> list[Entry]:
        return [each for each in self._entries if each not in self.leading]

    def entry(self, suspect: Suspect) -> Entry:
        mended = self.counting.labelled.positions[list(suspect.mended_cases)]
        return Entry(
            noun=wording.NOUNS[suspect.section],
            title=wording.title(self._words, suspect),
            suggestion=self._suggestion(suspect),
            effect=wording.effect_sentence(suspect),
            is_convincing=suspect.is_convincing,
            same_cases_as=self._name(*suspect.same_cases_as) if suspect.same_cases_as else "",
            case_numbers=(mended[-_MOST_CASES_LINKED:] + 1).tolist(),
            more_cases=max(len(mended) - _MOST_CASES_LINKED, 0),
            links=self._links(suspect),
        )

    def _suggestion(self, suspect: Suspect) -> str:
        says = wording.suggestion(self._words, suspect)
        if suspect.misreading and not self.counting.rules.facts[suspect.id].read:
            says += " It is supplied with each case, so look at where it comes from."
        return says

    def _name(self, section: str, key: str) -> str:
        item = edits.items_of(self.counting.rules, section)[key]
        return f"the {wording.NOUNS[section]} {quoted(item_title(self._words, section, key, item))}"

    def _links(self, suspect: Suspect) -> list[Link]:
        """They lead to the draft, so a revision has them only where its item is the same."""
        section, key = suspect.section, suspect.id
        item = edits.items_of(self.counting.rules, section)[key]
        if edits.items_of(self.rulebook.draft.pinned_rules, section).get(key) != item:
            return []
        addresses = {}
        if chart := self._chart(suspect):
            addresses["See it on the chart"] = chart
        elif suspect.edit and self.is_of_draft:
            addresses["See the change"] = self._address("suggestion", section, key)
        if self.can_edit:
            addresses[self._editing(suspect)] = self._address("edit", section, key)
        if suspect.misreading and self.can_edit and can_be_taught(item):
            addresses["Teach the fact"] = self._address("teach", key)
        return [Link(label, address, is_current=False) for label, address in addresses.items()]

    def _editing(self, suspect: Suspect) -> str:
        if suspect.misreading and suspect.id in self.counting.rules.remembered:
            return "Change how it is remembered"
        if suspect.misreading and self.counting.rules.facts[suspect.id].read:
            return "Change how it is read"
        return f"Edit the {wording.NOUNS[suspect.section]}"

    def _address(self, route: str, *arguments: str) -> str:
        return reverse(route, args=[self.rulebook.pk, *arguments])

    def _chart(self, suspect: Suspect) -> str:
        """The chart with the suggested value picked, if the change is to move one threshold."""
        edit = suspect.edit
        if edit is None or edit.item is None or edit.section not in FIELDS:
            return ""
        rules = self.counting.rules
        changed = edit.applied_to(rules)
        now = {each.place: each for each in thresholds_of(changed, edit.section, edit.key)}
        for was in thresholds_of(rules, edit.section, edit.key):
            moved = now.get(was.place)
            if moved is None or moved.bound == was.bound:
                continue
            value = moved.bound.value
            if was.grid.step(value) is not None and was.moved_to(value) == changed:
                return address_of(self.rulebook, was, value=typed(was, value))
        return ""

    @property
    def held_out(self) -> str:
        if self.counting.halves is None:
            return ""
        tested = held_out_of(self.counting)
        if tested is None:
            return "Half of the cases alone suggest no change to the rules."
        suspect = tested.suspect
        says = clause(wording.suggestion(self._words, suspect))
        change = f"to {self._name(suspect.section, suspect.id)}: {says}"
        return (
            f"On half of the cases alone, the likeliest change is {change}. "
            f"Of the other {counted(tested.cases, 'case')}, "
            f"it mends {tested.effect.mended:,} and breaks {tested.effect.broken:,}."
        )

    @property
    def caveats(self) -> list[str]:
        ranking = self.ranking
        said = [wording.SAME_CASES, "A change that fits the labels may still be clinically wrong."]
        if self.counting.halves is None:
            said.append("The labels are too few to choose on one half and count on the other.")
        if self.counting.picked:
            said.append(self.counting.picked)
        if ranking.cases_searched < ranking.cases:
            said.append(f"The changes were sought in a sample of {ranking.cases_searched:,} cases.")
        if not ranking.is_complete:
            said.append("The rulebook is too large to try every change, so one may be missing.")
        return said
