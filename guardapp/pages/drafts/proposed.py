"""Editing a check that was proposed from a policy, while it is not yet in the draft.

The form is shown the draft as it would be with the check's facts. Only saving adds any of them.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from django.contrib import messages
from django.urls import reverse

from extraction.policy import Sentence
from extraction.policy.accounting import Fault, Mark, in_quotes, marks_of, unaccounted
from guardapp.authoring import policies
from guardapp.authoring.drafts import ConflictError, stamp
from guardapp.authoring.models import PolicyReading, Rulebook
from guardapp.pages.access import Request, whole
from guardapp.pages.drafts.base_form import DraftForm
from guardapp.pages.drafts.builder import Fields
from guardapp.pages.drafts.check_form import CheckForm
from guardapp.pages.policies.passages import MarkedPassage, marked_passage
from rulebase import edits
from rulebase.adopting import Adopted, adopt
from rulebase.outcomes import Outcome
from rulebase.rulebook import Rulebook as Rules


@dataclass(frozen=True)
class Proposed:
    rulebook: Rulebook
    reading: PolicyReading
    key: str

    @classmethod
    def of(cls, rulebook: Rulebook, reading: PolicyReading | None, key: str) -> Self | None:
        if reading and reading.proposal_json and key in reading.proposal.rulebook.check_by_id:
            return cls(rulebook, reading, key)
        return None

    @cached_property
    def _adopted(self) -> Adopted:
        proposed = self.reading.proposal.rulebook
        return adopt(
            self.rulebook.draft.rules, proposed, "checks", self.key, self.reading.fact_names
        )

    @property
    def rules(self) -> Rules:
        return edits.with_item(self._adopted.rulebook, "checks", self._adopted.key, None)

    @property
    def _stamp(self) -> str:
        """The form's rows name the check's facts by the names that they would get in the draft."""
        return stamp(self._adopted.rulebook.check_by_id[self._adopted.key].condition)

    @property
    def fields(self) -> Fields:
        rules, key, _ = self._adopted
        fields = CheckForm.fields_for(rules.check_by_id[key], rules)
        fields["proposed"] = f"{self.reading.pk} {self._stamp} {self.key}"
        return fields

    @property
    def address(self) -> str:
        arguments = [self.rulebook.pk, self.reading.pk]
        return reverse("policy", args=arguments, fragment=f"checks-{self.key}")

    @property
    def _sentence(self) -> Sentence:
        unlisted = Sentence(self.key)
        return next((e for e in self.reading.proposal.sentences if e.check == self.key), unlisted)

    @property
    def passage(self) -> MarkedPassage:
        marks = marks_of(self._sentence, self.reading.proposal.rulebook)
        return marked_passage(self._sentence.source, marks)

    @property
    def _marks(self) -> list[Mark]:
        return self.reading.unsafe_allows.get(self.key, [])

    @property
    def lost_words(self) -> str:
        return in_quotes(self._marks)

    @property
    def may_be_reworded(self) -> bool:
        return all(mark.fault is Fault.ASIDE for mark in self._marks)

    def save(self, request: Request, form: DraftForm) -> str:
        """The form was built from `rules`, under the rulebook's lock. Returns the check's id."""
        if self._stamp not in form.posted.get("proposed", "").split():
            raise ConflictError(
                "This check’s facts have changed since you opened it. "
                "Go back to the policy, and open it again."
            )
        edited, key = form.applied_to(form.rules)
        # Its source is how later versions of the policy find it.
        source = self.reading.proposal.rulebook.check_by_id[self.key].source
        check = edited.check_by_id[key].model_copy(update={"source": source})
        policies.accept_edited(
            actor=request.user,
            reading=self.reading,
            seen=stamp(self.reading.proposal_json),
            key=self.key,
            edited=edits.with_item(edited, "checks", key, check),
            edited_key=key,
        )
        marks = unaccounted(self._sentence.source, check, edited)
        marks = [mark for mark in marks if mark.fault is not Fault.ASIDE]
        if marks and check.outcome is Outcome.ALLOW:
            messages.warning(
                request,
                f"We still find no part of it for {in_quotes(marks)}. Check that it has one.",
            )
        return key


def proposed_in(rulebook: Rulebook, fields: Fields) -> Proposed | None:
    parts = fields.get("proposed", "").split()
    if not parts:
        return None
    return Proposed.of(rulebook, rulebook.policies.filter(pk=whole(parts[0])).first(), parts[-1])


def rules_for(rulebook: Rulebook, fields: Fields) -> Rules:
    """What the form that has these fields is built on."""
    proposed = proposed_in(rulebook, fields)
    return proposed.rules if proposed else rulebook.draft.rules
