"""Judging a turn. Its facts are read with no lock held.

It is then decided under the archive's lock, or decided ahead and confirmed under it.
"""

from collections.abc import Sequence
from dataclasses import replace

from extraction.facts.observing import Exchange, observe_together, observed_of
from guardapp.archive.live_reader import read_together_now
from guardapp.archive.model_answers import is_unanswered, remembering_together
from guardapp.gateway.deciding import Judged, Signed
from guardapp.gateway.models import TurnRecord
from guardapp.gateway.turns.by_history import place_by_history
from guardapp.gateway.turns.by_id import is_next_turn, place_by_id
from guardapp.gateway.turns.calls import EarlierTurn, TurnCall, hash_of
from guardapp.gateway.turns.lost import drop_notes, lost_turns, words_of
from guardapp.gateway.turns.places import Basis, Place, Standing
from guardapp.gateway.turns.recalling import Past, Recollection
from guardapp.gateway.turns.records import archive_unseen, waits_for_a_model
from rulebase.decide import Decision
from rulebase.formats.cases import CaseRow


class TurnInFlight:
    def __init__(self, under: Signed, call: TurnCall, own_start: int | None = None) -> None:
        """Does all the slow work. The turn's own facts are read first, within one time limit."""
        self._under = under
        self._call = call
        self._notes: Sequence[str] = ()
        read = remembering_together(read_together_now)
        row = call.row
        exchange = Exchange({"message": row.message, "reply": row.reply}, row.columns, row.turns)
        self._evidence = observe_together(under.evaluator.rulebook, exchange, read)
        self._past = Past(under, call, self._place(own_start))
        self._past.have_read(read)
        self._recollection = self._past.recall()

    def judge(self, own_start: int | None = None) -> Judged:
        """The caller holds the archive's lock. Earlier turns that it lacks are archived."""
        past = Past(self._under, self._call, self._place(own_start))
        found = self._recollection if past.is_same_as(self._past) else past.recall()
        place = archive_unseen(self._under, self._call, past.place, found)
        return self._judged(place, found, len(past.place.unseen))

    def judge_ahead(self) -> Judged | None:
        """With no lock held, so that turns can share a commit. It counts only if `still_holds`.

        None unless the conversation has an id and its memory is carried, with no turn missing.
        """
        if not self._call.row.conversation or self._recollection.is_rebuilt or self._notes:
            return None
        return self._judged(self._past.place, self._recollection, turns_unseen=0)

    def still_holds(self) -> bool:
        """Whether nothing has come before it since it was placed. Ask under the archive's lock."""
        call = self._call
        if lost_turns(call.rulebook, call.row.conversation):
            return False
        return is_next_turn(call, self._past.place.previous, self._under.revision.pk)

    def _judged(self, place: Place, found: Recollection, turns_unseen: int) -> Judged:
        before = found.memories[-1]
        evidence = before.added_to(self._evidence)
        decision = self._under.evaluator.decide(observed_of(evidence))
        is_unread = any(is_unanswered(evidence[name]) for name in self._under.facts_behind_memory)
        standing = Standing(
            previous=place.previous,
            trail=place.trail,
            number=found.turns_archived + turns_unseen + 1,
            basis=self._basis(place, found, decision),
            is_provisional=is_unread or waits_for_a_model(before),
        )
        return Judged(self._under, self._call.row, evidence, decision, standing)

    def drop_notes(self) -> None:
        """Of the lost turns that it accounted for. Call it once the decision is committed."""
        drop_notes(self._call.rulebook, self._call.row.conversation, self._notes)

    def _place(self, own_start: int | None) -> Place:
        call = self._call
        if not call.row.conversation:
            return place_by_history(call)
        place = place_by_id(call, own_start)
        notes = lost_turns(call.rulebook, call.row.conversation)
        self._notes = list(notes)
        if not notes:
            return place
        rows = [call.row, *(turn.row for turn in place.unseen)]
        arrived = {call.words}.union(*map(_words_in, rows))
        stamps = [stamp for words, stamp in notes.items() if words not in arrived]
        # A note outlasts the commit of the turn that accounts for it, if only briefly.
        archived = TurnRecord.objects.filter(rulebook=call.rulebook, shown=hash_of(""))
        lost = [
            EarlierTurn.lost(each) for each in stamps if not archived.filter(said=each).exists()
        ]
        return replace(place, unseen=(*place.unseen, *lost))

    def _basis(self, place: Place, found: Recollection, decision: Decision) -> Basis:
        if any(decision.facts[name] is None for name in self._under.evaluator.rulebook.remembered):
            return Basis.UNKNOWN
        if place.previous is None:
            return Basis.NEW
        return Basis.REBUILT if found.is_rebuilt else Basis.CARRIED


def _words_in(row: CaseRow) -> set[str]:
    """A message that got no reply may come again as the start of the next."""
    messages = [row.message, *(turn.text for turn in row.turns if turn.speaker == "patient")]
    return {words_of(message) for message in messages if message}
