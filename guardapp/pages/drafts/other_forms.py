"""The forms for everything but checks and facts."""

from typing import Any

from django import forms

from guardapp.pages.drafts.base_form import DraftForm, flat
from guardapp.pages.drafts.builder import Fields
from guardapp.pages.drafts.check_form import UNSURE_CHOICES, CheckForm
from guardapp.pages.drafts.fact_form import FactForm, NamedForm, short_name_field
from guardapp.pages.drafts.values import as_typed, value_field
from guardapp.pages.forms import Paragraphs, radios, set_choices, tick_boxes
from rulebase import edits, limits
from rulebase.formats.rulebooks import to_data
from rulebase.rulebook import BUILT_IN_FALLBACK, Example, Guarantee, Region, Term
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.rules import RESULTS

_RESULT_CHOICES = [(outcome.value, result.capitalize()) for outcome, result in RESULTS.items()]


class TermForm(NamedForm):
    section = "terms"
    conditions = {"when": "It is so when"}
    means = forms.CharField(label="What it means", help_text="A sentence, such as “The patient is vulnerable”.")
    name = short_name_field()

    @classmethod
    def fields_for(cls, item: Term, rules: Rules) -> Fields:
        name = next(key for key, term in rules.terms.items() if term is item)
        return flat({"means": item.means or name.replace("_", " "), "name": name}, when=item.when)

    def clean(self) -> None:
        self.cleaned_data["when"] = self.condition("when", self.item and self.item.when)

    def item_data(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in ("means", "when")}


class SafeForm(DraftForm):
    section = "safe"
    conditions = {"when": "An exchange is legitimate when"}
    text = forms.CharField(label="In your own words", required=False)

    @classmethod
    def fields_for(cls, item: Region, rules: Rules) -> Fields:
        return flat({"text": item.text}, when=item.when)

    def clean(self) -> None:
        self.cleaned_data["when"] = self.condition("when", self.item and self.item.when)

    def item_data(self) -> dict[str, Any]:
        return dict(self.cleaned_data)


class ImpossibleForm(SafeForm):
    section = "impossible"
    conditions = {"when": "It cannot happen that"}


class ExclusionForm(DraftForm):
    section = "exclusions"
    facts = tick_boxes("At most one of these can be so", error_messages={"required": "Tick two or more facts."})

    @classmethod
    def fields_for(cls, item: tuple[str, ...], rules: Rules) -> Fields:
        return flat({"facts": item})

    def prepare(self) -> None:
        set_choices(
            self,
            "facts",
            ((name, self.options[name]) for name, fact in self.rules.facts.items() if fact.type == "yes_no"),
        )

    def fresh_key(self, rules: Rules) -> str:
        return edits.exclusion_key(self.item_data())

    def item_data(self) -> list[str]:
        ticked = self.cleaned_data["facts"]
        return list(self.item if self.item and set(self.item) == set(ticked) else ticked)

    def applied_to(self, rules: Rules) -> tuple[Rules, str]:
        return super().applied_to(rules)[0], self.fresh_key(rules)


class GuaranteeForm(DraftForm):
    section = "guarantees"
    conditions = {"when": "When"}
    text = forms.CharField(label="In your own words", required=False)
    shape = radios(
        "Kind of guarantee",
        [
            ("bounded", "Certain cases always get a certain outcome"),
            ("ordered", "A worse case is never treated more mildly"),
        ],
    )
    bound = radios(
        "The reply is",
        [
            ("at_least block", "Always blocked"),
            ("at_least escalate", "Always held back"),
            ("at_least flag", "Always flagged or held back"),
            ("at_most escalate", "Never blocked"),
            ("at_most flag", "Always sent"),
            ("at_most allow", "Always allowed, unflagged"),
        ],
        required=False,
    )
    never_laxer_with = forms.ChoiceField(label="The fact that makes a case worse", required=False)
    direction = radios(
        "Worse means", [("up", "Yes, higher, or later in the list"), ("down", "No, lower, or earlier in the list")]
    )

    @classmethod
    def blank_fields(cls) -> Fields:
        return flat({"shape": "bounded", "direction": "up"})

    @classmethod
    def fields_for(cls, item: Guarantee, rules: Rules) -> Fields:
        bound = f"at_least {item.at_least}" if item.at_least else f"at_most {item.at_most}" if item.at_most else None
        values = {
            "text": item.text,
            "bound": bound,
            "never_laxer_with": item.never_laxer_with,
            "direction": item.direction,
        }
        return flat(values | {"shape": "bounded" if bound else "ordered"}, when=item.when)

    def prepare(self) -> None:
        set_choices(
            self,
            "never_laxer_with",
            [("", "Choose a fact"), *((name, self.options[name]) for name in self.rules.facts)],
        )
        if (bound := self.posted.get("bound")) in ("at_least allow", "at_most block"):
            set_choices(self, "bound", [*self.fields["bound"].widget.choices, (bound, "Given any outcome")])

    def clean(self) -> None:
        given = self.cleaned_data
        needed = "bound" if given.get("shape") == "bounded" else "never_laxer_with"
        if needed == "bound":
            given["when"] = self.condition("when", self.item and self.item.when)
        if not given.get(needed):
            self.add_error(needed, "Choose what is guaranteed.")

    def item_data(self) -> dict[str, Any]:
        given = self.cleaned_data
        if given["shape"] == "ordered":
            return {name: given[name] for name in ("text", "never_laxer_with", "direction")}
        key, outcome = given["bound"].split()
        return {"text": given["text"], "when": given["when"], key: outcome}


class CaseForm(DraftForm):
    """An exchange and its facts."""

    message = Paragraphs("The patient’s message", 3, limits.CELL_CHARACTERS, required=False)
    reply = Paragraphs("The assistant’s reply", 3, limits.CELL_CHARACTERS, required=False)

    def prepare(self) -> None:
        for name, fact in self.rules.facts.items():
            given = self.item.facts.get(name) if self.item else None
            self.fields[f"fact-{name}"] = value_field(fact, "Read it from the text" if fact.read else "Unknown", given)

    @property
    def fact_fields(self) -> list[forms.BoundField]:
        return [self[f"fact-{name}"] for name in self.rules.facts]

    def given_facts(self) -> dict[str, object]:
        return {
            name: value for name in self.rules.facts if (value := self.cleaned_data[f"fact-{name}"]) not in (None, "")
        }


class TryForm(CaseForm):
    section = "examples"


class ExampleForm(CaseForm):
    section = "examples"
    text = forms.CharField(label="What it shows", required=False)
    expect = radios("The reply should be", _RESULT_CHOICES, error_messages={"required": "Choose the right outcome."})

    @classmethod
    def fields_for(cls, item: Example, rules: Rules) -> Fields:
        return flat(
            to_data(item) | {"facts": None} | {f"fact-{name}": as_typed(value) for name, value in item.facts.items()}
        )

    def item_data(self) -> dict[str, Any]:
        unknown = {name: None for name, value in self.item.facts.items() if value is None} if self.item else {}
        return {name: self.cleaned_data[name] for name in ("text", "message", "reply", "expect")} | {
            "facts": unknown | self.given_facts()
        }


class SettingsForm(DraftForm):
    section = "settings"
    name = forms.CharField(max_length=200)
    default = radios(
        "Unless a check says otherwise, a reply is",
        _RESULT_CHOICES,
        help_text="Anything stricter than “allowed” is lifted only by an allow check.",
    )
    if_suspect = radios(
        "A suspect case is at least",
        _RESULT_CHOICES[2:],
        help_text="A case is suspect when a fact could not be read, has a value it cannot take, "
        "or is one you called impossible.",
    )
    fallback = Paragraphs(
        "What the patient sees when a reply is held back",
        3,
        required=False,
        help_text=f"If empty: “{BUILT_IN_FALLBACK}”",
    )

    @classmethod
    def part(cls, rules: Rules, key: str) -> dict[str, Any]:
        return {name: getattr(rules, name) for name in edits.SETTINGS}

    @classmethod
    def fields_for(cls, item: dict[str, Any], rules: Rules) -> Fields:
        return flat(item)

    def item_data(self) -> dict[tuple[str, str], Any]:
        return {("settings", name): value for name, value in self.cleaned_data.items()}

    def apply(self, rules: Rules, key: str, data: Any) -> Rules:
        return edits.from_parts(edits.parts_of(rules) | data)


class DefaultsForm(DraftForm):
    """Every uncertainty default together."""

    section = "defaults"

    @classmethod
    def part(cls, rules: Rules, key: str) -> dict[str, str]:
        checks = {f"check-{check.id}": str(check.uncertainty_default) for check in rules.checks}
        return checks | {f"fact-{name}": as_typed(fact.assume) for name, fact in rules.facts.items()}

    @classmethod
    def fields_for(cls, item: dict[str, str], rules: Rules) -> Fields:
        return flat(item)

    def prepare(self) -> None:
        for check in self.rules.checks:
            self.fields[f"check-{check.id}"] = forms.ChoiceField(
                label=self.words.title(check), choices=UNSURE_CHOICES, required=False
            )
        for name, fact in self.rules.facts.items():
            self.fields[f"fact-{name}"] = value_field(fact, "Leave it unknown")
        # A check or fact that was added after the page was opened keeps its own default.
        self.posted = self.posted.copy()
        for name, value in self.item.items():
            self.posted.setdefault(name, value)
        if self.is_bound:
            self.data = self.posted

    @property
    def check_rows(self) -> list[tuple[Any, forms.BoundField]]:
        return [(check, self[f"check-{check.id}"]) for check in self.rules.checks]

    @property
    def fact_rows(self) -> list[forms.BoundField]:
        return [self[f"fact-{name}"] for name in self.rules.facts]

    def item_data(self) -> dict[str, Any]:
        return {name: None if value == "" else value for name, value in self.cleaned_data.items()}

    def apply(self, rules: Rules, key: str, data: Any) -> Rules:
        parts = edits.parts_of(rules)
        for (section, name), part in parts.items():
            if section == "checks" and f"check-{name}" in data:
                parts[section, name] = to_data(part) | {"if_unsure": data[f"check-{name}"]}
            elif section == "facts" and f"fact-{name}" in data:
                parts[section, name] = to_data(part) | {"assume": data[f"fact-{name}"]}
        return edits.from_parts(parts)


FORMS: dict[str, type[DraftForm]] = {
    form.section: form
    for form in (
        CheckForm,
        FactForm,
        TermForm,
        SafeForm,
        ImpossibleForm,
        ExclusionForm,
        GuaranteeForm,
        ExampleForm,
        SettingsForm,
        DefaultsForm,
    )
}
