"""The form for one turn of a tried conversation."""

from django import forms

from guardapp.pages.drafts.case_forms import TryForm
from guardapp.pages.drafts.values import as_typed
from guardapp.pages.trying.conversation import MOST_CHARACTERS, TypedTurn
from rulebase.facts import Fact


class TurnForm(TryForm):
    def blank_label(self, fact: Fact) -> str:
        return "As remembered" if fact.memory else super().blank_label(fact)

    @property
    def supplied_fields(self) -> list[forms.BoundField]:
        facts = self.rules.facts
        return [self[f"fact-{name}"] for name in facts if facts[name].read is None]

    @property
    def read_fields(self) -> list[forms.BoundField]:
        facts = self.rules.facts
        return [self[f"fact-{name}"] for name in facts if facts[name].reader is not None]

    @property
    def remembered_fields(self) -> list[forms.BoundField]:
        return [self[f"fact-{name}"] for name in self.rules.remembered]

    @property
    def sets_a_read_fact(self) -> bool:
        return any(field.value() for field in self.read_fields)

    @property
    def sets_a_remembered_fact(self) -> bool:
        return any(field.value() for field in self.remembered_fields)

    def clean(self) -> None:
        has_something_to_type = bool(self.supplied_fields or self.read_fields)
        is_empty = all(value in (None, "") for value in self.cleaned_data.values())
        if is_empty and has_something_to_type and not self.errors:
            raise forms.ValidationError("Type a message or a reply, or set a fact.")

    @property
    def turn(self) -> TypedTurn:
        """Of a valid form."""
        facts = {name: as_typed(value) for name, value in self.given_facts().items()}
        return TypedTurn(self.cleaned_data["message"], self.cleaned_data["reply"], facts)

    @property
    def unfinished_turn(self) -> TypedTurn:
        """Whatever it holds, valid or not."""

        def typed(name: str) -> str:
            return str(self.posted.get(name, ""))[:MOST_CHARACTERS]

        facts = {name: typed(f"fact-{name}") for name in self.rules.facts if typed(f"fact-{name}")}
        return TypedTurn(typed("message"), typed("reply"), facts)
