"""Whether a patch may be offered for a finding. Where the patch came from plays no part."""

from collections.abc import Callable, Collection, Iterator, Mapping
from enum import StrEnum

from rulebase.conditions import Condition, names_in
from rulebase.decide import decide
from rulebase.facts import Observed
from rulebase.findings import Change, Finding, Kind, Proof, Status
from rulebase.formats.rulebooks import content_hash, to_data
from rulebase.later_turns import names_feeding
from rulebase.outcomes import Outcome
from rulebase.proof.comparison import compare
from rulebase.proof.prover import TIMEOUT_SECONDS, prove
from rulebase.readings import fields_for_reading
from rulebase.repair.places import comparisons_in
from rulebase.repair.protected import has_calling_blocks, only_promises_less, touches_protected
from rulebase.rulebook import Check, Rulebook
from rulebase.wording.fixes import loses_a_call

ModelFacts = Callable[[Rulebook], Mapping[str, Mapping[str, Observed]]]
_FIXED_BY_DELETING = (Kind.NEVER_APPLIES, Kind.REDUNDANT)
_TOO_LAX = (Kind.UNSAFE_DEFAULT, Kind.GUARANTEE_WHEN_UNSURE, Kind.BOUNDARY_GAP)


class Refusal(StrEnum):
    """Each completes "A patch was refused because it…"."""

    INVALID = "was not a valid check"
    PROTECTED = "changed something that a fix may not touch"
    SILENCES = "only stopped the question from being asked"
    CRITICAL = "weakened a critical check"
    REMAINS = "left the fault in place"
    PROMISE = "broke a guarantee or an example"
    NEW_FAULT = "caused a new fault"
    RELEASES = "sent replies that are now held back, when the fault is that too many are sent"
    CALLS_NOBODY = "stopped a clinician from being called, when the fault is that too many are sent"
    UNDECIDED = "could not be proved in time"
    LOSES_A_TEST = "removed a check’s only test of a number"
    TOO_LARGE = "was larger than a rulebook may be"
    EMPTIES = "left a safe region or a guarantee with no case to cover"
    MEMORY = "changed what a critical check remembers from earlier turns"


class RefusedPatchError(Exception):
    def __init__(self, refusal: Refusal) -> None:
        super().__init__(refusal)
        self.refusal = refusal


class Vetter:
    def __init__(
        self,
        rulebook: Rulebook,
        finding: Finding,
        *,
        timeout_seconds: float = TIMEOUT_SECONDS,
        model_facts: ModelFacts = lambda rulebook: {},
    ) -> None:
        self._rulebook = rulebook
        self._finding = finding
        self._timeout_seconds = timeout_seconds
        self._model_facts = model_facts
        self._proved: dict[str, list[Finding]] = {}

    def vet(self, patched: Rulebook) -> Change:
        """How the patch compares with the rulebook.

        Raises RefusedPatchError if it may not be offered.
        """
        for refusal in self._refusals(patched):
            raise RefusedPatchError(refusal)
        change = self._compare(self._rulebook, patched)
        view = change.witnesses.get("looser")  # It is a released reply whenever there is one.
        if view:
            was_held = decide(self._rulebook, view).outcome.withholds
            is_held = decide(patched, view).outcome.withholds
            if was_held and not is_held and self._is_about_laxness():
                raise RefusedPatchError(Refusal.RELEASES)
        must_keep_calls = has_calling_blocks(self._rulebook) and self._is_about_laxness()
        if must_keep_calls and loses_a_call(change.witnesses):
            raise RefusedPatchError(Refusal.CALLS_NOBODY)
        return change

    def vet_remedy(self, patched: Rulebook) -> Change:
        """As `vet`, for a remedy. It may promise less than before, but may change no outcome."""
        if not only_promises_less(self._rulebook, patched):
            raise RefusedPatchError(Refusal.PROTECTED)
        for refusal in self._refusals_by_proof(patched):
            raise RefusedPatchError(refusal)
        change = self._compare(self._rulebook, patched)
        if change.witnesses:
            raise RefusedPatchError(Refusal.PROTECTED)
        return change

    def faults_removed(self, patched: Rulebook) -> int:
        """Of a patch that has passed. It may have removed more than the fault it was meant for."""
        left = {each.key for each in self._findings(patched)}
        faults = [each for each in self._findings(self._rulebook) if each.status is Status.FAILS]
        return sum(each.key not in left for each in faults)

    def new_faults(self, patched: Rulebook) -> list[Finding]:
        had = {each.key for each in self._findings(self._rulebook) if each.status is Status.FAILS}
        findings = self._findings(patched)
        return [each for each in findings if each.status is Status.FAILS and each.key not in had]

    def remaining(self, patched: Rulebook) -> Finding | None:
        """The finding as it stands after the patch, with a fresh counterexample."""
        findings = self._prove(patched, [self._finding.kind]).findings
        return next((each for each in findings if each.key == self._finding.key), None)

    def brought_to_light(self, patched: Rulebook) -> Finding | None:
        """Once a guarantee holds, it is also asked whether it holds when facts are unknown."""
        if self._finding.kind is not Kind.GUARANTEE:
            return None
        wanted = (Kind.GUARANTEE_WHEN_UNSURE, self._finding.about, Status.FAILS)
        findings = self._prove(patched, [Kind.GUARANTEE_WHEN_UNSURE]).findings
        return next(
            (each for each in findings if (each.kind, each.about, each.status) == wanted), None
        )

    def _refusals(self, patched: Rulebook) -> Iterator[Refusal]:
        if touches_protected(self._rulebook, patched):
            yield Refusal.PROTECTED
        if self._silences(patched):
            yield Refusal.SILENCES
        if any(self._weakens(check, patched) for check in self._rulebook.checks if check.critical):
            yield Refusal.CRITICAL
        if _changes_critical_memory(self._rulebook, patched):
            yield Refusal.MEMORY
        if any(self._loses_a_test(check, patched) for check in self._rulebook.checks):
            yield Refusal.LOSES_A_TEST
        yield from self._refusals_by_proof(patched)

    def _refusals_by_proof(self, patched: Rulebook) -> Iterator[Refusal]:
        before = {each.key: each.status for each in self._findings(self._rulebook)}
        findings = self._findings(patched)
        for each in findings:
            if each.key == self._finding.key:
                yield Refusal.UNDECIDED if each.status is Status.UNDECIDED else Refusal.REMAINS
        new = [
            each for each in findings if each.status not in (Status.ADVICE, before.get(each.key))
        ]
        new_faults = {each.kind for each in new if each.status is Status.FAILS}
        if new_faults & {Kind.GUARANTEE, Kind.EXAMPLE}:
            yield Refusal.PROMISE
        if Kind.VACUOUS in new_faults:
            yield Refusal.EMPTIES
        if new_faults:
            yield Refusal.NEW_FAULT
        # A question that was undecided before as well may hide a fault that the patch caused.
        if new or any(each.status is Status.UNDECIDED for each in findings):
            yield Refusal.UNDECIDED

    def _findings(self, rulebook: Rulebook) -> list[Finding]:
        key = content_hash(rulebook)
        if key not in self._proved:
            self._proved[key] = self._prove(rulebook, tuple(Kind)).findings
        return self._proved[key]

    def _loses_a_test(self, was: Check, patched: Rulebook) -> bool:
        """Whether the check no longer looks at a number that it compared, such as the heart rate.

        The author may have asked for that: by a reading, or by a guarantee about that number.
        """
        now = patched.check_by_id.get(was.id)
        if now is None or now.condition == was.condition or self._finding.kind is Kind.AMBIGUITY:
            return False
        compared = {name for test in comparisons_in(was.condition) for name in names_in(test)}
        lost = compared.difference(patched.names_under(now.condition))
        for guarantee in self._rulebook.guarantees:
            if self._finding.kind is Kind.GUARANTEE and (guarantee.id,) == self._finding.about:
                lost.discard(str(guarantee.never_laxer_with))
        facts = self._rulebook.facts
        return any(name not in facts or facts[name].kind.is_quantity for name in lost)

    def _silences(self, patched: Rulebook) -> bool:
        """Whether the patch only stops a question from being asked.

        The prover asks less about a check that is gone, critical, yielding, no longer withholding
        or without readings.
        """
        old = self._rulebook.check_by_id
        for check in patched.checks:
            was_critical = check.id in old and old[check.id].critical
            was_yielding = check.id in old and old[check.id].yields
            if (check.critical and not was_critical) or check.yields != was_yielding:
                return True
        return any(
            _escapes_question(was, patched.check_by_id.get(was.id), self._finding)
            for was in old.values()
        )

    def _weakens(self, was: Check, patched: Rulebook) -> bool:
        """Whether the patch weakens this check, taken alone.

        Its facts' assumptions, its terms and its calculations can weaken it, as its own fields can.
        """
        now = patched.check_by_id.get(was.id)
        if now is None or not now.critical or now.fallback != was.fallback:
            return True
        if _alone(self._rulebook, was) == _alone(patched, now):
            return False
        # Firing calls a clinician urgently and being unsure does not,
        # so firing is compared apart from the outcome.
        firing = {"outcome": Outcome.BLOCK, "if_unsure": "skip", "calls_clinician": False}
        for fields in ({}, firing):
            before = _alone(self._rulebook, was, **fields)
            after = _alone(patched, now, **fields)
            if self._compare(before, after).witnesses.keys() - {"stricter"}:
                return True
        return False

    def _is_about_laxness(self) -> bool:
        finding = self._finding
        if finding.kind is Kind.GUARANTEE:
            return all(
                each.at_most is None
                for each in self._rulebook.guarantees
                if (each.id,) == finding.about
            )
        return finding.kind in _TOO_LAX

    def _prove(self, rulebook: Rulebook, kinds: Collection[Kind]) -> Proof:
        return prove(
            rulebook,
            kinds,
            timeout_seconds=self._timeout_seconds,
            model_facts=self._model_facts(rulebook),
            prefer_reachable=False,
        )

    def _compare(self, old: Rulebook, new: Rulebook) -> Change:
        change = compare(old, new, timeout_seconds=self._timeout_seconds)
        if change.verdict in ("undecided", "not_checked"):
            raise RefusedPatchError(Refusal.UNDECIDED)
        return change


def _changes_critical_memory(old: Rulebook, new: Rulebook) -> bool:
    """An assumption reaches later turns through updates, where no comparison can follow it."""
    critical = old.facts_in(*(check.condition for check in old.checks if check.critical))
    feeding = [name for name in names_feeding(old, critical) if name in old.facts]
    return any(old.facts[name].assume != new.facts[name].assume for name in feeding)


def _alone(rulebook: Rulebook, check: Check, **fields: object) -> Rulebook:
    """It decides one turn, so a remembered fact is taken as supplied."""
    names = rulebook.names_under(check.condition)
    facts = {name: rulebook.facts[name] for name in names if name in rulebook.facts}
    for name in facts.keys() & rulebook.remembered.keys():
        facts[name] = facts[name].model_copy(update={"read": None})
    alone = {
        "id": check.id,
        "trigger": check.condition,
        "outcome": check.outcome,
        "if_unsure": check.if_unsure,
        "calls_clinician": check.calls_clinician or rulebook.blocks_call_clinician,
    }
    return Rulebook.model_validate(
        {
            "lists": rulebook.lists,
            "facts": facts,
            "terms": {name: rulebook.terms[name] for name in names if name in rulebook.terms},
            "calculations": {
                name: rulebook.calculations[name] for name in names if name in rulebook.calculations
            },
            "checks": [alone | {"critical": True} | fields],
        }
    )


def _escapes_question(was: Check, now: Check | None, finding: Finding) -> bool:
    """Whether one check changed so that the prover asks less of it. None is a deleted check."""
    is_subject = finding.about == (was.id,)
    if now is None:
        return not (is_subject and finding.kind in _FIXED_BY_DELETING)
    if is_subject and finding.kind is Kind.AMBIGUITY:
        return (now.condition, now.outcome) not in _ways_to_read(was)
    if now.readings != was.readings:
        return True
    asked_by_outcome = finding.kind in (Kind.OVER_STRICT, Kind.CONTRADICTION, Kind.UNSAFE_DEFAULT)
    if was.id not in finding.about or not asked_by_outcome:
        return False
    withholding_changed = was.outcome.withholds != now.outcome.withholds
    allowing_changed = (was.outcome is Outcome.ALLOW) != (now.outcome is Outcome.ALLOW)
    return withholding_changed or allowing_changed


def _ways_to_read(check: Check) -> Iterator[tuple[Condition, Outcome]]:
    """Each reading as the whole rule, and as a change to only what the readings disagree on."""
    for reading in check.readings:
        fields = to_data(check) | {"critical": False, "yields": False}
        chosen = Check.model_validate(fields | fields_for_reading(check, reading))
        yield reading.when, reading.outcome
        yield chosen.condition, chosen.outcome
