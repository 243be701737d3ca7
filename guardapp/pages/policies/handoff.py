"""A proposal beside its source, ready for a page."""

from collections import Counter
from dataclasses import dataclass, field

from django.utils.safestring import SafeString

from extraction.policy import Sentence
from extraction.policy.accounting import Fault, Mark, marks_of
from extraction.policy.versions import Change
from guardapp.archive.holding import Holdings, can_hold
from guardapp.authoring.drafts import stamp
from guardapp.authoring.models import PolicyReading
from guardapp.authoring.policies import HANDED_OVER
from guardapp.authoring.policy_versions import Lineage, Origin
from guardapp.pages.policies.holds import holds_of, holds_together
from guardapp.pages.policies.offers import Offer, Offers
from guardapp.pages.policies.passages import (
    MarkedPassage,
    marked_passage,
    marks_in_words,
    rewording,
)
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.items import item_in_full
from rulebase.wording.rules import Words


@dataclass(frozen=True)
class EarlierCheck:
    """A check of the draft that came from an earlier version of a sentence."""

    origin: Origin
    says: str
    seen: str


@dataclass
class Row:
    number: int
    sentence: Sentence
    passage: MarkedPassage
    offers: list[Offer] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    change: Change | None = None
    rewording: SafeString | None = None
    earlier_checks: list[EarlierCheck] = field(default_factory=list)

    @property
    def check(self) -> Offer | None:
        return next((offer for offer in self.offers if offer.section == "checks"), None)

    @property
    def anchor(self) -> str:
        return f"checks-{self.check.key}" if self.check else f"sentence-{self.number}"

    @property
    def about_marks(self) -> str:
        return marks_in_words(self.marks)

    @property
    def has_only_asides(self) -> bool:
        return all(mark.fault is Fault.ASIDE for mark in self.marks)

    @property
    def is_outdated(self) -> bool:
        return any(each.origin.is_outdated for each in self.earlier_checks)

    @property
    def is_settled(self) -> bool:
        """It has not changed, and what was decided about it stands."""
        if self.change is None or self.change.kind != "unchanged" or self.is_outdated:
            return False
        if self.offers:
            return all(offer.is_carried or offer.is_rejected for offer in self.offers)
        return bool(self.earlier_checks)

    @property
    def states_no_rule(self) -> bool:
        has_checks = bool(self.offers or self.earlier_checks)
        return self.sentence.states_no_rule and not has_checks


class Handoff:
    def __init__(self, reading: PolicyReading, draft: Rules) -> None:
        self._reading = reading
        self._draft = Words(draft)
        self._lineage = lineage = Lineage(reading, draft)
        self.model = reading.proposal.model
        offers = Offers(reading, draft, lineage)
        self.offers = {section: offers.in_section(section) for section in HANDED_OVER}

        self.sentences = [self._row(*each) for each in enumerate(lineage.sentences)]
        self.settled = [row for row in self.sentences if row.is_settled]
        self.not_rules = [row for row in self.sentences if row.states_no_rule]
        self.rows = [row for row in self.sentences if not (row.is_settled or row.states_no_rule)]
        self.untranslated = [row for row in self.rows if not (row.offers or row.earlier_checks)]
        self.removed = [self._removed(each) for each in lineage.changes if each.kind == "removed"]
        self.changes = Counter(change.kind for change in lineage.changes)

        in_rows = {offer.name: offer for row in self.sentences for offer in row.offers}
        undecided = [offer for offer in in_rows.values() if offer.is_open]
        for section in ("safe", "exclusions", "examples"):
            undecided += [offer for offer in self.offers[section].values() if offer.is_open]
        self.to_edit = [offer for offer in undecided if offer.needs_editing]
        self.to_replace = [o for o in undecided if o.has_earlier_check and not o.needs_editing]
        self.open = [o for o in undecided if not (o.needs_editing or o.has_earlier_check)]
        self._count_holds()

    def _row(self, place: int, sentence: Sentence) -> Row:
        marks = marks_of(sentence, self._reading.proposal.rulebook)
        row = Row(place + 1, sentence, marked_passage(sentence.source, marks))
        row.marks = self._reading.unsafe_allows.get(sentence.check or "", marks)
        keys = {"terms": sentence.terms, "lists": sentence.lists}
        if sentence.check:  # A class that a rule spells out comes with its check.
            keys = {"checks": (sentence.check,)}
        for section, own in keys.items():
            row.offers += [self.offers[section][key] for key in own if key in self.offers[section]]
        if earlier := self._lineage.earlier:
            row.change = change = self._lineage.changes[place]
            if change.kind == "changed" and change.old is not None:
                row.rewording = rewording(earlier.sentences[change.old], sentence)
            shown = row.check.in_draft if row.check else None
            row.earlier_checks = [e for e in self._earlier_checks(change) if e.origin.key != shown]
            if row.check:
                row.check.has_earlier_check = row.is_outdated
        return row

    def _removed(self, change: Change) -> Row:
        assert self._lineage.earlier is not None
        assert change.old is not None
        sentence = self._lineage.earlier.sentences[change.old]
        row = Row(change.old + 1, sentence, marked_passage(sentence.source), change=change)
        row.earlier_checks = self._earlier_checks(change)
        return row

    def _earlier_checks(self, change: Change) -> list[EarlierCheck]:
        found = []
        for origin in self._lineage.inherited(change):
            check = self._draft.rulebook.check_by_id[origin.key]
            found.append(
                EarlierCheck(origin, item_in_full(self._draft, "checks", check), stamp(check))
            )
        return found

    def _count_holds(self) -> None:
        offers = [o for o in self.offers["checks"].values() if not o.in_draft and can_hold(o.item)]
        holdings = Holdings(self._reading, [offer.item for offer in offers])
        self.has_archive = bool(holdings.archive_size)
        self.uncounted: list[Offer] = []
        for offer in offers:
            offer.holds = holds_of(holdings, offer.item)
            if offer.is_open and not offer.holds.is_counted:
                self.uncounted.append(offer)
        accepted_together = [offer for offer in self.open if offer.holds]
        self.holding_most = [o for o in accepted_together if o.holds and o.holds.warning]
        self.together = holds_together(holdings, [offer.item for offer in accepted_together])
