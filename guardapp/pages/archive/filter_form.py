"""The filters above a case list."""

from typing import Any

from django import forms
from django.http import QueryDict

from guardapp.archive.attributes import offered
from guardapp.archive.search import Search
from guardapp.archive.segments import Extent
from guardapp.pages.archive.left_out import attributes_left_out
from guardapp.pages.archive.link_filters import address_problems
from guardapp.pages.archive.record_filters import RecordFilters
from guardapp.pages.forms import LongSelect, set_choices
from rulebase.english import sentence
from rulebase.wording.rules import RESULTS, Words


class FilterForm(RecordFilters):
    q = forms.CharField(
        label="Words or id",
        required=False,
        max_length=200,
        widget=forms.SearchInput({"placeholder": 'Words or "a phrase"'}),
    )
    outcome = forms.ChoiceField(
        label="Would now be",
        required=False,
        choices=[("", "Any"), *((o.value, r.capitalize()) for o, r in RESULTS.items())],
    )
    check = forms.ChoiceField(label="Check that would stand", required=False, widget=LongSelect)
    fact = forms.ChoiceField(required=False, widget=LongSelect)
    attribute = forms.ChoiceField(required=False, widget=LongSelect)
    conversation = forms.CharField(label="Conversation’s id", required=False, max_length=200)
    since = forms.DateField(label="From", required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(label="To", required=False, widget=forms.DateInput({"type": "date"}))
    least = forms.DecimalField(label="Number from", required=False, max_digits=30)
    most = forms.DecimalField(label="Number to", required=False, max_digits=30)

    def __init__(self, query: QueryDict) -> None:
        super().__init__(query)
        self._query = query
        self._number_facts: set[str] = set()
        for field in self.fields.values():
            field.error_messages["invalid_choice"] = (
                "“%(value)s” is not one of its choices, or is no longer."
            )

    def clean_q(self) -> str:
        text = str(self.cleaned_data["q"])
        if text and not Search(text).words:
            raise forms.ValidationError("Type at least one word.")
        return text

    def clean(self) -> None:
        """A filter that cannot be applied is an error.

        A list without that filter would pass for the answer.
        """
        given = self.cleaned_data
        for problem in address_problems(self._query, self.fields):
            self.add_error(None, problem)
        since = given.get("since")
        until = given.get("until")
        if since and until and since > until:
            self.add_error("since", "“From” is later than “To”.")
        least = given.get("least")
        most = given.get("most")
        if least is not None and most is not None and least > most:
            self.add_error("least", "“Number from” is more than “Number to”.")
        has_range = least is not None or most is not None
        name, _, value = given.get("fact", "").partition("=")
        if has_range and "fact" in given and not (name in self._number_facts and value):
            self.add_error(
                "fact", "Choose a number fact “in the range below”, or clear the two numbers."
            )

    @property
    def problems(self) -> str:
        """For a page that does not show the form."""
        sentences = [str(error) for error in self.non_field_errors()]
        for field in self:
            sentences += [f"{field.label}: {error}" for error in field.errors]
        return " ".join(sentences)

    @property
    def asks_what_happened(self) -> bool:
        return any(self.data.get(name) for name in RecordFilters.base_fields)

    @property
    def has_more(self) -> bool:
        always_shown = ("q", "outcome", "happened", "revision", "resolution")
        return any(self.data.get(name) for name in self.fields if name not in always_shown)

    def offer(self, words: Words, extent: Extent) -> None:
        rules = words.rulebook
        self._number_facts = {name for name, fact in rules.facts.items() if fact.kind.is_quantity}
        set_choices(
            self,
            "check",
            [("", "Any"), *((check.id, words.title(check)) for check in rules.checks)],
        )
        facts: list[Any] = [("", "Any")]
        for name, fact in rules.facts.items():
            values = ["in the range below"] if fact.kind.is_quantity else list(fact.kind.options)
            subject = sentence(words.name(name))[:-1]
            options = [(f"{name}={value}", f"{subject}: {value}") for value in values]
            options.append((f"{name}=", f"{subject}: unknown"))
            facts.append((subject, options))
        set_choices(self, "fact", facts)
        # A column that supplies a fact is offered as that fact, unless a link has already
        # chosen it.
        attributes = offered(extent.attributes, rules.facts.items())
        chosen = self.data.get("attribute", "").partition("\x1f")[0]
        if chosen in extent.attributes:
            attributes[chosen] = extent.attributes[chosen]
        groups = [
            (name, [(f"{name}\x1f{v}", f"{name}: {v or '(empty)'}") for v in values])
            for name, values in attributes.items()
        ]
        self.attributes_left_out = attributes_left_out(extent, attributes, rules)
        set_choices(self, "attribute", [("", "Any"), *groups])
