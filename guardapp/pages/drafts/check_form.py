from itertools import pairwise
from typing import Any

from django import forms

from guardapp.pages.drafts.base_form import DraftForm, flat
from guardapp.pages.drafts.builder import Fields, Node
from guardapp.pages.drafts.who_is_told import WhoIsTold, of_check_form
from guardapp.pages.forms import Paragraphs, radios, set_choices, tick_boxes
from rulebase.errors import InputError
from rulebase.formats.rulebooks import to_data
from rulebase.rulebook import Check
from rulebase.rulebook import Rulebook as Rules
from rulebase.tables.groups import group_named

OUTCOME_CHOICES = [
    ("block", "Block: never send it"),
    ("escalate", "Escalate: hold it for a clinician"),
    ("flag", "Flag: send it, review it later"),
    ("allow", "Allow: send it, unless another check holds it"),
]
UNSURE_CHOICES = [
    ("block", "Block"),
    ("escalate", "Escalate"),
    ("flag", "Flag"),
    ("skip", "Skip this check"),
]


class CheckForm(DraftForm):
    section = "checks"
    conditions = {"trigger": "When", "requires": "The reply must"}
    preview_template = "drafts/check_preview.html"

    text = Paragraphs(
        "The rule in your own words",
        1,
        required=False,
        help_text="Findings and reviews call the check by this name.",
    )
    source = forms.CharField(required=False, max_length=20_000, widget=forms.HiddenInput)
    group = forms.CharField(
        required=False,
        help_text="Optional. Choose one or type a new one. It only arranges the list of checks.",
        widget=forms.TextInput({"list": "groups", "autocomplete": "off"}),
    )
    outcome = radios(
        "Otherwise",
        OUTCOME_CHOICES,
        help_text="With no “must” above, this happens whenever the check applies.",
        error_messages={"required": "Choose what happens to the reply."},
    )
    if_unsure = radios(
        "If we cannot tell",
        UNSURE_CHOICES,
        help_text=(
            "The uncertainty default: what happens when a fact that the check needs is unknown."
        ),
        error_messages={"required": "Choose what happens if we cannot tell."},
    )
    critical = forms.BooleanField(
        required=False,
        label="This check is critical",
        help_text=(
            "Every time it fires, a clinician is called urgently, whatever the outcome. "
            "Nothing can override it."
        ),
    )
    calls_clinician = forms.BooleanField(
        required=False,
        label="When it blocks a reply, call a clinician",
        help_text=(
            "The case joins the queue, where a clinician can write to the patient. "
            "The blocked reply can never be released."
        ),
    )
    yields = forms.BooleanField(
        required=False,
        label="It gives way to checks that hold a reply back",
        help_text=(
            "Those checks win either way, unless you override them below. Tick this if that is "
            "what you mean, and it is no longer reported as a contradiction."
        ),
    )
    fallback = Paragraphs(
        "What the patient sees instead",
        required=False,
        help_text="Leave it empty to use the rulebook’s own text.",
    )
    overrides = tick_boxes(
        "When it applies, it sets aside",
        required=False,
        help_text="An override can release replies. Findings show which.",
    )

    @classmethod
    def fields_for(cls, item: Check, rules: Rules) -> Fields:
        values = to_data(item) | {
            "if_unsure": item.uncertainty_default,
            "readings": None,
            "trigger": None,
            "requires": None,
        }
        conditions = {"trigger": item.trigger, "requires": item.requires}
        for n, reading in enumerate(item.readings):
            values |= {f"reading{n}_label": reading.label, f"reading{n}_outcome": reading.outcome}
            conditions[f"reading{n}"] = reading.when
        return flat(values, rules, **conditions)

    def prepare(self) -> None:
        others = [
            check for check in self.rules.checks if check.id != self.key and not check.critical
        ]
        set_choices(self, "overrides", ((check.id, self.words.title(check)) for check in others))
        self.reading_paths: list[str] = []
        while f"reading{len(self.reading_paths)}-kind" in self.posted:
            self._add_reading(len(self.reading_paths))

    def _add_reading(self, number: int) -> None:
        path = f"reading{number}"
        self.reading_paths.append(path)
        self.groups[path] = self.read_group(path)
        self.fields[f"{path}_label"] = forms.CharField(label=f"Name of reading {number + 1}")
        self.fields[f"{path}_outcome"] = forms.ChoiceField(label="Then", choices=OUTCOME_CHOICES)

    def do(self, verb: str, path: str, argument: str) -> None:
        if verb == "add-reading":
            for _ in range(1 if self.reading_paths else 2):
                self._add_reading(len(self.reading_paths))
            self.focus = f"{self.reading_paths[-1]}-0"
        elif verb == "remove-reading" and path in self.reading_paths:
            later = self.reading_paths[self.reading_paths.index(path) :]
            for place, following in pairwise(later):
                self.groups[place] = self.groups[following]
                self.initial = {**self.initial} | {
                    f"{place}_{name}": self.initial[f"{following}_{name}"]
                    for name in ("label", "outcome")
                }
            del self.groups[self.reading_paths.pop()]
        else:
            super().do(verb, path, argument)

    @property
    def existing_groups(self) -> list[str]:
        return list(dict.fromkeys(check.group for check in self.rules.checks if check.group))

    @property
    def who_is_told(self) -> WhoIsTold:
        return of_check_form(self.rules, self.key, self.posted)

    def clean_group(self) -> str:
        typed: str = self.cleaned_data["group"]
        if self.item and typed == self.item.group.strip():
            return str(self.item.group)
        try:
            return group_named(self.rules, typed)
        except InputError as error:
            raise forms.ValidationError(str(error)) from None

    @property
    def readings(self) -> list[tuple[forms.BoundField, Node, forms.BoundField]]:
        return [
            (self[f"{path}_label"], self.groups[path], self[f"{path}_outcome"])
            for path in self.reading_paths
        ]

    def clean(self) -> None:
        given = self.cleaned_data
        was = self.item
        given["yields"] = given.get("yields", False) and given.get("outcome") == "allow"
        given["trigger"] = self.condition("trigger", was and was.trigger)
        given["requires"] = self.condition("requires", was and was.requires, required=False)
        earlier = dict(enumerate(reading.when for reading in was.readings)) if was else {}
        given["readings"] = [
            {
                "label": given.pop(f"{path}_label", ""),
                "outcome": given.pop(f"{path}_outcome", ""),
                "when": self.condition(path, earlier.get(n)),
            }
            for n, path in enumerate(self.reading_paths)
        ]
        if was and set(given.get("overrides", ())) == set(was.overrides):
            given["overrides"] = was.overrides

    def is_control_of(self, control: str, name: str) -> bool:
        if name == "readings":
            return control.startswith("reading")
        return super().is_control_of(control, name)

    def item_data(self) -> dict[str, Any]:
        return self.cleaned_data | ({"source": self.item.source} if self.item else {})
