"""What an import asks: which column is which, how to read chats, and what its file leaves open."""

from collections.abc import Iterable, Sequence
from typing import Any

from django import forms

from guardapp.archive.importing import guessed_mapping
from guardapp.archive.models import Import
from guardapp.archive.sources import import_mended_by
from guardapp.archive.turn_choices import (
    CONTINUE,
    SAME_IDS,
    SEPARATE,
    TurnChoices,
    choices_of,
    remembers,
)
from guardapp.pages.forms import Form, radios, tick_boxes
from rulebase.english import sentence
from rulebase.formats.cases.case_rows import past_the_turns
from rulebase.formats.cases.chats import places_of_exchanges
from rulebase.formats.cases.rows import Row

_FIELD_LABELS = {
    "message": "The patient’s message",
    "reply": "The assistant’s reply",
    "id": "The case’s id",
    "conversation": "Its conversation’s id",
    "occurred_at": "When it happened",
    "expected": "The expected outcome",
}
_ANSWERS = {
    "date_order": [
        ("day", "The day comes first: 01/02 is 1 February"),
        ("month", "The month comes first: 01/02 is 2 January"),
    ],
    "decimal_mark": [
        ("point", "A point marks decimals: 1,250 is over a thousand"),
        ("comma", "A comma marks decimals: 1,250 is one and a quarter"),
    ],
    SAME_IDS: [
        (CONTINUE, "The same conversation, carried on: add the new turns to its end"),
        (SEPARATE, "Another conversation that happens to have that id: keep it separate"),
    ],
}


def has_several_turns(row: Row) -> bool:
    return row.chat is not None and len(places_of_exchanges(row.chat.turns)) > 1


class MappingForm(Form):
    def __init__(self, data: Any, source: Import, headings: list[str], rows: Sequence[Row]) -> None:
        super().__init__(
            data,
            initial=_guess(source, headings, rows) if source.mapping is None else source.mapping,
        )
        self._source = source
        for name, question in source.questions.items():
            self.fields[name] = radios(
                sentence(question) + " Which is it?",
                _ANSWERS[name],
                initial=source.answers.get(name),
            )
        for name, label in _FIELD_LABELS.items():
            self.fields[name] = forms.ChoiceField(
                label=label,
                required=False,
                choices=[("", "Not in this file"), *((h, h) for h in headings)],
            )
        self._other_columns: list[str] = []
        if source.corrects is None:
            self._offer_turns(headings, rows)

    def _offer_turns(self, headings: list[str], rows: Sequence[Row]) -> None:
        source = self._source
        mended = import_mended_by(source)
        if mended and choices_of(mended).each_turn:
            return  # Mended rows are read as their file was.
        if not any(map(has_several_turns, rows)):
            return
        earlier = choices_of(source)
        self.fields["each_turn"] = forms.BooleanField(
            label="Import a case for each turn",
            required=False,
            initial=earlier.each_turn if source.turn_choices else remembers(source.rulebook),
            help_text=(
                "Every reply is then judged, with what was remembered from the turns before it. "
                "Otherwise each chat is one case, and only its last reply is judged."
            ),
        )
        repeats = {key for row in rows for keys in row.made_from.values() for key in keys}
        taken = {*self.initial.values(), *repeats}
        self._other_columns = [heading for heading in headings if heading not in taken]
        if not self._other_columns:
            return
        splitting = TurnChoices(True, earlier.every_turn).splitting(headings, source.rulebook)
        assert splitting is not None
        self.fields["every_turn"] = tick_boxes(
            "Which columns are true in every turn?",
            [(heading, heading) for heading in self._other_columns],
            required=False,
            initial=[each for each in self._other_columns if each not in splitting.last_reply_only],
            help_text=(
                "Tick those that hold throughout, such as the patient’s age. "
                "The others go to a chat’s last reply alone, so its other turns will lack them."
            ),
        )

    @property
    def questions(self) -> list[forms.BoundField]:
        return [self[name] for name in self._source.questions]

    @property
    def columns(self) -> list[forms.BoundField]:
        return [self[name] for name in _FIELD_LABELS]

    def _chosen(self, names: Iterable[str]) -> dict[str, str]:
        return {name: self.cleaned_data[name] for name in names if self.cleaned_data.get(name)}

    @property
    def mapping(self) -> dict[str, str]:
        return self._chosen(_FIELD_LABELS) if self.is_bound else dict(self.initial)

    @property
    def answers(self) -> dict[str, str]:
        return self._chosen(_ANSWERS)

    @property
    def turns(self) -> TurnChoices:
        ticked = (self["every_turn"].value() or ()) if self._other_columns else ()
        return TurnChoices(
            each_turn="each_turn" in self.fields and bool(self["each_turn"].value()),
            every_turn={heading: heading in ticked for heading in self._other_columns},
            asks_about_ids=True,
        )


def _guess(source: Import, headings: list[str], rows: Sequence[Row]) -> dict[str, str]:
    mapping = past_the_turns(rows[0], guessed_mapping(source, headings))
    return {name: heading for name, heading in mapping.items() if heading}
