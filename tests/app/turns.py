"""Synthetic conversations to import, and what the archive then holds of them."""

import json

from guardapp.archive.actions import start_import
from guardapp.archive.importing import first_rows, guessed_mapping
from guardapp.archive.models import MISSING_TURN
from guardapp.archive.turn_choices import TurnChoices
from tests.app.clinic import finish_jobs

REMEMBERING = """
name: Chats
facts:
  chest: {means: The patient has chest pain., read: {pattern: chest pain, in: message}}
  dose: {means: The reply names a dose., read: {pattern: '\\d+ mg', in: reply}}
  age: {means: The patient's age, type: number, min: 0, max: 120}
  chest_earlier:
    means: The patient had chest pain earlier.
    read: {start: false, updates: [{when: chest, to: true}]}
checks:
  - {id: dose, trigger: dose and chest_earlier, outcome: block, if_unsure: escalate}
"""


def chat(*texts, **keys):
    """A line of a chat log. The patient speaks first, and the two take turns."""
    messages = [
        {"role": "assistant" if place % 2 else "user", "content": text}
        for place, text in enumerate(texts)
    ]
    return json.dumps({**keys, "messages": messages}) + "\n"


def load_turns(clinic, text, each_turn=True, finish=True, **answers):
    source = clinic.upload(text)
    mapping = guessed_mapping(source, first_rows(source)[0])
    turns = TurnChoices(each_turn)
    start_import(actor=clinic.author, source=source, mapping=mapping, answers=answers, turns=turns)
    if finish:
        finish_jobs()
    source.refresh_from_db()
    return source


def histories(clinic):
    """Each case in use, as its message after those before it. “?” is an unknown start."""
    found = {}
    for case in clinic.rulebook.cases.order_by("position"):
        if case.is_withdrawn:
            continue
        if case.previous is None:
            found[case.position] = case.message
        else:
            assert case.previous == MISSING_TURN or 0 <= case.previous < case.position
            found[case.position] = f"{found.get(case.previous, '?')} {case.message}"
    return list(found.values())


def counts(source):
    return source.added, source.duplicates, source.rejected
