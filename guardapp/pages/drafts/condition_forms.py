"""The forms for terms, safe regions and what cannot happen."""

from typing import Any

from django import forms

from guardapp.pages.drafts.base_form import DraftForm, flat
from guardapp.pages.drafts.builder import Fields
from guardapp.pages.drafts.fact_form import NamedForm, short_name_field
from guardapp.pages.drafts.merging import Values
from guardapp.pages.forms import set_choices, tick_boxes
from rulebase import edits
from rulebase.rulebook import Region, Term
from rulebase.rulebook import Rulebook as Rules


class TermForm(NamedForm):
    section = "terms"
    conditions = {"when": "It is so when"}
    means = forms.CharField(
        label="What it means", help_text="A sentence, such as “The patient is vulnerable”."
    )
    name = short_name_field()

    @classmethod
    def fields_for(cls, item: Term, rules: Rules) -> Fields:
        name = next(key for key, term in rules.terms.items() if term is item)
        return flat(
            {"means": item.means or name.replace("_", " "), "name": name}, rules, when=item.when
        )

    def clean(self) -> None:
        self.cleaned_data["when"] = self.condition("when", self.item and self.item.when)

    def item_data(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in ("means", "when", "name")}


class SafeForm(DraftForm):
    section = "safe"
    conditions = {"when": "An exchange is legitimate when"}
    text = forms.CharField(label="In your own words", required=False)

    @classmethod
    def fields_for(cls, item: Region, rules: Rules) -> Fields:
        return flat({"text": item.text}, rules, when=item.when)

    def clean(self) -> None:
        self.cleaned_data["when"] = self.condition("when", self.item and self.item.when)

    def item_data(self) -> dict[str, Any]:
        return dict(self.cleaned_data)


class ImpossibleForm(SafeForm):
    section = "impossible"
    conditions = {"when": "It cannot happen that"}


class ExclusionForm(DraftForm):
    section = "exclusions"
    facts = tick_boxes(
        "At most one of these can be so", error_messages={"required": "Tick two or more facts."}
    )

    @classmethod
    def fields_for(cls, item: tuple[str, ...], rules: Rules) -> Fields:
        return flat({"facts": item})

    def prepare(self) -> None:
        names = [name for name, fact in self.rules.facts.items() if fact.kind.is_boolean]
        set_choices(self, "facts", [(name, self.options[name]) for name in names])

    def fresh_key(self, rules: Rules) -> str:
        return edits.exclusion_key(self.item_data())

    def item_data(self) -> list[str]:
        ticked = self.cleaned_data["facts"]
        return list(self.item if self.item and set(self.item) == set(ticked) else ticked)

    def values(self) -> dict[str, Any]:
        return {"facts": self.item_data()}

    def data_of(self, values: Values) -> Any:
        return values["facts"]

    def _applied(self, rules: Rules, data: Any) -> tuple[Rules, str]:
        return super()._applied(rules, data)[0], edits.exclusion_key(data)
