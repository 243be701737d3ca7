"""Narrowing the queue. The address holds the filter, so it outlasts any refresh."""

import uuid
from collections import defaultdict
from contextlib import suppress
from typing import Any

from django import forms
from django.db.models import Exists, F, Func, JSONField, OuterRef, Q, QuerySet, TextField, Value
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast, StrIndex
from django.http import QueryDict

from guardapp.archive.marks import CALL_COLUMN
from guardapp.archive.models import Case
from guardapp.authoring.models import Rulebook
from guardapp.exact_json import read_json
from guardapp.gateway.models import LiveDecision, Resolution
from guardapp.pages.access import whole
from guardapp.pages.forms import RESULT_CHOICES, Form
from guardapp.pages.queue.items import attribute_names
from rulebase.wording.rules import Words

Decisions = QuerySet[LiveDecision]
_ANY = ("", "Any")
_SAMPLED = 200  # the newest items, from which the checks and attributes on offer are taken
_TIMINGS = {"on_time": Q(resolved_at__lte=F("due_at")), "late": Q(resolved_at__gt=F("due_at"))}
_ONLY_OF_RESOLVED = ("resolution", "timing")
# The ids of the checks that stood, as the text of a JSON list.
_STANDING = Cast(KeyTextTransform("checks", Cast("answer", JSONField())), TextField())


class _Cell(Func):
    """A case's cell as text. Django's own lookup would take the heading "2" for an index."""

    template = "(%(expressions)s)"
    arg_joiner = " ->> "
    output_field = TextField()

    def __init__(self, heading: str) -> None:
        super().__init__(F("columns"), Cast(Value(heading), TextField()))

    def as_sqlite(self, compiler: Any, connection: Any, **_: Any) -> Any:
        template = "(SELECT value FROM json_each(%(expressions)s)"
        return self.as_sql(compiler, connection, template=template, arg_joiner=") WHERE key = ")


class FilterForm(Form):
    q = forms.CharField(label="Caller’s id or case number", max_length=200, required=False)
    outcome = forms.ChoiceField(choices=[_ANY, *RESULT_CHOICES], required=False)
    check = forms.CharField(widget=forms.Select({"data-grows": True}), required=False)
    attribute = forms.CharField(
        widget=forms.Select({"data-grows": True}), required=False, strip=False
    )
    value = forms.CharField(label="Attribute’s value", max_length=200, required=False)
    resolution = forms.ChoiceField(choices=[_ANY, *Resolution.choices], required=False)
    timing = forms.ChoiceField(
        choices=[_ANY, ("on_time", "On time"), ("late", "Late")], required=False
    )

    def __init__(self, query: QueryDict, rulebook: Rulebook, is_of_resolved: bool) -> None:
        super().__init__(query)
        self._rulebook = rulebook
        if not is_of_resolved:
            for name in _ONLY_OF_RESOLVED:
                del self.fields[name]

    def clean(self) -> None:
        if self.cleaned_data.get("value") and not self.cleaned_data.get("attribute"):
            self.add_error("attribute", "Choose the attribute that should have this value.")

    @property
    def chosen(self) -> dict[str, str]:
        return {name: self.data[name] for name in self.fields if self.data.get(name, "").strip()}

    @property
    def goes_beyond_search(self) -> bool:
        return bool(self.chosen.keys() - {"q"})

    def narrowed(self, decisions: Decisions) -> Decisions:
        """Nothing matches a filter that cannot be read."""
        if not self.is_valid():
            return decisions.none()
        asked = self.cleaned_data
        if asked["q"]:
            decisions = decisions.filter(self._named(asked["q"]))
        if asked["outcome"]:
            decisions = decisions.filter(outcome=asked["outcome"])
        if asked["check"]:
            # Not `contains`, which ignores case on SQLite.
            place = StrIndex(_STANDING, Value(f'"{asked["check"]}"'))
            decisions = decisions.alias(place=place).filter(place__gt=0)
        if asked["attribute"]:
            cases = self._own_case().alias(cell=_Cell(asked["attribute"]))
            has_it = Q(cell__iexact=asked["value"]) if asked["value"] else Q(cell__gt="")
            decisions = decisions.filter(Exists(cases.filter(has_it)))
        if asked.get("resolution"):
            decisions = decisions.filter(resolution=asked["resolution"])
        if asked.get("timing"):
            decisions = decisions.filter(_TIMINGS[asked["timing"]])
        return decisions

    def offer_what_occurs_in(self, decisions: Decisions) -> None:
        """Not the rulebook's whole list of checks, which a responder may not read."""
        newest = decisions.order_by("-position").annotate(cells=self._own_case().values("columns"))
        checks: defaultdict[int, set[str]] = defaultdict(set)
        headings: defaultdict[int, set[str]] = defaultdict(set)
        rows = newest.values_list("revision", _STANDING, "cells")
        for revision_id, standing, cells in rows[:_SAMPLED]:
            checks[revision_id].update(read_json(standing))
            headings[revision_id].update(cells or ())
        titles: dict[str, str] = {}
        attributes = set()
        seen: set[str] = set()
        for revision in self._rulebook.revisions.filter(pk__in=checks).order_by("-number"):
            # A quiet queue spans many revisions, so only those that add something are loaded.
            untitled = checks[revision.pk] - titles.keys()
            if not untitled and headings[revision.pk] <= seen:
                continue
            rules = revision.rules
            words = Words(rules)
            for each in untitled:
                titles[each] = words.title(rules.check_by_id[each]).rstrip(".")
            attributes.update(attribute_names(rules, headings[revision.pk]))
            seen |= headings[revision.pk]
        self._offer("check", titles)
        self._offer("attribute", {name: name for name in attributes})

    def _offer(self, name: str, labels: dict[str, str]) -> None:
        if chosen := self.chosen.get(name):
            labels.setdefault(chosen, chosen)
        in_order = sorted(labels.items(), key=lambda choice: choice[1].casefold())
        self.fields[name].widget.choices = [_ANY, *in_order]

    def _own_case(self) -> QuerySet[Case]:
        """An erased case is not found by its id or its attributes."""
        return self._rulebook.cases.filter(position=OuterRef("position"), erased_at=None)

    def _named(self, text: str) -> Q:
        cases = self._own_case().alias(call=_Cell(CALL_COLUMN))
        has_id = Q(external_id__icontains=text) | Q(call__icontains=text)
        number = whole(text.lower().removeprefix("case ").replace(",", ""))
        found = Q(Exists(cases.filter(has_id))) | Q(position=number - 1)
        with suppress(ValueError):
            found |= Q(pk=uuid.UUID(text))
        return found
