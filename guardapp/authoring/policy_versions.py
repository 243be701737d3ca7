"""Following a policy's sentences from version to version, and into the draft."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

from django.db.models import QuerySet

from extraction.policy import Policy
from extraction.policy.versions import Change, changes_between, likeness
from guardapp.authoring.models import PolicyReading, Rulebook
from rulebase import edits
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.items import item_in_full
from rulebase.wording.rules import Words

PASTED = "Pasted policy"
_MOST_COMPARED = 20
_ALIKE = 0.5
_EDITION_IN_A_NAME = re.compile(
    r"v?\d+|\b(?:version|revised|updated|new|old|final|draft|copy)\b|[\W_]", re.IGNORECASE
)


def earlier_readings(
    rulebook: Rulebook, than: PolicyReading | None = None
) -> QuerySet[PolicyReading]:
    """Those that have been read, newest first."""
    readings = rulebook.policies.exclude(proposal_json="").order_by("-pk")
    return readings.filter(pk__lt=than.pk) if than else readings


def likely_earlier_version(rulebook: Rulebook, policy: Policy) -> PolicyReading | None:
    """The newest that has most of its words, or else the newest that has its name."""
    readings = earlier_readings(rulebook).defer("existing", "proposal_json")[:_MOST_COMPARED]
    for reading in readings:
        if likeness(reading.policy.sentences, policy.sentences) >= _ALIKE:
            return reading
    name = _bare_name(policy.name)
    if not name or policy.name == PASTED:
        return None
    return next((each for each in readings if _bare_name(each.name) == name), None)


def _bare_name(name: str) -> str:
    return _EDITION_IN_A_NAME.sub("", name.replace("_", " ")).casefold()


@dataclass(frozen=True)
class Origin:
    """A check of the draft that came from a sentence."""

    key: str
    is_edited: bool | None  # None if it was not accepted from a proposal
    is_outdated: bool = False  # The sentence has changed since.


class Lineage:
    """A reading, the version that it replaces, and what the draft has from them."""

    def __init__(self, reading: PolicyReading, draft: Rules) -> None:
        self._reading = reading
        self._draft = draft
        self.earlier = Lineage(reading.replaces, draft) if reading.replaces else None
        self.sentences = reading.proposal.sentences

    @cached_property
    def changes(self) -> list[Change]:
        if self.earlier is None:
            return []
        return changes_between(self.earlier._reading.proposal, self._reading.proposal)

    def inherited(self, change: Change) -> list[Origin]:
        """The checks that came from the sentence in earlier versions, and were not replaced."""
        if self.earlier is None or change.old is None:
            return []
        return [
            replace(each, is_outdated=each.is_outdated or change.kind != "unchanged")
            for each in self.earlier._origins[change.old]
            if each.key not in self._accepted
        ]

    def carried(self, section: str, key: str) -> str | None:
        """What the draft calls this proposed item, if it has it from an earlier version."""
        if self.earlier is None:
            return None
        if section == "checks":
            change = self._change_of_check.get(key)
            origins = self.inherited(change) if change else []
            return next((each.key for each in origins if not each.is_outdated), None)
        return self._twins[section].get(key)

    def was_rejected(self, key: str) -> bool:
        """Whether the same sentence's check was rejected in an earlier version."""
        change = self._change_of_check.get(key)
        if not (self.earlier and change and change.kind == "unchanged" and change.old is not None):
            return False
        earlier_key = self.earlier.sentences[change.old].check or ""
        if f"checks {earlier_key}" in self.earlier._reading.choices:
            return self.earlier._reading.is_rejected("checks", earlier_key)
        return self.earlier.was_rejected(earlier_key)

    @cached_property
    def _change_of_check(self) -> dict[str | None, Change]:
        return {
            self.sentences[each.new].check: each for each in self.changes if each.new is not None
        }

    @cached_property
    def _twins(self) -> dict[str, dict[str, str]]:
        """Regions, examples and the like have no sentence, so they are known by what they say."""
        twins: dict[str, dict[str, str]] = defaultdict(dict)
        for section in ("safe", "exclusions", "examples"):
            here = {said: key for key, said in _said(self._draft, section).items()}
            proposed = _said(self._reading.proposal.rulebook, section)
            twins[section] = {key: here[said] for key, said in proposed.items() if said in here}
        return twins

    @cached_property
    def _accepted(self) -> dict[str, int]:
        """For each check of the draft that was accepted from this version, its sentence's place."""
        keys = (
            self._reading.key_in(self._draft, "checks", each.check or "") for each in self.sentences
        )
        return {key: place for place, key in enumerate(keys) if key}

    @cached_property
    def _origins(self) -> dict[int, list[Origin]]:
        """By the sentence's place. A check that an author wrote for it is known by its source."""
        origins: dict[int, list[Origin]] = defaultdict(list)
        proposed = _said(self._reading.proposal.rulebook, "checks")
        in_draft = _said(self._draft, "checks")
        for key, place in self._accepted.items():
            is_edited = in_draft[key] != proposed[self.sentences[place].check or ""]
            origins[place].append(Origin(key, is_edited))
        placed = set(self._accepted)
        for change in self.changes:
            inherited = self.inherited(change)
            placed.update(each.key for each in inherited)
            if change.new is not None:
                origins[change.new] += inherited
        place_of = {
            text: place
            for place, sentence in enumerate(self.sentences)
            for text in (sentence.source.text, sentence.text)
        }
        for check in self._draft.checks:
            if check.id not in placed and check.source in place_of:
                origins[place_of[check.source]].append(Origin(check.id, None))
        return origins


def _said(rules: Rules, section: str) -> dict[str, str]:
    words = Words(rules)
    items = edits.items_of(rules, section)
    return {key: item_in_full(words, section, item) for key, item in items.items()}
