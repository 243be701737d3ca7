"""What is remembered at a place in a conversation."""

from dataclasses import dataclass
from itertools import islice

from extraction.facts.asking import ReadTogether
from extraction.facts.observing import asks_for
from guardapp.archive.earlier_turns import turns_up_to
from guardapp.archive.memory import Recalled
from guardapp.exact_json import read_json
from guardapp.gateway.deciding import Signed
from guardapp.gateway.models import record_at
from guardapp.gateway.turns.calls import MOST_TURNS, TooManyTurnsError, TurnCall
from guardapp.gateway.turns.places import Place
from guardapp.gateway.turns.retelling import Retelling
from rulebase.memory import Memory, starting_memory

# Each lot's readings are stored as they come, so a call that runs out of time still helps the next.
_TURNS_READ_AT_A_TIME = 8


@dataclass(frozen=True)
class Recollection:
    turns_archived: int  # up to the place's `previous`
    # What is remembered after the place's `previous`, and then after each of its unseen turns.
    memories: list[Recalled]
    is_rebuilt: bool


class Past:
    """The turns before a place, as they are stored now.

    Usually the turn before holds this revision's memory, and nothing earlier is fetched.
    """

    def __init__(self, under: Signed, call: TurnCall, place: Place) -> None:
        self._under = under
        self.place = place
        self._carried: Memory | None = None
        self._turns = Retelling(under.evaluator.rulebook)
        self._turns_archived = 0
        self._ends = [place.previous]

        record = None if place.previous is None else record_at(call.rulebook, place.previous)
        if place.previous is None:
            self._carried = starting_memory(under.evaluator.rulebook)
        elif record and record.revision_id == under.revision.pk:
            self._carried = read_json(record.memory)
            self._turns_archived = record.number
            self._ends = [None]  # What is carried stands for all the turns so far.
        else:
            archived = turns_up_to(call.rulebook, [place.previous])
            self._turns.add_archived(call.rulebook, archived, words_alone=not call.row.conversation)
            self._turns_archived = self._turns.number_of(place.previous)
        if self._turns_archived + len(place.unseen) >= MOST_TURNS:
            raise TooManyTurnsError
        for turn in place.unseen:
            self._ends.append(self._turns.add_unseen(turn, self._ends[-1]))

    def is_same_as(self, other: "Past") -> bool:
        same_start = (self.place, self._carried) == (other.place, other._carried)
        return same_start and self._turns.delivered == other._turns.delivered

    def have_read(self, read: ReadTogether) -> None:
        """Has a model read what memory needs, until it stops answering. `read` stores answers."""
        facts = self._under.facts_behind_memory.items()
        cases = iter(self._turns.cases.values())
        while lot := list(islice(cases, _TURNS_READ_AT_A_TIME)):
            asks = asks_for(facts, [case.exchange for case in lot])
            if asks and None in read(asks):
                return

    def recall(self) -> Recollection:
        """From stored readings alone."""
        if self._carried is not None and not self.place.unseen:
            return Recollection(self._turns_archived, [Recalled(self._carried)], is_rebuilt=False)
        memories = self._turns.memories(self._under.evaluator, self._carried)
        after_each = [memories.after(position) for position in self._ends]
        return Recollection(self._turns_archived, after_each, is_rebuilt=True)
