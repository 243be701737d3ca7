"""The plain shapes of remembered facts, in which forms and sentences show them.

Each shape builds its part of the format, and is recognised again from that part alone. Whatever
has none of these shapes is shown as its list of updates.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from rulebase.conditions import Addend, AnyOf, Comparison, Condition, Constant, Name, Sum
from rulebase.conditions.logic import disjuncts
from rulebase.parts import Contents, Guarantee
from rulebase.remembered_read import IfReply, RememberedRead, Update

_YES = Constant(True)
_NO = Constant(False)
_ZERO = Sum.of(Decimal(0))


@dataclass(frozen=True)
class Event:
    """A turn in which a condition holds, and whose reply was sent or held back if that matters."""

    when: Condition
    if_reply: IfReply | None = None

    def giving(self, result: Condition | Sum) -> Update:
        return Update(when=self.when, if_reply=self.if_reply, to=result)


@dataclass(frozen=True)
class Latch:
    """It "becomes true when `begins`, until `ends`"."""

    begins: Event
    ends: Event | None = None
    ending_wins: bool = False  # in a turn in which both happen

    def read(self) -> RememberedRead:
        ending = self.ends.giving(_NO) if self.ends else None
        updates = _in_order(self.begins.giving(_YES), ending, self.ending_wins)
        return RememberedRead(start=False, updates=updates)


@dataclass(frozen=True)
class Count:
    """It "counts the turns in which `counts`, starting again when `restarts`"."""

    counts: Event
    restarts: Event | None = None
    restart_wins: bool = True  # in a turn in which both happen

    def read(self, name: str) -> RememberedRead:
        restart = self.restarts.giving(_ZERO) if self.restarts else None
        updates = _in_order(self.counts.giving(one_more(name)), restart, self.restart_wins)
        return RememberedRead(start=Decimal(0), updates=updates)


@dataclass(frozen=True)
class SoFar:
    """A yes/no fact or a term "at any point so far", which includes this turn."""

    name: str
    earlier: str  # the remembered fact that holds the turns before this one
    only_if_sent: bool  # whether an earlier turn counts only if its reply was sent

    @property
    def condition(self) -> Condition:
        return AnyOf((Name(self.name), Name(self.earlier)))


@dataclass(frozen=True)
class Promise:
    """Once `once`, the patient is never sent more than `most` replies in a row without `without`.

    A sent reply with `without` starts the count again. If it `settles` the promise, nothing more
    is owed until `once` happens again. Otherwise the promise lasts for the whole conversation.
    """

    once: Event
    most: int
    without: Condition
    since: str  # the remembered fact that says `once` has happened
    counter: str
    settles: bool = False

    @property
    def latch(self) -> Latch:
        """The shape of `since`."""
        if self.settles:
            return Latch(self.once, Event(self.without, "delivered"), ending_wins=True)
        return Latch(self.once)

    @property
    def count(self) -> Count:
        has_begun = AnyOf((self.once.when, Name(self.since)))
        return Count(Event(has_begun, "delivered"), Event(self.without, "delivered"))

    @property
    def due(self) -> Condition:
        """When this turn's reply must have `without`, or be held back, to keep the promise."""
        if self.most == 0:
            return self.count.counts.when
        return Comparison(Sum.of(self.counter), ">=", Sum.of(Decimal(self.most)))

    @property
    def always(self) -> Condition:
        return Comparison(Sum.of(self.counter), "<=", Sum.of(Decimal(self.most)))


def one_more(name: str) -> Sum:
    return Sum((Addend(Decimal(1), name), Addend(Decimal(1))))


def latch_of(memory: RememberedRead | None) -> Latch | None:
    if memory is None or memory.start is not False:
        return None
    results = [update.to for update in memory.updates]
    events = _events(memory)
    if results == [_YES]:
        return Latch(events[0])
    if results == [_YES, _NO]:
        return Latch(events[0], events[1])
    if results == [_NO, _YES]:
        return Latch(events[1], events[0], ending_wins=True)
    return None


def count_of(name: str, memory: RememberedRead | None) -> Count | None:
    """`name` is that of the fact itself. A count stops at the top of the fact's range."""
    if memory is None or memory.start != 0:
        return None
    step = one_more(name)
    commuted = Sum(step.addends[::-1])
    results = [step if update.to == commuted else update.to for update in memory.updates]
    events = _events(memory)
    if results == [step]:
        return Count(events[0])
    if results == [_ZERO, step]:
        return Count(events[1], events[0])
    if results == [step, _ZERO]:
        return Count(events[0], events[1], restart_wins=False)
    return None


def earlier_event(memory: RememberedRead | None) -> Event | None:
    """The event, if all that the fact says is that it happened in some earlier turn."""
    latch = latch_of(memory)
    if latch is None or latch.ends is not None or latch.begins.if_reply == "withheld":
        return None
    return latch.begins


def earlier_latch(name: str, only_if_sent: bool) -> Latch:
    """The shape of the `earlier` of a `SoFar`."""
    return Latch(Event(Name(name), "delivered" if only_if_sent else None))


def so_far_of(condition: Condition, rulebook: Contents) -> SoFar | None:
    """For "at no point so far", ask it of the part under the `not`."""
    match condition:
        case AnyOf((Name(first), Name(second))):
            for name, earlier in ((first, second), (second, first)):
                event = earlier_event(rulebook.remembered.get(earlier))
                if event and event.when == Name(name) and name not in rulebook.remembered:
                    return SoFar(name, earlier, only_if_sent=event.if_reply == "delivered")
    return None


def with_so_far_joined(parts: Sequence[Condition], rulebook: Contents) -> list[Condition]:
    """The parts of an `or`, with each two neighbours that say "so far" made into one part."""
    joined: list[Condition] = []
    for part in parts:
        if joined and so_far_of(pair := AnyOf((joined[-1], part)), rulebook):
            joined[-1] = pair
        else:
            joined.append(part)
    return joined


def promise_of(guarantee: Guarantee, rulebook: Contents) -> Promise | None:
    """None if the count stops before it could pass the limit: that promises nothing."""
    limit = _upper_limit(guarantee.always)
    if limit is None:
        return None
    counter, most = limit
    promise = promise_counted_by(counter, most, rulebook)
    highest = rulebook.facts[counter].max if promise else None
    return promise if highest is not None and highest > most else None


def promise_counted_by(counter: str, most: int, rulebook: Contents) -> Promise | None:
    """What a limit on this fact would promise, if its range went far enough."""
    count = count_of(counter, rulebook.remembered.get(counter))
    if count is None or count.restarts is None or not count.restart_wins:
        return None
    if {count.counts.if_reply, count.restarts.if_reply} != {"delivered"}:
        return None

    counted = disjuncts(count.counts.when)
    for since in (part.name for part in counted if isinstance(part, Name)):
        latch = latch_of(rulebook.remembered.get(since))
        if latch is None or latch.begins.if_reply == "withheld":
            continue
        settles = latch.ends is not None
        promise = Promise(latch.begins, most, count.restarts.when, since, counter, settles)
        if latch == promise.latch and {*counted} == {*disjuncts(promise.count.counts.when)}:
            return promise
    return None


def _upper_limit(always: Condition | None) -> tuple[str, int] | None:
    """The name and the most that it may be, if that is a whole number and all that is said."""
    match always:
        case Comparison(
            Sum(lone_name=str(name)), "<=" | "<" as operator, Sum(lone_number=Decimal() as limit)
        ) if limit == int(limit):
            most = int(limit) if operator == "<=" else int(limit) - 1
            return (name, most) if most >= 0 else None
    return None


def _events(memory: RememberedRead) -> list[Event]:
    return [Event(update.when, update.if_reply) for update in memory.updates]


def _in_order(main: Update, other: Update | None, other_wins: bool) -> tuple[Update, ...]:
    if other is None:
        return (main,)
    return (other, main) if other_wins else (main, other)
