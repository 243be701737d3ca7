"""Sharing a proof's budget among its questions, so that hard ones cannot crowd out easy ones.

In the first round, each question may take a small share of the time that is left. Nearly every
proof ends there. Questions that were cut short are asked again in later rounds, with all the rest.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from rulebase.findings import About, Finding, Kind, Status
from rulebase.proof.budget import UndecidedError, checkpoint, is_out_of_time, time_left, within

# Asking gives a finding, or None if the theorem holds there.
Ask = Callable[[], Finding | None]
# Each theorem yields its questions. One that needs no solver comes with its answer instead.
Asked = Iterator[tuple[About, Ask | Finding | None]]
_MOST_SHARES = 100


class _NoQuestionError(Exception):
    """Its premise is false."""


@dataclass(slots=True)
class Answer:
    about: About
    finding: Finding | None
    # Its share of time ran out. If it shows a fault, more facts may be blamed than need be.
    was_cut_short: bool = False

    @property
    def is_undecided(self) -> bool:
        return self.finding is not None and self.finding.status is Status.UNDECIDED


def in_rounds(
    kinds: list[Kind], asked: Callable[[Kind], Asked], forget_searches: Callable[[], None]
) -> dict[Kind, list[Answer]]:
    answers: dict[Kind, list[Answer]] = {}
    for kind in kinds:
        answers[kind] = first_answers(kind, asked(kind))
        if kind is Kind.INCONSISTENT:
            finding = answers[kind][0].finding
            if finding is not None and finding.status is Status.FAILS:
                return answers
    # The other answers rest on the base world, so consistency is not asked again.
    others = [kind for kind in kinds if kind is not Kind.INCONSISTENT]
    while not is_out_of_time():
        cut_short = {kind: sum(each.was_cut_short for each in answers[kind]) for kind in others}
        waiting = sum(cut_short.values())
        if not waiting:
            break
        forget_searches()
        for kind in filter(cut_short.get, others):
            answers[kind] = better_answers(kind, asked(kind), answers[kind], waiting)
            waiting -= cut_short[kind]
    return answers


def first_answers(kind: Kind, asked: Asked) -> list[Answer]:
    """Half of the time that is left is kept for the other theorems."""
    # Consistency is one question, and all the others build on its answer.
    shares = 1 if kind is Kind.INCONSISTENT else _MOST_SHARES
    with within(time_left() / 2):
        answers = [_answer(kind, about, ask, shares) for about, ask in asked]
    return [answer for answer in answers if answer is not None]


def better_answers(kind: Kind, asked: Asked, earlier: list[Answer], waiting: int) -> list[Answer]:
    """Asks again what was cut short. `waiting` counts such questions, with later theorems'."""
    answers = {answer.about: answer for answer in earlier}
    again = {answer.about for answer in earlier if answer.was_cut_short}
    for about, ask in asked:
        if about in again:
            answer = _answer(kind, about, ask, min(waiting, _MOST_SHARES))
            waiting -= 1
            if answer is None:
                continue
            again.remove(about)
            if answer.is_undecided and not answers[about].is_undecided:
                answers[about].was_cut_short = False  # The fault that was found stands.
            else:
                answers[about] = answer
    # What is still unanswered has turned out to have a false premise.
    return [answer for about, answer in answers.items() if about not in again]


def provided(premise: Callable[[], bool], about: About, ask: Ask) -> Asked:
    """A question that is asked only if its premise is true.

    A premise that is not settled quickly becomes part of the question, and shares its time.
    """

    def ask_both() -> Finding | None:
        if not premise():
            raise _NoQuestionError
        return ask()

    try:
        with within(time_left() / _MOST_SHARES):
            is_asked = premise()
    except UndecidedError:
        yield about, ask_both
    else:
        if is_asked:
            yield about, ask


def _answer(kind: Kind, about: About, ask: Ask | Finding | None, shares: int) -> Answer | None:
    checkpoint()
    if not callable(ask):
        return Answer(about, ask)
    seconds = time_left() / shares
    with within(seconds):
        try:
            if seconds <= 0:
                raise UndecidedError
            finding = ask()
        except _NoQuestionError:
            return None
        except UndecidedError:
            finding = Finding(kind, about, Status.UNDECIDED)
        return Answer(about, finding, was_cut_short=finding is not None and is_out_of_time())
