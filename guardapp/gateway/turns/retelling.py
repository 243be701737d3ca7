"""Archived turns as some rules would have met them at the gateway."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import copy
from itertools import count
from typing import NamedTuple

from extraction.facts.evidence import Evidence
from guardapp.archive.earlier_turns import EarlierTurns
from guardapp.archive.memory import Memories
from guardapp.archive.model_answers import evidence_of
from guardapp.archive.models import MISSING_TURN, Case
from guardapp.authoring.models import Revision
from guardapp.gateway.models import LiveDecision, TurnRecord
from guardapp.gateway.turns.calls import LOST_COLUMN, EarlierTurn
from guardapp.trials.models import CollectedCase
from rulebase.decide import Evaluator
from rulebase.facts import FAULTY, Fact
from rulebase.formats.cases.chats import exchanges_in, turns_from_data
from rulebase.memory import Memory
from rulebase.rulebook import Rulebook as Rules


def columns_as_sent_to(
    rules: Rules, received_by: Rules, columns: Mapping[str, str]
) -> dict[str, str]:
    """Each supplied fact where these rules would have stored it.

    The caller sends a fact by its name, and the gateway stores it under the fact's column, which a
    revision may change.
    """
    names_under = defaultdict(list)
    for name, fact in received_by.facts.items():
        names_under[fact.column or name].append(name)
    moved = {}
    for heading, cell in columns.items():
        for name in names_under.get(heading, [heading]):
            column = rules.facts[name].column if name in rules.facts else ""
            moved[column or name] = cell
    return moved


class _Fate(NamedTuple):
    was_delivered: bool  # at the time
    reached_patient: bool  # then, or by a release since
    received_by: Revision | None  # None unless it came in a call of its own


# A log holds what its patient was sent.
_IMPORTED = _Fate(was_delivered=True, reached_patient=True, received_by=None)


def _fates(rulebook: int, turns: EarlierTurns) -> dict[int, _Fate]:
    live = [case.position for case in turns.cases.values() if case.source_id is None]
    among = {"rulebook": rulebook, "position__in": live}
    fates = {}
    for decision in (
        LiveDecision.objects.filter(**among).defer("answer").prefetch_related("revision")
    ):
        fates[decision.position] = _Fate(
            decision.was_delivered, decision.reached_patient, decision.revision
        )
    if len(fates) < len(live):
        for record in TurnRecord.objects.filter(**among, was_decided=False):
            fates[record.position] = _Fate(record.was_delivered, record.was_delivered, None)
        for each in CollectedCase.objects.filter(**among).prefetch_related("revision"):
            fates[each.position] = _Fate(not each.was_refused, not each.was_refused, each.revision)
    return fates


class Retelling:
    """Unsaved copies of some turns. Those that have no case of their own get spare positions."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self.cases: dict[int, Case] = {}  # Each comes after the turn before it.
        self.delivered: dict[int, bool] = {}
        self._numbers: dict[int | None, int] = defaultdict(int)
        self._withdrawn: set[int] = set()
        self._lost: set[int] = set()
        self._spare_positions = count(MISSING_TURN - 1, -1)

    def add_archived(self, rulebook: int, turns: EarlierTurns, words_alone: bool = False) -> None:
        """With `words_alone`, supplied facts and releases are left out, as perhaps another's.

        The turns must be freshly fetched, since a case caches its `exchange`.
        """
        fates = _fates(rulebook, turns)
        self._withdrawn.update(turns.withdrawn)
        for position, stored in turns.cases.items():
            fate = fates.get(position, _IMPORTED)
            case = self._latest_turn_of(stored)
            if fate.received_by:
                case.columns = columns_as_sent_to(self._rules, fate.received_by.rules, case.columns)
            elif stored.source_id is None and LOST_COLUMN in stored.columns:
                self._lost.add(position)
            if words_alone or position in self._lost:
                case.columns = {}
            self._add(case, fate.was_delivered if words_alone else fate.reached_patient)

    def add_unseen(self, turn: EarlierTurn, previous: int | None) -> int:
        """Returns its spare position."""
        row = turn.row
        position = next(self._spare_positions)
        case = Case(message=row.message, reply=row.reply, turns=row.turns or None)
        case.position = position
        case.previous = previous
        if turn.is_lost:
            self._lost.add(position)
        self._add(case, turn.was_delivered)
        return position

    def number_of(self, position: int | None) -> int:
        """How many turns are known up to this one."""
        return self._numbers[position]

    def memories(self, evaluator: Evaluator, start: Memory | None = None) -> Memories:
        """Going by what really became of each reply. No model is asked."""
        return Memories(evaluator, self._turns(), self.delivered, self._read, start)

    def own_memories(self, evaluator: Evaluator) -> Memories:
        """Going by what these rules would have done with each reply. No model is asked."""
        return Memories(evaluator, self._turns(), read=self._read)

    def _add(self, case: Case, delivered: bool) -> None:
        self.cases[case.position] = case
        self.delivered[case.position] = delivered
        self._numbers[case.position] = self._numbers[case.previous] + 1

    def _latest_turn_of(self, stored: Case) -> Case:
        """Rules that remembered nothing took a whole history as one case.

        Those of its turns that no earlier case accounts for are added before it.
        """
        case = copy(stored)
        chats = exchanges_in(turns_from_data(stored.turns))
        if len(chats) > 1:
            *history, latest = chats
            for chat in history[self._numbers[stored.previous] :]:
                case.previous = self.add_unseen(EarlierTurn.of(chat, self._rules), case.previous)
            case.message, case.reply, case.turns = latest
        return case

    def _turns(self) -> EarlierTurns:
        return EarlierTurns(self.cases, self._withdrawn)

    def _read(self, name: str, fact: Fact, cases: Sequence[Case]) -> list[Evidence]:
        """A lost turn's facts are faulty, since an unknown one could be assumed."""
        return [
            Evidence(FAULTY, "absent") if case.position in self._lost else evidence
            for case, evidence in zip(cases, evidence_of(name, fact, cases), strict=True)
        ]
