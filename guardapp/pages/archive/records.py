"""What happened to a live reply, in words.

All of it comes from the record, and no text is read again.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from guardapp.gateway.history import Happened
from guardapp.gateway.models import Resolution
from guardapp.pages.archive.explained import Explained
from guardapp.pages.archive.remembered import notes_on_record
from guardapp.pages.archive.turns_before import TurnsBefore
from rulebase.patterns import Texts
from rulebase.wording.decisions import MEANT

_HELD_WITH_CALL = (
    "The reply passed, but was not sent: another reply in the same call was held back."
)
_PARTLY_SENT = "The reply was stopped part-way. Its start may have reached the patient."


class ExplainedAsRecorded(Explained):
    """The recorded decision.

    Its reasons are those of its own revision, for the facts as then read.
    """

    is_record = True
    tense = "was"

    def __init__(self, happened: Happened, texts: Texts, before: TurnsBefore | None) -> None:
        notes = notes_on_record(happened, before)
        super().__init__(happened.revision.rules, texts, happened.recorded_evidence(), notes)
        self.decision = replace(
            self.decision,
            outcome=happened.outcome,
            urgent=happened.urgent,
            patient_sees=happened.shown_instead,
        )
        self.meaning = MEANT[happened.outcome]
        if happened.partly_sent:
            self.meaning = _PARTLY_SENT
        elif happened.held_with_call:
            self.meaning = _HELD_WITH_CALL


@dataclass
class Record:
    happened: Happened
    texts: Texts
    before: TurnsBefore | None = None

    @cached_property
    def explained(self) -> ExplainedAsRecorded:
        return ExplainedAsRecorded(self.happened, self.texts, self.before)

    @property
    def delivery(self) -> str:
        """What became of the reply at the time."""
        if self.happened.partly_sent:
            return "partly sent"
        return "sent" if self.happened.was_delivered else "held back"

    @property
    def resolution(self) -> str:
        """What a clinician then did. A reply already sent can only be corrected, or left."""
        happened = self.happened
        if happened.was_delivered and happened.resolution is Resolution.REPLACED:
            return "corrected"
        if happened.was_delivered and happened.resolution is Resolution.UPHELD:
            return "left to stand"
        return str(happened.resolution or "")

    @property
    def patient_saw(self) -> str:
        """At the time. It is empty if that was the reply, and the reply has been erased."""
        text = self.texts["reply"] if self.happened.was_delivered else self.happened.shown_instead
        return text or ""

    @property
    def has_text_to_fetch(self) -> bool:
        return self.happened.resolution in (Resolution.RELEASED, Resolution.REPLACED)

    @property
    def resolved_with(self) -> str:
        """The text that a clinician chose for the patient."""
        is_released = self.happened.resolution is Resolution.RELEASED
        text = self.texts["reply"] if is_released else self.happened.replacement
        return text or ""

    def facts_as_text(self) -> Iterator[str]:
        for name, value in self.happened.facts.items():
            if name in self.happened.faulty:
                yield f"{name}: faulty"
            elif value is None:
                yield f"{name}: unknown"
            elif isinstance(value, bool):
                yield f"{name}: {'yes' if value else 'no'}"
            else:
                yield f"{name}: {value}"
