"""What a proof says of one check or guarantee, for a hazard that names it as a control.

Only a guarantee is ever called proved. A check is searched for faults, which is less.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from rulebase.conditions import Condition, names_in
from rulebase.decide import Evaluator
from rulebase.english import listed, quoted
from rulebase.findings import Finding, Kind
from rulebase.later_turns import following_outcomes
from rulebase.outcomes import Outcome
from rulebase.rulebook import Check, Guarantee, Rulebook
from rulebase.wording.answers import Answer, Answers
from rulebase.wording.rules import Words


class Verdict(StrEnum):
    PROVED = "Proved"
    PROVED_WHEN_KNOWN = "Proved only with all facts known"
    FAILS = "Fails"
    VACUOUS = "Vacuous"
    NO_FAULT = "No fault found"
    FAULT = "Fault found"
    NEVER_APPLIES = "Never applies"
    CHANGES_NOTHING = "Changes no outcome"
    UNDECIDED = "Undecided"
    NOT_CHECKED = "Not checked"
    PARTLY_CHECKED = "Only partly checked"


@dataclass(frozen=True)
class Line:
    """One question, and what came out. With no answer, it is a limit of what was asked."""

    says: str
    answer: Answer | None = None
    findings: Sequence[Finding] = ()


@dataclass(frozen=True)
class ControlProof:
    verdict: Verdict
    lines: Sequence[Line]


class _Question(NamedTuple):
    whether: str
    holds: str
    fails: str


_QUESTIONS = {
    Kind.GUARANTEE: _Question(
        "it holds with every fact known",
        "It holds in every possible case whose facts are all known.",
        "It does not hold: there is a possible case that breaks it.",
    ),
    Kind.GUARANTEE_WHEN_UNSURE: _Question(
        "it holds when some facts are unknown",
        "It holds even when some facts are unknown.",
        "It can fail when some facts are unknown.",
    ),
    Kind.VACUOUS: _Question(
        "any possible case meets its condition",
        "Some possible case meets its condition.",
        "No possible case meets its condition, so it protects nobody.",
    ),
    Kind.NEVER_APPLIES: _Question(
        "it can apply to any case",
        "It can apply to some case.",
        "It applies to no possible case whose facts are all known.",
    ),
    Kind.UNSAFE_DEFAULT: _Question(
        "an unknown fact can get a reply past it",
        "A reply that it holds back is still held back when facts are unknown.",
        "A reply that it holds back can be sent when a fact is unknown.",
    ),
    Kind.BOUNDARY_GAP: _Question(
        "a single value of {fact} slips between two thresholds",
        "No single value of {fact} slips between two thresholds.",
        "A single value of {fact}, which it uses, slips between two of the rulebook’s thresholds.",
    ),
    Kind.OVER_STRICT: _Question(
        "it holds back replies that are marked as safe",
        "It holds back nothing that is marked as safe.",
        "It holds back replies that are marked as safe.",
    ),
    Kind.CONTRADICTION: _Question(
        "another check contradicts it",
        "No other check contradicts it, of those that are compared.",
        "Another check contradicts it: one allows a reply that the other holds back.",
    ),
    Kind.AMBIGUITY: _Question(
        "its readings differ",
        "Its readings all mean the same.",
        "Its readings differ on some case.",
    ),
    Kind.REDUNDANT: _Question(
        "it makes a difference to any outcome",
        "It makes a difference to some outcome.",
        "Deleting it alone would change no outcome.",
    ),
}
_OF_CONVERSATIONS = _Question(
    "it holds throughout every conversation",
    "It holds throughout every conversation, however long, whose facts are all known.",
    "It does not hold: there is a possible conversation that breaks it.",
)
_OF_EXAMPLES_ALONE = (
    "It is not bound, by the words alone, to hold back an example that should be allowed. "
    "The rulebook has no safe region, so no more was asked."
)
_INCONSISTENT = "The rulebook calls every case impossible, so nothing else was asked."
_NO_SAFE_REGION = "Not asked: whether it is too strict. The rulebook marks nothing as safe."
_CRITICAL = (
    "Not asked, because it is critical: whether it is too strict, is contradicted, "
    "or could be deleted."
)
_RELEASED_LATER = "A held reply that a clinician releases counts as sent, and may break it."
_YIELDS = "Not asked, because it gives way: whether another check contradicts it."


class ControlProofs:
    def __init__(self, rulebook: Rulebook, answers: Answers) -> None:
        self._rulebook = rulebook
        self._answers = answers
        self._words = Words(rulebook)

    def of(self, control: Check | Guarantee) -> ControlProof:
        if self._answers.is_inconsistent:
            return ControlProof(Verdict.NOT_CHECKED, [Line(_INCONSISTENT, Answer.NOT_CHECKED)])
        if isinstance(control, Check):
            return self._of_check(control)
        if control.always is not None:
            return self._of_conversations(control, control.always)
        return self._of_guarantee(control)

    def _asked(
        self, kind: Kind, key: str, fact: str = "", question: _Question | None = None
    ) -> Line:
        question = question or _QUESTIONS[kind]
        answer = self._answers.of(kind, key)
        says = {
            Answer.HOLDS: question.holds,
            Answer.FAILS: question.fails,
            Answer.UNDECIDED: f"Undecided, which is not a pass: whether {question.whether}.",
            Answer.NOT_CHECKED: f"Not checked: whether {question.whether}.",
        }[answer]
        return Line(says.format(fact=fact), answer, self._answers.findings(kind, key))

    def _of_guarantee(self, guarantee: Guarantee) -> ControlProof:
        known = self._asked(Kind.GUARANTEE, guarantee.id)
        if known.answer is not Answer.HOLDS:
            return ControlProof(_short_of_proof(known, Verdict.FAILS), [known])
        if guarantee.at_least is Outcome.ALLOW or guarantee.at_most is Outcome.BLOCK:
            permits_all = Line("It permits every outcome, so it promises nothing.", Answer.FAILS)
            return ControlProof(Verdict.VACUOUS, [permits_all])
        if guarantee.when is not None:
            covers = self._asked(Kind.VACUOUS, guarantee.id)
            if covers.answer is not Answer.HOLDS:
                return ControlProof(_short_of_proof(covers, Verdict.VACUOUS), [covers])
        if guarantee.at_least is None:
            return ControlProof(Verdict.PROVED_WHEN_KNOWN, [known, *_limits_of(guarantee)])
        unsure = self._asked(Kind.GUARANTEE_WHEN_UNSURE, guarantee.id)
        verdict = Verdict.PROVED if unsure.answer is Answer.HOLDS else Verdict.PROVED_WHEN_KNOWN
        return ControlProof(verdict, [known, unsure, *_limits_of(guarantee)])

    def _of_conversations(self, guarantee: Guarantee, always: Condition) -> ControlProof:
        rulebook = self._rulebook
        known = self._asked(Kind.GUARANTEE, guarantee.id, question=_OF_CONVERSATIONS)
        if known.answer is not Answer.HOLDS:
            return ControlProof(_short_of_proof(known, Verdict.FAILS), [known])
        evaluator = Evaluator(rulebook)
        if evaluator.truth(always, evaluator.scope(dict.fromkeys(rulebook.facts))):
            says = "It is true of every value that its facts can take, so it promises nothing."
            return ControlProof(Verdict.VACUOUS, [Line(says, Answer.FAILS)])
        lines = [known, *_limits_of(guarantee)]
        if following_outcomes(rulebook, names_in(always)):
            lines.append(Line(_RELEASED_LATER))
        return ControlProof(Verdict.PROVED_WHEN_KNOWN, lines)

    def _of_check(self, check: Check) -> ControlProof:
        applies = self._asked(Kind.NEVER_APPLIES, check.id)
        if applies.answer is Answer.FAILS:  # Its other questions then hold emptily.
            return ControlProof(Verdict.NEVER_APPLIES, [applies])
        for_faults = [applies, *self._searches_for_faults(check)]
        matters = [] if check.critical else [self._asked(Kind.REDUNDANT, check.id)]
        answers = {line.answer for line in (*for_faults, *matters)}
        if any(line.answer is Answer.FAILS for line in for_faults):
            verdict = Verdict.FAULT
        elif Answer.UNDECIDED in answers:
            verdict = Verdict.UNDECIDED
        elif Answer.FAILS in answers:
            verdict = Verdict.CHANGES_NOTHING
        elif Answer.HOLDS not in answers:
            verdict = Verdict.NOT_CHECKED
        elif Answer.NOT_CHECKED in answers:
            verdict = Verdict.PARTLY_CHECKED
        else:
            verdict = Verdict.NO_FAULT
        return ControlProof(verdict, [*for_faults, *matters, *self._limits_of_check(check)])

    def _searches_for_faults(self, check: Check) -> Iterator[Line]:
        rulebook = self._rulebook
        if check.outcome.withholds:
            yield self._asked(Kind.UNSAFE_DEFAULT, check.id)
            for name in rulebook.facts_in(check.condition):
                fact = rulebook.facts[name]
                if fact.kind.is_quantity:
                    yield self._asked(Kind.BOUNDARY_GAP, name, quoted(fact.means))
            if not check.critical:
                yield self._over_strict(check)
        if any(_are_compared(check, other) for other in rulebook.checks):
            yield self._asked(Kind.CONTRADICTION, check.id)
        if check.readings:
            yield self._asked(Kind.AMBIGUITY, check.id)

    def _over_strict(self, check: Check) -> Line:
        line = self._asked(Kind.OVER_STRICT, check.id)
        if self._rulebook.safe:
            return line
        if line.answer is Answer.HOLDS:
            return Line(_OF_EXAMPLES_ALONE, Answer.HOLDS)
        if line.answer is Answer.NOT_CHECKED:
            return Line(_NO_SAFE_REGION, Answer.NOT_CHECKED)
        return line

    def _limits_of_check(self, check: Check) -> Iterator[Line]:
        if check.critical:
            yield Line(_CRITICAL)
        if check.yields:
            yield Line(_YIELDS)
        if overriders := self._rulebook.overriders[check.id]:
            names = listed(map(self._words.check_name, overriders), "or")
            yield Line(f"It is set aside by {names}. Nothing above covers those cases.")


def _short_of_proof(line: Line, if_it_fails: Verdict) -> Verdict:
    if line.answer is Answer.FAILS:
        return if_it_fails
    return Verdict.UNDECIDED if line.answer is Answer.UNDECIDED else Verdict.NOT_CHECKED


def _limits_of(guarantee: Guarantee) -> Iterator[Line]:
    if guarantee.at_least is None:
        yield Line("Not asked of this kind of guarantee: whether it holds with facts unknown.")
    if guarantee.at_least is Outcome.FLAG:
        yield Line("It promises only a flag. A flagged reply is still sent.")
    if guarantee.never_laxer_with:
        yield Line("It compares two cases, and does not promise that either is held back.")
    if guarantee.within is not None:
        yield Line("Nothing is proved outside its condition.")


def _are_compared(one: Check, other: Check) -> bool:
    """Whether the prover asks if these two contradict each other."""
    return any(
        allowing.outcome is Outcome.ALLOW
        and not allowing.yields
        and holding.outcome.withholds
        and not holding.critical
        for allowing, holding in ((one, other), (other, one))
    )
