"""For each guarantee and critical check, the facts whose misreading alone would release a reply.

The question is: is there a world that the subject covers and that is withheld, which is delivered,
and not suspect, once one fact is read as another value or as unknown?
"""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache

from rulebase.outcomes import Outcome
from rulebase.proof.budget import a_share, now, time_left
from rulebase.proof.conditions import Slot
from rulebase.proof.formulas import FALSE, TRUE, Formula
from rulebase.proof.prover import TIMEOUT_SECONDS
from rulebase.proof.questions import Question, Questions
from rulebase.proof.rerun import Codes, Rerun, confirm
from rulebase.proof.scenes import Scene
from rulebase.proof.solver import Solver, UndecidedError
from rulebase.reliance import (
    OF_A_NO,
    OF_A_YES,
    Misreading,
    Reliance,
    Subject,
    Way,
    Witness,
    facts_from_earlier_turns,
    families_of,
    subjects_of,
    way_of,
)
from rulebase.rulebook import Rulebook

# No question is begun once all of them together have had this many times one question's time.
TIMEOUTS_IN_THE_BUDGET = 6


def reliances(
    rulebook: Rulebook,
    *,
    timeout_seconds: float = TIMEOUT_SECONDS,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Reliance]:
    """One for each of `subjects_of`. Whatever Z3 has not settled in time is listed as undecided."""
    subjects = subjects_of(rulebook)
    if not subjects:
        return []
    inquiry = _Inquiry(rulebook, subjects, timeout_seconds)
    misreadings = [
        Misreading(name, way)
        for name, fact in rulebook.facts.items()
        # No reading of any other fact can change an outcome.
        if name in rulebook.deciding_facts
        for family in families_of(fact)
        for way in family
    ]
    protecting = []
    for subject in subjects:
        with a_share(len(subjects) + len(misreadings)):
            if inquiry.may_protect(subject):
                protecting.append(subject)
    pending = deque(
        (misreading, [each for each in protecting if each.only_fact in (None, misreading.fact)])
        for misreading in misreadings
    )
    done = 0
    while pending:
        progress(done, done + len(pending))
        misreading, asked = pending.popleft()
        with a_share(len(pending) + 1):
            unsettled = inquiry.settle(misreading, asked)
        done += 1
        if len(unsettled) > 1 and inquiry.has_time:
            # One hard subject should not leave the rest undecided, nor hold up other facts.
            pending.extend((misreading, [subject]) for subject in unsettled)
            continue
        for subject in unsettled:
            inquiry.answer(subject).undecided.append(misreading)
    for subject in subjects:
        answer = inquiry.answer(subject)
        answer.earlier = facts_from_earlier_turns(rulebook, subject, answer)
    return [inquiry.answer(subject) for subject in subjects]


class _Inquiry:
    def __init__(
        self, rulebook: Rulebook, subjects: Sequence[Subject], timeout_seconds: float
    ) -> None:
        self._deadline = now() + min(TIMEOUTS_IN_THE_BUDGET * timeout_seconds, time_left())
        self._rulebook = rulebook
        self._answers = {each: Reliance(each.section, each.id) for each in subjects}
        self._questions = Questions(rulebook)
        self._rerun = Rerun(rulebook)
        self._covers = cache(lambda subject: self._questions.world.holds(subject.when))
        self._solver = Solver(timeout_seconds)
        self._solver.require(self._questions.is_world)
        self._solver.declare(*self._questions.values.values())

    @property
    def has_time(self) -> bool:
        return now() < self._deadline

    def answer(self, subject: Subject) -> Reliance:
        return self._answers[subject]

    def may_protect(self, subject: Subject) -> bool:
        """Notes what the subject does when nothing is misread. In doubt, it may protect a reply."""
        answer = self.answer(subject)
        if subject.line is None:
            answer.protects_nothing = not subject.is_of_conversations
            return False
        covers = self._covers(subject)
        reaches = self._questions.world.reaches(subject.line)
        with suppress(UndecidedError):
            answer.protects_nothing = self._world_where((covers, reaches)) is None
        if subject.only_fact is None:
            with suppress(UndecidedError):
                world = self._world_where((covers, self._questions.formulas.no(reaches)))
                if world is not None:
                    confirm(self._rerun.holds(subject.when, self._rerun.evaluator.scope(world)))
                    confirm(self._rerun.outcome(world).rank < subject.line.rank)
                    answer.already_releases = True
        return not answer.protects_nothing

    def settle(self, misreading: Misreading, subjects: Sequence[Subject]) -> list[Subject]:
        """Notes the subjects from which this misreading releases a reply. Returns the undecided.

        They are asked about together, since one "no" then answers for most of them.
        """
        remaining = list(subjects)
        if not remaining or not self.has_time:
            return remaining
        f = self._questions.formulas
        can_happen, slot = self._misread(misreading)
        as_read = self._questions.world.varied({misreading.fact: slot})
        with self._solver.scope():
            while remaining:
                releases = f.any(*(self._releases(each, as_read) for each in remaining))
                try:
                    world = self._world_where((can_happen, f.no(as_read.suspect), releases))
                except UndecidedError:
                    return remaining
                if world is None:
                    break
                shown = self._rerun_witness(misreading, world, self._code_read(slot), remaining)
                remaining = [each for each in remaining if each not in shown]
        return []

    def _misread(self, misreading: Misreading) -> tuple[Formula, Slot]:
        """What must hold for the fact to be misread in this way, and what is then read."""
        f = self._questions.formulas
        name, way = misreading
        value = self._questions.values[name]
        unknown = Slot(value, known=FALSE)
        if way in OF_A_YES:
            return value, Slot(False) if way is Way.YES_AS_NO else unknown
        if way in OF_A_NO:
            return f.no(value), Slot(True) if way is Way.NO_AS_YES else unknown
        if way is Way.UNKNOWN:
            return TRUE, unknown
        read = f.variable("read", name, self._rulebook.facts[name].span)
        lower, higher = (read, value) if way is Way.TOO_LOW else (value, read)
        return f.no(f.at_most(higher, lower)), Slot(read)

    def _releases(self, subject: Subject, as_read: Scene) -> Formula:
        """The subject covers the world, which reaches its line. The case as read does not."""
        assert subject.line is not None
        f = self._questions.formulas
        reaches = self._questions.world.reaches(subject.line)
        return f.all(self._covers(subject), reaches, f.no(as_read.reaches(subject.line)))

    def _world_where(self, question: Question) -> Codes | None:
        if not self.has_time:
            raise UndecidedError
        if not self._solver.satisfiable(question):
            return None
        values = self._questions.values
        world = dict(zip(values, self._solver.codes(list(values.values())), strict=True))
        confirm(self._rerun.is_world(self._rerun.evaluator.scope(world), world))
        return world

    def _code_read(self, slot: Slot) -> int | None:
        """In the solver's latest solution."""
        if slot.known is FALSE:
            return None
        code = slot.code
        return self._solver.codes([code])[0] if isinstance(code, Formula) else code

    def _rerun_witness(
        self, misreading: Misreading, world: Codes, code: int | None, subjects: Sequence[Subject]
    ) -> list[Subject]:
        """Decides the world and the case as read, and notes each subject that they bear out."""
        evaluator = self._rerun.evaluator
        name = misreading.fact
        confirm(way_of(self._rulebook.facts[name], world[name], code) is misreading.way)
        truly = evaluator.decide_codes(world)
        as_read = evaluator.decide_codes({**world, name: code})
        confirm(not as_read.suspect)
        scope = evaluator.scope(world)
        shown = [
            subject
            for subject in subjects
            if _falls_below(subject.line, truly.outcome, as_read.outcome)
            and self._rerun.holds(subject.when, scope)
        ]
        confirm(shown)
        for subject in shown:
            answer = self.answer(subject)
            answer.releasing.append(misreading)
            answer.witnesses[misreading] = Witness(truly.facts, as_read.facts[name])
        return shown


def _falls_below(line: Outcome | None, before: Outcome, after: Outcome) -> bool:
    return line is not None and after.rank < line.rank <= before.rank
