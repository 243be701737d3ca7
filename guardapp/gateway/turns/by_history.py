"""Placing a turn that comes with its history and no id.

Two patients may have the same history, so memory rests on its words alone. An archived turn is
taken for one of them only if that brings in nothing that was supplied for, or said to, another.
"""

from collections.abc import Sequence
from dataclasses import replace

from django.db.models import QuerySet

from guardapp.archive.cases import short_hash
from guardapp.archive.models import MISSING_TURN
from guardapp.gateway.models import TurnRecord
from guardapp.gateway.turns.calls import EarlierTurn, TurnCall, hash_of
from guardapp.gateway.turns.places import Place, longer_trail

# Two conversations are unlikely to share a passage of this many characters.
_DISTINCTIVE_LENGTH = 200
_MOST_CANDIDATES = 20


def place_by_history(call: TurnCall) -> Place:
    history = call.history
    start = _opening(call, previous=None)
    if not history:
        return _opening(call, MISSING_TURN) if _opens_with_a_reply(call) else start
    trails = _trails(start.trail, history)
    # Its opening is known if its first two turns, or its only one, began some conversation.
    is_known_opening = _records(call).filter(trail=trails[:2][-1]).exists()
    if not is_known_opening and (cut := _place_if_cut_short(call)):
        return cut
    return _furthest(call, start, history)


def _records(call: TurnCall) -> QuerySet[TurnRecord]:
    return TurnRecord.objects.filter(rulebook=call.rulebook).exclude(trail="")


def _opening(call: TurnCall, previous: int | None) -> Place:
    """The greeting is part of the trail, since a short answer takes its subject from it."""
    return Place(previous, trail=short_hash("trail/1", str(previous), hash_of(call.greeting)))


def _trails(trail: str, turns: Sequence[EarlierTurn]) -> list[str]:
    """After each of the turns."""
    trails = []
    for turn in turns:
        trail = longer_trail(trail, turn.said, turn.shown)
        trails.append(trail)
    return trails


def _furthest(call: TurnCall, start: Place, turns: Sequence[EarlierTurn]) -> Place:
    """After the last of these turns that is archived in a case which this patient may share."""
    trails = _trails(start.trail, turns)
    unseen: list[EarlierTurn] = []
    known = set(trails[-1:])
    for turn, trail in reversed(list(zip(turns, trails, strict=True))):
        alike = _turns_with(call, trail) if trail in known else []
        if alike and _may_be_shared(alike):
            return Place(alike[0].position, tuple(reversed(unseen)), trail)
        if not unseen:
            # Many patients share an opening, so earlier trails are looked up only when needed.
            found = _records(call).filter(trail__in=trails[:-1]).values_list("trail", flat=True)
            known = set(found.distinct())
        unseen.append(replace(turn, was_delivered=alike[0].was_delivered) if alike else turn)
    return replace(start, unseen=tuple(reversed(unseen)))


def _turns_with(call: TurnCall, trail: str) -> list[TurnRecord]:
    """Enough of them to tell one from several. If its last text was a fallback, those are first."""
    alike = _records(call).filter(trail=trail).order_by("was_delivered", "was_decided")
    return list(alike[:2])


def _may_be_shared(alike: Sequence[TurnRecord]) -> bool:
    """A turn that came in a history is only its words. A decided one is one patient's."""
    first = alike[0]
    return not first.was_decided or (len(alike) == 1 and not first.rests_on_supplied_facts)


def _opens_with_a_reply(call: TurnCall) -> bool:
    """Whether what seems a greeting was shown in answer to a patient, and has greeted nobody."""
    if not call.greeting:
        return False
    greeting = hash_of(call.greeting)
    if _records(call).filter(greeting=greeting).exists():
        return False
    replies = _records(call).filter(shown=greeting, was_decided=True)
    return replies.exclude(said=hash_of("")).exists()


def _place_if_cut_short(call: TurnCall) -> Place | None:
    """For a history that repeats the middle of a conversation that was decided here.

    It carries that conversation on only if there can be little doubt. Otherwise what came before
    it is unknown.
    """
    first, *rest = call.history
    alike = _records(call).filter(shown=first.shown, said=first.said, previous__isnull=False)
    candidates = list(alike.order_by("-position")[:_MOST_CANDIDATES])
    trails = {each: [each.trail, *_trails(each.trail, rest)] for each in candidates}
    ends = {each: own[-1] for each, own in trails.items()}
    starts = {own[:2][-1] for own in trails.values()}
    decided = _records(call).filter(trail__in={*ends.values(), *starts}, was_decided=True)
    found = set(decided.values_list("trail", flat=True).distinct())
    if not found and not _opens_with_a_reply(call):
        return None

    repeated = [each for each in candidates if ends[each] in found]
    length = sum(len(turn.chat.message) + len(turn.chat.reply) for turn in call.history)
    if len(repeated) == 1 and length >= _DISTINCTIVE_LENGTH and _may_be_shared(repeated):
        return _furthest(call, Place(repeated[0].position, trail=repeated[0].trail), rest)
    return _furthest(call, _opening(call, MISSING_TURN), call.history)
