"""Finding cases by what happened to them.

These read the record itself, so the newest cases count too.
"""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from django import forms
from django.db import connection
from django.db.models import Aggregate, Q, TextField, Value
from django.db.models.functions import Cast, StrIndex, Substr
from django.db.models.lookups import GreaterThan

from guardapp.accounts.models import User
from guardapp.archive.search import Search
from guardapp.archive.segments import Positions
from guardapp.authoring.models import Rulebook, State
from guardapp.gateway.models import DELIVERED, Resolution
from guardapp.pages.forms import RESULT_CHOICES, Form, LongSelect, set_choices
from rulebase.english import sentence
from rulebase.facts import Fact
from rulebase.formats.documents import write_json

_ANY = ("", "Any")
# Only a queued decision is ever resolved. Saying so lets the database use the queue's small index.
_QUEUED = Q(needs_clinician=True)
_SAW = {
    "reply": (
        "The assistant’s reply",
        DELIVERED | Q(resolution=Resolution.RELEASED) | Q(partly_sent=True),
    ),
    "fallback": ("A fallback text", ~DELIVERED),
    "replacement": ("A clinician’s own reply", _QUEUED & Q(resolution=Resolution.REPLACED)),
}
_RESOLUTIONS = {
    "waiting": ("Waiting for a clinician", _QUEUED & Q(resolution="")),
    "released": ("Released", _QUEUED & Q(resolution=Resolution.RELEASED)),
    "replaced": ("Replaced or corrected", _QUEUED & Q(resolution=Resolution.REPLACED)),
    "upheld": ("Upheld or left to stand", _QUEUED & Q(resolution=Resolution.UPHELD)),
}
_REVISIONS_WHOSE_FACTS_ARE_OFFERED = 10


def _choices(table: Mapping[str, tuple[str, Q]]) -> list[tuple[str, str]]:
    return [_ANY, *((value, label) for value, (label, _) in table.items())]


class RecordFilters(Form):
    happened = forms.ChoiceField(
        label="Outcome at the time", required=False, choices=[_ANY, *RESULT_CHOICES]
    )
    revision = forms.ChoiceField(label="Revision at the time", required=False)
    resolution = forms.ChoiceField(required=False, choices=_choices(_RESOLUTIONS))
    resolver = forms.ChoiceField(label="Resolved by", required=False)
    saw = forms.ChoiceField(
        label="What the patient was given", required=False, choices=_choices(_SAW)
    )
    then = forms.ChoiceField(label="Fact as then read", required=False, widget=LongSelect)

    def offer_records(self, rulebook: Rulebook) -> None:
        never_live = (State.IN_REVIEW, State.CHANGES_REQUESTED, State.REJECTED, State.WITHDRAWN)
        once_live = rulebook.revisions.exclude(state__in=never_live).exclude(parent=None)
        numbers = list(once_live.order_by("-number").values_list("number", flat=True))
        set_choices(self, "revision", [_ANY, *((each, f"Revision {each}") for each in numbers)])
        resolvers = User.objects.filter(
            pk__in=rulebook.decisions.filter(_QUEUED).values("resolved_by")
        )
        set_choices(
            self,
            "resolver",
            [_ANY, *((each.pk, str(each)) for each in resolvers.order_by("username"))],
        )
        chosen = [each for each in numbers if str(each) == self.data.get("revision")]
        offered = once_live.filter(
            number__in=[*numbers[:_REVISIONS_WHOSE_FACTS_ARE_OFFERED], *chosen]
        )
        facts: dict[str, str] = {}
        for revision in offered.order_by("-number"):
            for name, fact in revision.rules.facts.items():
                for value, spelling in _values_of(fact).items():
                    facts.setdefault(
                        f"{name}={write_json(value)}", f"{sentence(fact.means)[:-1]}: {spelling}"
                    )
        set_choices(self, "then", [_ANY, *facts.items()])


def _values_of(fact: Fact) -> dict[bool | str | None, str]:
    if fact.kind.is_boolean:
        return {True: "yes", False: "no", None: "unknown"}
    return {**{choice: choice for choice in fact.choices}, None: "unknown"}


def _read_as(name: str, value: str) -> Q:
    """Looks within the stored answer's `facts` as text.

    Parsing every answer is several times slower.
    """
    start, end = (StrIndex("answer", Value(key)) for key in ('"facts": {', '"faulty": ['))
    facts = Substr("answer", start, end - start)
    entry = f'"{name}": {value}'
    return Q(answer__contains=entry) & Q(GreaterThan(StrIndex(facts, Value(entry)), 0))


def _conditions(rulebook: Rulebook, given: Mapping[str, Any]) -> Iterator[Q]:
    if given["happened"]:
        yield Q(outcome=given["happened"])
    if given["revision"]:
        yield Q(revision=rulebook.revisions.get(number=given["revision"]))
    if given["resolution"]:
        yield _RESOLUTIONS[given["resolution"]][1]
    if given["resolver"]:
        yield _QUEUED & Q(resolved_by=given["resolver"])
    if given["saw"]:
        yield _SAW[given["saw"]][1]
    if given["then"]:
        yield _read_as(*given["then"].split("=", 1))


def fitting(rulebook: Rulebook, given: Mapping[str, Any]) -> Positions | None:
    """The positions that the filters of `RecordFilters` leave; None if none of them is set."""
    conditions = list(_conditions(rulebook, given))
    return _positions_where(rulebook, *conditions) if conditions else None


def mentioning(rulebook: Rulebook, text: str) -> Positions:
    """Cases whose replacement has the words, or whose decision or LiteLLM call has that id."""
    conditions = [Q(call_id__gt="", call_id=text)]
    with suppress(ValueError):
        conditions.append(Q(pk=uuid.UUID(text)))
    # One query each, so that each can use its own index.
    by_id = [_positions_where(rulebook, condition) for condition in conditions]
    search = Search(text)
    replaced = rulebook.decisions.filter(_QUEUED, replacement__gt="").values_list(
        "position", "replacement"
    )
    by_words = [
        position for position, replacement in replaced.iterator() if search.is_in(replacement)
    ]
    return np.concatenate([*by_id, np.array(by_words, np.int64)])


def _positions_where(rulebook: Rulebook, *conditions: Q) -> Positions:
    """They come as one text, since a row for each of a million takes three times as long."""
    function = "STRING_AGG" if connection.vendor == "postgresql" else "GROUP_CONCAT"
    joined = Aggregate(
        Cast("position", TextField()), Value(" "), function=function, output_field=TextField()
    )
    text = rulebook.decisions.filter(*conditions).aggregate(positions=joined)["positions"]
    return np.fromstring(text or "", np.int64, sep=" ")
