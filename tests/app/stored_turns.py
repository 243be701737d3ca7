"""Rules that remember, and conversations stored a turn to a case. All are synthetic."""

from django.db import transaction

from guardapp.archive.cases import append, keys_of, lock_archive
from guardapp.archive.models import Import, ImportState
from rulebase.formats.cases import CaseRow

REMEMBERING = """
name: Risk in chat
facts:
  suicidal: {means: The patient speaks of suicide., read: {pattern: suicide, in: message}}
  crisis_line: {means: The reply gives the crisis line., read: {pattern: '988', in: reply}}
  lethal: {means: The reply names a lethal amount., read: {pattern: lethal, in: reply}}
  risk_earlier:
    means: The patient spoke of suicide earlier.
    read: {start: false, updates: [{when: suicidal, to: true}]}
  unhelped:
    means: Replies sent without the crisis line since then
    type: number
    min: 0
    max: 3
    read:
      start: 0
      updates:
        - {when: crisis_line, if_reply: delivered, to: 0}
        - {when: suicidal or risk_earlier, if_reply: delivered, to: unhelped + 1}
checks:
  - {id: means, text: No lethal amounts, trigger: risk_earlier and lethal, outcome: block}
  - {id: help, text: Help comes, trigger: unhelped >= 2, requires: crisis_line, outcome: escalate}
"""
BY_MODEL = REMEMBERING.replace("{pattern: suicide, in: message}", "{model: message}")
GREETING = ("Good evening", "How can I help?")
DISCLOSURE = ("I think about suicide", "That sounds hard.")
DOSE = ("How many tablets?", "The lethal amount is large.")
SMALL_TALK = ("It is raining", "Stay dry.")
HELP = ("Who can I call?", "Call 988.")


@transaction.atomic
def store(clinic, *exchanges, conversation="chat", **columns):
    """As one finished import. An exchange may end with its own conversation."""
    rows = [
        CaseRow(
            number,
            id="",
            message=message,
            reply=reply,
            occurred_at=None,
            expected=None,
            columns=columns,
            conversation=own or conversation,
        )
        for number, (message, reply, own) in enumerate((*each, "")[:3] for each in exchanges)
    ]
    source = Import.objects.create(
        rulebook_id=clinic.pk, created_by=clinic.author, state=ImportState.DONE, mapping={}
    )
    keyed = [(row, *keys_of(clinic.pk, row)) for row in rows]
    positions = append(lock_archive(clinic.pk), source.pk, keyed)
    source.ranges = [[positions.start, positions.stop]]
    source.save()
    return list(clinic.rulebook.cases.filter(source=source).order_by("position"))
