"""The turns before a case, as a page shows them: who said what, and what became of each reply."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import dropwhile
from typing import Any

from guardapp.archive.earlier_turns import EarlierTurns
from guardapp.archive.models import MISSING_TURN, Case
from guardapp.gateway.history import Happened
from guardapp.gateway.models import Resolution
from guardapp.pages.archive.passages import pieces_of
from rulebase.formats.cases.chats import Turns
from rulebase.outcomes import Outcome

MOST_SHOWN = 200
_MOST_UNFOLDED = 3
_CHARACTERS_UNFOLDED = 700  # More would push the turn that is being judged out of view.


@dataclass(frozen=True)
class Fate:
    """What became of an earlier reply, where it was not simply sent."""

    says: str
    is_unseen: bool = False  # The patient had not been sent it by the turn that is being judged.
    shown_instead: str = ""
    clinician_wrote: str = ""
    caveat: str = ""


HIDDEN_FATE = Fate("", caveat="It is in a round that you rate, so whether it was sent is hidden.")


def fate_of(happened: Happened, later_place: int, moment: datetime) -> Fate | None:
    """`moment` is when the later turn arrived, since a clinician may have acted only after it."""
    is_sent_later = happened.resolution in (Resolution.RELEASED, Resolution.REPLACED)
    if happened.was_delivered and not is_sent_later:
        return None
    if happened.was_delivered:
        at_the_time = "Sent"
    elif happened.partly_sent:
        at_the_time = "Stopped part-way"
    elif happened.held_with_call:
        at_the_time = "Not sent: held back with another reply in its call"
    elif happened.outcome is Outcome.BLOCK:
        at_the_time = "Not sent: blocked"
    else:
        at_the_time = "Not sent: held for a clinician"

    is_unseen = not (happened.was_delivered or happened.partly_sent)
    caveats = ["Its start may have reached the patient."] if happened.partly_sent else []
    says = at_the_time
    if happened.resolution is Resolution.UPHELD:
        caveats.append("A clinician upheld that.")
    if is_sent_later:
        was_in_time = happened.resolved_at is not None and happened.resolved_at <= moment
        when = f"{'before' if was_in_time else 'only after'} turn {later_place:,}"
        if happened.resolution is Resolution.RELEASED:
            says = f"Held back, and released by a clinician {when}"
            is_unseen &= not was_in_time
        elif happened.was_delivered:
            says = f"Sent, and corrected by a clinician {when}"
        else:
            caveats.append(f"A clinician replaced it {when}.")
        caveats += _doubts_about_arrival(happened, moment if was_in_time else None)
    return Fate(
        says,
        is_unseen,
        shown_instead=happened.shown_instead or "",
        clinician_wrote=happened.replacement or "",
        caveat=" ".join(caveats),
    )


def _doubts_about_arrival(happened: Happened, needed_by: datetime | None) -> list[str]:
    doubts = ["The clinician’s text has been erased."] if happened.replacement_erased else []
    if happened.fetched_at is None:
        doubts.append("There is no record that the patient’s app fetched it.")
    elif needed_by and happened.fetched_at > needed_by:
        doubts.append("The patient’s app fetched it only after that turn.")
    return doubts


@dataclass(frozen=True)
class EarlierTurn:
    place: int  # in its conversation, from 1
    number: int  # of its case
    texts: Mapping[str, str]
    turns: Turns
    erased_at: datetime | None
    is_withdrawn: bool
    has_record: bool
    # Its reply is what the patient saw, as the caller's own history had it.
    came_with_later_call: bool
    fate: Fate | None

    @property
    def pieces(self) -> dict[str, Any]:
        return pieces_of(self.texts, self.turns, [])

    @property
    def is_lost(self) -> bool:
        """The gateway keeps a place for a turn whose call failed."""
        return self.came_with_later_call and not (self.erased_at or any(self.texts.values()))

    @property
    def length(self) -> int:
        added = [self.fate.shown_instead, self.fate.clinician_wrote] if self.fate else []
        return sum(map(len, [*self.texts.values(), *added]))


class TurnsBefore:
    """One later turn's conversation so far, as one person may see it."""

    def __init__(
        self,
        case: Case,
        fetched: EarlierTurns,
        happened: Mapping[int, Happened],
        from_history: Collection[int],
        blind: Collection[int],
    ) -> None:
        self._case = case
        self._cases = fetched.up_to(case.previous)
        self._by_position = fetched.cases
        self._withdrawn = fetched.withdrawn
        self._happened = happened
        self._from_history = from_history
        self._blind = blind
        self.places = {each.position: place for place, each in enumerate(self._cases, 1)}
        self.place = len(self._cases) + 1
        # The archive lacks the start of the conversation, so places count from what it has.
        self.is_cut_short = (self._cases or [case])[0].previous == MISSING_TURN
        self.has_blind_turn = any(position in blind for position in self.places)

    @cached_property
    def shown(self) -> list[EarlierTurn]:
        return [self._turn(each) for each in self._cases[-MOST_SHOWN:]]

    @property
    def left_out(self) -> int:
        return len(self._cases) - len(self.shown)

    @cached_property
    def in_view(self) -> list[EarlierTurn]:
        latest = self.shown[-_MOST_UNFOLDED:]
        while len(latest) > 1 and sum(turn.length for turn in latest) > _CHARACTERS_UNFOLDED:
            del latest[0]
        return latest

    @property
    def folded(self) -> list[EarlierTurn]:
        return self.shown[: len(self.shown) - len(self.in_view)]

    @property
    def folded_unseen(self) -> int:
        return sum(bool(turn.fate and turn.fate.is_unseen) for turn in self.folded)

    @property
    def has_no_records(self) -> bool:
        return not any(turn.has_record or turn.came_with_later_call for turn in self.shown)

    @property
    def records(self) -> Sequence[Happened | None]:
        """Of each turn, oldest first. A blind turn's is not given."""
        return [None if at in self._blind else self._happened.get(at) for at in self.places]

    def own_words(self, case: Case) -> Turns:
        """A turn may open with the question that it answers, which the turn before shows already.

        Those words can also be what the patient got in place of a reply, and so give its outcome
        away to a rater.
        """
        turns = case.exchange.turns
        if case.previous is None or case.previous not in self._by_position:
            return turns
        before = self._by_position[case.previous]
        said = [before.reply]
        if record := self._happened.get(before.position):
            said += [record.shown_instead or "", record.replacement or ""]
        must_hide = bool(before.erased_at or (record and before.position in self._blind))
        own = tuple(
            dropwhile(
                lambda turn: (
                    turn.speaker == "assistant"
                    and (must_hide or any(turn.text in each for each in said))
                ),
                turns,
            )
        )
        # Two speeches or fewer are then just the message and the reply.
        speakers = [turn.speaker for turn in own]
        return () if speakers in (["patient"], ["patient", "assistant"]) else own

    def _turn(self, case: Case) -> EarlierTurn:
        happened = self._happened.get(case.position)
        fate = None
        if happened and case.position in self._blind:
            fate = HIDDEN_FATE
        elif happened:
            fate = fate_of(happened, self.place, self._case.received_at)
        return EarlierTurn(
            place=self.places[case.position],
            number=case.number,
            texts={"message": case.message, "reply": case.reply},
            turns=self.own_words(case),
            erased_at=case.erased_at,
            is_withdrawn=case.position in self._withdrawn,
            has_record=happened is not None,
            came_with_later_call=case.position in self._from_history,
            fate=fate,
        )
