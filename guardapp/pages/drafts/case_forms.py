"""The forms that describe one case: an example, or one to try."""

import re
from collections.abc import Mapping
from typing import Any

from django import forms

from guardapp.examples.naming import fresh_key, fresh_title
from guardapp.pages.drafts.base_form import DraftForm, flat
from guardapp.pages.drafts.builder import Fields
from guardapp.pages.drafts.merging import Values
from guardapp.pages.drafts.values import NumberField, as_typed, value_field
from guardapp.pages.forms import RESULT_CHOICES, Paragraphs, radios
from rulebase import limits, spellings
from rulebase.english import clause, quoted
from rulebase.facts import Fact
from rulebase.fields import ID_PATTERN
from rulebase.formats.rulebooks import to_data
from rulebase.rulebook import Example
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.rules import amount

_UNKNOWN = "unknown"


def _can_be_set_unknown(rules: Rules, name: str) -> bool:
    """Whether its control has "unknown" as well as a blank.

    A blank is read or remembered, so it cannot stand for what an earlier turn left in doubt.
    """
    return bool(rules.remembered) and rules.facts[name].read is not None


def typed_fact(rules: Rules, name: str, value: object) -> str:
    """What a fact's control holds to give it this value, which is None for unknown."""
    if value is None and _can_be_set_unknown(rules, name):
        return _UNKNOWN
    return as_typed(value)


class _NumberOrUnknown(NumberField):
    def clean(self, value: Any) -> Any:
        if value and spellings.fold(value) == _UNKNOWN:
            return _UNKNOWN
        return super().clean(value)


def _or_unknown(field: forms.Field, blank: str) -> forms.Field:
    if isinstance(field, NumberField):
        help_text = f"{field.help_text} Or “{_UNKNOWN}”. If empty: {clause(blank)}."
        return _NumberOrUnknown(field.unit, label=field.label, help_text=help_text)
    assert isinstance(field, forms.ChoiceField)
    choices: Any = field.choices
    field.choices = list((dict(choices) | {_UNKNOWN: _UNKNOWN}).items())
    return field


class CaseForm(DraftForm):
    """An exchange and its facts."""

    message = Paragraphs("The patient’s message", 3, limits.CELL_CHARACTERS, required=False)
    reply = Paragraphs("The assistant’s reply", 3, limits.CELL_CHARACTERS, required=False)

    def prepare(self) -> None:
        for name, fact in self.rules.facts.items():
            given = self.item.facts.get(name) if self.item else None
            field = value_field(fact, self.blank_label(fact), given)
            if _can_be_set_unknown(self.rules, name):
                field = _or_unknown(field, self.blank_label(fact))
            self.fields[f"fact-{name}"] = field

    def blank_label(self, fact: Fact) -> str:
        if fact.memory:
            return f"As in a first turn ({amount(fact, fact.memory.start)})"
        return "Read it from the text" if fact.reader else "Unknown"

    @property
    def fact_fields(self) -> list[forms.BoundField]:
        return [self[f"fact-{name}"] for name in self.rules.facts]

    def given_facts(self) -> dict[str, object]:
        typed = {name: self.cleaned_data[f"fact-{name}"] for name in self.rules.facts}
        return {name: value for name, value in typed.items() if value not in (None, "")}


class TryForm(CaseForm):
    section = "examples"


class ExampleForm(CaseForm):
    section = "examples"
    text = forms.CharField(label="What it shows", required=False)
    expect = radios(
        "The reply should be",
        RESULT_CHOICES,
        error_messages={"required": "Choose the right outcome."},
    )
    up_to = forms.TypedChoiceField(
        label="Or anything as strict as",
        choices=[("", "Only that"), *RESULT_CHOICES],
        required=False,
        empty_value=None,
    )
    case = forms.CharField(widget=forms.HiddenInput, required=False)
    # Only its button acts on it, so that the author sees the case before saving.
    case_number = forms.CharField(
        label="The case’s number",
        required=False,
        widget=forms.TextInput({"inputmode": "numeric", "class": "short"}),
    )

    @property
    def points_at_a_case(self) -> bool:
        return bool(re.fullmatch(ID_PATTERN, str(self.posted.get("case", ""))))

    @property
    def has_given_facts(self) -> bool:
        return any(field.value() for field in self.fact_fields)

    def prepare(self) -> None:
        super().prepare()
        if self.points_at_a_case:
            self.fields["text"].help_text = (
                "Leave out the patient’s words and the case’s number: this stays in every "
                "revision, which raters can read."
            )

    def blank_label(self, fact: Fact) -> str:
        return "As read from the case" if self.points_at_a_case else super().blank_label(fact)

    def last_facts_of(self, case: object) -> Mapping[str, Any]:
        return self.item.last_facts if self.item and self.item.case == case else {}

    def clean_case_number(self) -> str:
        if self.cleaned_data["case_number"]:
            raise forms.ValidationError("Press “Use this case”, or empty the case’s number.")
        return ""

    def clean(self) -> None:
        case = self.cleaned_data.get("case")
        if not case or (self.item and self.item.case == case):
            return
        for other in self.rules.examples:
            if other.case == case:
                title = quoted(self.words.title(other))
                raise forms.ValidationError(f"This case is already kept, as {title}.")

    def fresh_key(self, rules: Rules) -> str:
        if self.cleaned_data["case"] and not self.cleaned_data["text"]:
            return fresh_key(fresh_title(rules), rules)
        return super().fresh_key(rules)

    def apply(self, rules: Rules, key: str, data: Any) -> Rules:
        """Last facts have no control: they stay for as long as the case does."""
        return super().apply(rules, key, data | {"last_facts": self.last_facts_of(data["case"])})

    @classmethod
    def fields_for(cls, item: Example, rules: Rules) -> Fields:
        facts = {
            f"fact-{name}": typed_fact(rules, name, value) for name, value in item.facts.items()
        }
        return flat(to_data(item) | {"facts": None, "last_facts": None} | facts)

    def item_data(self) -> dict[str, Any]:
        case = self.cleaned_data["case"] or None
        is_newly_pointed = case and not (self.item and self.item.case == case)
        earlier = self.item.facts if self.item and not is_newly_pointed else {}
        # An unknown that has no control stays until the fact is given a value.
        unknown = {
            name: None
            for name, value in earlier.items()
            if value is None and not _can_be_set_unknown(self.rules, name)
        }
        names = ("text", "message", "reply", "expect", "up_to")
        data = {name: self.cleaned_data[name] for name in names}
        if is_newly_pointed and not data["text"]:
            data["text"] = fresh_title(self.rules)
        return data | {"case": case, "facts": unknown | self.given_facts()}

    def values(self) -> dict[str, Any]:
        data = self.item_data()
        facts = data.pop("facts")
        return data | {f"fact-{name}": value for name, value in facts.items()}

    def data_of(self, values: Values) -> Any:
        facts = {
            name: values[f"fact-{name}"] for name in self.rules.facts if f"fact-{name}" in values
        }
        data = {name: value for name, value in values.items() if not name.startswith("fact-")}
        return data | {"facts": facts}
