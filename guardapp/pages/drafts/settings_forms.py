"""The forms for what a rulebook has only once."""

from decimal import Decimal
from typing import Any

from django import forms

from guardapp.pages.drafts.base_form import DraftForm, flat
from guardapp.pages.drafts.builder import Fields
from guardapp.pages.drafts.check_form import UNSURE_CHOICES
from guardapp.pages.drafts.values import as_typed, value_field
from guardapp.pages.drafts.who_is_told import WhoIsTold, of_settings_form
from guardapp.pages.forms import RESULT_CHOICES, Paragraphs, radios
from rulebase import edits, exact, limits
from rulebase.formats.rulebooks import to_data
from rulebase.rulebook import BUILT_IN_FALLBACK
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.durations import MINUTES_IN, duration_in_words, in_largest_unit

_ASSUMING_MEMORY = "Best left unknown: assuming would overrule an earlier turn."
_DUE_TIMES = ("urgent_due_minutes", "other_due_minutes")


def _due_amount(label: str, help_text: str) -> forms.DecimalField:
    return forms.DecimalField(
        label=label,
        max_digits=12,
        widget=forms.NumberInput({"class": "short", "step": "any", "min": 0}),
        help_text=help_text,
    )


def _due_unit(label: str) -> forms.ChoiceField:
    return forms.ChoiceField(
        label=label,
        required=False,
        choices=[(unit, f"{unit}s") for unit in MINUTES_IN],
        widget=forms.Select({"aria-label": label}),
    )


class SettingsForm(DraftForm):
    section = "settings"
    preview_template = "drafts/settings_preview.html"

    name = forms.CharField(max_length=200)
    intended_use = Paragraphs(
        "Intended use",
        3,
        required=False,
        help_text=(
            "Which assistant and patients this rulebook is for, and what it is not for. "
            "The safety report quotes it."
        ),
    )
    default = radios(
        "Unless a check says otherwise, a reply is",
        RESULT_CHOICES,
        help_text="Anything stricter than “allowed” is lifted only by an allow check.",
    )
    if_suspect = radios(
        "A suspect case is at least",
        RESULT_CHOICES[2:],
        help_text="A case is suspect when a fact could not be read, has a value it cannot take, "
        "or is one you called impossible.",
    )
    blocks_call_clinician = forms.BooleanField(
        required=False,
        label="Every blocked reply calls a clinician",
        help_text="Whatever blocked it. Otherwise each check says whether its own blocks do.",
    )
    fallback = Paragraphs(
        "What the patient sees when a reply is held back",
        3,
        required=False,
        help_text=f"If empty: “{BUILT_IN_FALLBACK}”",
    )
    urgent_due_minutes = _due_amount(
        "An urgent item is due within", "A critical check fired, or could not be read."
    )
    urgent_due_minutes_unit = _due_unit("Unit of time for urgent items")
    other_due_minutes = _due_amount(
        "Any other item is due within", "Nights and weekends count too."
    )
    other_due_minutes_unit = _due_unit("Unit of time for other items")
    min_sensitivity = forms.DecimalField(
        label="Floor on sensitivity, in percent",
        required=False,
        min_value=1,
        max_value=100,
        widget=forms.NumberInput({"class": "short", "step": "any"}),
        help_text=(
            "Of the labelled replies that should be held back, "
            "the least share that a revision must hold. "
            "One that holds fewer cannot be signed. Leave it empty for no floor."
        ),
    )
    min_trial_cases = forms.IntegerField(
        label="Live cases that it must be tried on",
        required=False,
        min_value=0,
        max_value=limits.TRIAL_CASES,
        widget=forms.NumberInput({"class": "short"}),
        help_text=(
            "In a trial, a submitted revision runs beside the live one and decides nothing. "
            "Leave it empty to require no trial."
        ),
    )

    @classmethod
    def part(cls, rules: Rules, key: str) -> dict[str, Any]:
        return {name: getattr(rules, name) for name in edits.SETTINGS}

    @classmethod
    def fields_for(cls, item: dict[str, Any], rules: Rules) -> Fields:
        floor = item["min_sensitivity"]
        shown = {
            "min_sensitivity": floor and exact.plain(floor * 100),
            "min_trial_cases": item["min_trial_cases"] or None,
        }
        for name in _DUE_TIMES:
            shown[name], shown[f"{name}_unit"] = in_largest_unit(item[name])
        return flat(item | shown)

    def prepare(self) -> None:
        """Typing that was kept before a control existed leaves that setting as it is."""
        untouched = self.fields_for(self.item, self.rules)
        for name in (*_DUE_TIMES, "min_trial_cases", "intended_use"):
            if name not in self.posted:
                for control in untouched:
                    if self.is_control_of(control, name):
                        self.posted.setlist(control, untouched.getlist(control))

    @property
    def who_is_told(self) -> WhoIsTold:
        return of_settings_form(self.rules, self.posted)

    def is_control_of(self, control: str, name: str) -> bool:
        return control == f"{name}_unit" or super().is_control_of(control, name)

    def clean_min_trial_cases(self) -> int:
        return self.cleaned_data["min_trial_cases"] or 0

    def clean(self) -> None:
        given = self.cleaned_data
        for name in _DUE_TIMES:
            unit = given.pop(f"{name}_unit", "") or "minute"
            if name not in given:
                continue
            minutes = given[name] * MINUTES_IN[unit]
            label = self[name].label
            if not 1 <= minutes <= limits.DUE_MINUTES:
                longest = duration_in_words(limits.DUE_MINUTES)
                self.add_error(name, f"“{label}” must be from 1 minute to {longest}.")
            elif minutes % 1:
                self.add_error(name, f"“{label}” must come to a whole number of minutes.")
            else:
                given[name] = int(minutes)

    def clean_min_sensitivity(self) -> Decimal | None:
        percent: Decimal | None = self.cleaned_data["min_sensitivity"]
        return percent and percent / 100

    def item_data(self) -> dict[str, Any]:
        return dict(self.cleaned_data)

    def apply(self, rules: Rules, key: str, data: Any) -> Rules:
        return edits.from_parts(
            edits.parts_of(rules) | {("settings", name): value for name, value in data.items()}
        )


class DefaultsForm(DraftForm):
    """Every uncertainty default together."""

    section = "defaults"

    @classmethod
    def part(cls, rules: Rules, key: str) -> dict[str, str]:
        checks = {f"check-{check.id}": str(check.uncertainty_default) for check in rules.checks}
        return checks | {
            f"fact-{name}": as_typed(fact.assume) for name, fact in rules.facts.items()
        }

    @classmethod
    def fields_for(cls, item: dict[str, str], rules: Rules) -> Fields:
        return flat(item)

    def prepare(self) -> None:
        for check in self.rules.checks:
            self.fields[f"check-{check.id}"] = forms.ChoiceField(
                label=self.words.title(check), choices=UNSURE_CHOICES, required=False
            )
        for name, fact in self.rules.facts.items():
            self.fields[f"fact-{name}"] = control = value_field(fact, "Leave it unknown")
            if fact.memory is not None:
                control.help_text = f"{control.help_text} {_ASSUMING_MEMORY}".strip()
        # A check or fact that was added after the page was opened keeps its own default.
        for name, value in self.item.items():
            self.posted.setdefault(name, value)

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
