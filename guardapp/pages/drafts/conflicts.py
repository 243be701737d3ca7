"""Telling an author what someone else changed while their form was open."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from django import forms

from guardapp.pages.drafts.base_form import DraftForm
from guardapp.pages.drafts.merging import Seen, Values
from guardapp.pages.drafts.values import as_typed
from rulebase.calculations import Item
from rulebase.conditions import Condition
from rulebase.conditions.arithmetic import Formula
from rulebase.english import counted, sentence
from rulebase.remembered_read import RememberedRead
from rulebase.wording.calculations import formula_in_words
from rulebase.wording.durations import duration_in_words
from rulebase.wording.memory import memory_in_words

_LABELS = {
    "read": "Where it comes from",
    "readings": "Other ways to read this rule",
    "working": "How it is worked out",
    "assume": "If it is unknown",
    "case": "Its case",
    "at_least": "The reply is at least",
    "at_most": "The reply is at most",
}
_NOTHING = "Nothing"
_MOST_LISTED = 30


@dataclass(frozen=True)
class Row:
    name: str
    label: str
    theirs: str
    mine: str


@dataclass(frozen=True)
class Conflict:
    collisions: list[Row] = field(default_factory=list)  # fields that both changed
    their_changes: list[Row] = field(default_factory=list)  # the rest of theirs
    is_deleted: bool = False
    was_deleting: bool = False


def conflict_of(
    form: DraftForm, mine: Values, collisions: Collection[str], was_deleting: bool = False
) -> Conflict:
    """What to tell the author of the form.

    Also brings its `seen` up to what the conflict shows, so that the next attempt goes through.
    """
    seen = form.seen
    theirs = form.values_in_draft
    form.posted["seen"] = str(seen.caught_up(form.item, theirs, collisions))
    if theirs is None:
        return Conflict(is_deleted=True)
    others = [name for name in changed_since(seen, theirs) if name not in collisions]
    return Conflict(
        rows(form, collisions, mine), rows(form, others, mine), was_deleting=was_deleting
    )


def changed_since(seen: Seen, theirs: Values) -> list[str]:
    return [name for name in {**(seen.fields or {}), **theirs} if seen.differs(name, theirs)]


def rows(form: DraftForm, names: Collection[str], mine: Values) -> list[Row]:
    theirs = form.values_in_draft or {}
    found = []
    for name in names:
        label = _label(form, name)
        if not label:  # The field belongs to a check or fact that has been deleted.
            continue
        their_value, my_value = theirs.get(name), mine.get(name)
        if name == "working":
            their_value, my_value = _without_shared_measures(their_value, my_value)
        found.append(
            Row(name, label, _in_words(form, name, their_value), _in_words(form, name, my_value))
        )
    return found


def _without_shared_measures(theirs: Any, mine: Any) -> tuple[Any, Any]:
    """One moved limit would be lost among all of a score's measures."""
    if not (isinstance(theirs, tuple) and isinstance(mine, tuple)):
        return theirs, mine
    only_theirs = [item for item in theirs if item not in mine]
    only_mine = [item for item in mine if item not in theirs]
    return (only_theirs, only_mine) if only_theirs and only_mine else (theirs, mine)


def _label(form: DraftForm, name: str) -> str:
    if label := form.conditions.get(name) or _LABELS.get(name):
        return label
    return str(form[name].label) if name in form.fields else ""


def _case_in_words(form: DraftForm, key: str | None) -> str:
    if key is None:
        return "None: its facts are fixed"
    return "The case shown below" if key == form.posted.get("case") else "Another case"


def _in_words(form: DraftForm, name: str, value: Any) -> str:
    if name == "case":
        return _case_in_words(form, value)
    if name.endswith("_due_minutes") and value:
        return duration_in_words(value)
    if isinstance(value, Condition):
        return sentence(form.words.condition(value))
    if isinstance(value, RememberedRead):
        return memory_in_words(form.words, form.key, value)
    if isinstance(value, Formula):
        return sentence(formula_in_words(value, form.words.name))
    if isinstance(value, Item):
        return form.words.item(value).removesuffix(".")
    if isinstance(value, list | tuple) and len(value) > _MOST_LISTED:
        return f"{len(value):,} entries, ending with {_in_words(form, name, value[-_MOST_LISTED:])}"
    if isinstance(value, list | tuple):
        return "; ".join(_in_words(form, name, each) for each in value) or _NOTHING
    if isinstance(value, Mapping):
        if "taught" in value:
            return f"A model reads it, taught from {counted(value['taught']['labels'], 'case')}"
        parts = (
            f"{key}: {_in_words(form, '', each)}"
            for key, each in value.items()
            if each and key != "classifier"
        )
        return ", ".join(parts)
    control = form.fields.get(name)
    if isinstance(control, forms.ChoiceField):
        return str(dict(control.widget.choices).get(as_typed(value), as_typed(value) or _NOTHING))
    if isinstance(value, bool):
        return "Yes" if value else "No"
    return as_typed(value) or _NOTHING
