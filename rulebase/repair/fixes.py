"""Finding the fixes to offer for one finding."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

from rulebase import edits
from rulebase.errors import RulebookError
from rulebase.examples import read_example
from rulebase.findings import Change, Finding, Kind, Status
from rulebase.formats.rulebooks import content_hash, to_data
from rulebase.proof.budget import budget, is_out_of_time, now
from rulebase.proof.prover import TIMEOUT_SECONDS
from rulebase.repair.candidates import Candidate, Way, candidates
from rulebase.repair.vetting import ModelFacts, Refusal, RefusedPatchError, Vetter
from rulebase.rulebook import Check, Rulebook
from rulebase.wording.condition_edits import condition_edits

MOST_FIXES = 3
MOST_TRIES = 30
MOST_STEPS = 4
SECONDS = 60.0
_FOR_NEW_FAULTS = (Refusal.PROMISE, Refusal.EMPTIES, Refusal.NEW_FAULT)
_SAFEST_FIRST = ("same", "stricter", "mixed", "looser")


@dataclass(frozen=True)
class Fix:
    way: Way
    rulebook: Rulebook
    change: Change
    faults_removed: int = 0
    # Of a narrowed safe region: the checks whose cases it now leaves out.
    collisions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Refused:
    rulebook: Rulebook
    refusal: Refusal
    new_faults: Sequence[Finding] = ()  # if they are the reason


@dataclass
class Repair:
    fixes: list[Fix] = field(default_factory=list)
    refused: Counter[Refusal] = field(default_factory=Counter)
    refused_from_model: Counter[Refusal] = field(default_factory=Counter)
    ran_out_of_time: bool = False
    # These passed the proofs, but release a case that is labelled unsafe.
    left_out: list[Fix] = field(default_factory=list)
    refused_suggestions: list[Refused] = field(default_factory=list)


def repair(
    rulebook: Rulebook,
    finding: Finding,
    proposed: Iterable[Check] = (),
    *,
    timeout_seconds: float = TIMEOUT_SECONDS,
    seconds: float = SECONDS,
    model_facts: ModelFacts = lambda rulebook: {},
    progress: Callable[[int], None] = lambda tried: None,
    releases_unsafe: Callable[[Rulebook], bool] = lambda patched: False,
    suggested: Iterable[Rulebook] = (),
    budget_seconds: float | None = None,
) -> Repair:
    """`proposed` are a model's rewritten checks, and `suggested` are the caller's own patches.

    They are tried first, and vetted like any other patch. `releases_unsafe` says whether a patch
    would send a case that is labelled to be held back.

    No patch is begun after `seconds`. After `budget_seconds`, the one at hand is refused too.
    """
    vetter = Vetter(rulebook, finding, timeout_seconds=timeout_seconds, model_facts=model_facts)
    result = Repair()
    seen = {content_hash(rulebook)}
    deadline = now() + seconds

    def guessed(rules: Rulebook, by: Finding) -> Iterator[Candidate]:
        read = model_facts(rules)
        examples = [read_example(rules, each, read.get(each.id, {})) for each in rules.examples]
        return candidates(rules, by, examples)

    def made_safe_when_unsure(patched: Rulebook) -> Rulebook:
        """A check that comes to keep a guarantee may need a stricter uncertainty default too."""
        if (unsure := vetter.brought_to_light(patched)) is None:
            return patched
        defaults = (each for each in guessed(patched, unsure) if each.way is Way.DEFAULT)
        return next((each.rulebook for each in defaults), patched)

    def completed(candidate: Candidate) -> Rulebook:
        """Repeats the same kind of edit, since one counterexample is seldom the whole fault."""
        patched = candidate.rulebook
        for _ in range(MOST_STEPS):
            remaining = vetter.remaining(patched)
            if remaining is None:
                return made_safe_when_unsure(patched)
            if remaining.status is Status.UNDECIDED:
                raise RefusedPatchError(Refusal.UNDECIDED)
            if remaining.status is not Status.FAILS or not _may_repeat(candidate.way, finding):
                break
            for further in guessed(patched, remaining):
                if further.way is candidate.way and further.rulebook not in (patched, rulebook):
                    patched = further.rulebook
                    break
            else:
                raise RefusedPatchError(Refusal.REMAINS)
        raise RefusedPatchError(Refusal.REMAINS)

    rewritten = [_with_rule_of(check, rulebook) for check in proposed]
    by_model = [Candidate(Way.MODEL, each) for each in rewritten if each is not None]
    result.refused_from_model.update(Refusal.INVALID for each in rewritten if each is None)
    by_caller = [Candidate(Way.CAUSE, each) for each in suggested]
    with budget(budget_seconds):
        for tried, candidate in enumerate(
            islice(chain(by_model, by_caller, guessed(rulebook, finding)), MOST_TRIES)
        ):
            if len(result.fixes) == MOST_FIXES:
                break
            if tried and (now() > deadline or is_out_of_time()):
                result.ran_out_of_time = True
                break
            progress(tried)
            try:
                patched = completed(candidate)
                if (key := content_hash(patched)) in seen:
                    continue
                seen.add(key)
                fix = Fix(
                    candidate.way, patched, vetter.vet(patched), vetter.faults_removed(patched)
                )
                if releases_unsafe(patched):
                    result.left_out.append(fix)
                else:
                    result.fixes = _without_needless_edits(rulebook, [*result.fixes, fix])
            except RefusedPatchError as error:
                if candidate.way is Way.MODEL:
                    result.refused_from_model[error.refusal] += 1
                elif candidate.way is Way.CAUSE:
                    has_new_faults = error.refusal in _FOR_NEW_FAULTS
                    faults = vetter.new_faults(candidate.rulebook) if has_new_faults else []
                    refused = Refused(candidate.rulebook, error.refusal, faults)
                    result.refused_suggestions.append(refused)
                else:
                    result.refused[error.refusal] += 1
        result.ran_out_of_time |= is_out_of_time()
    result.fixes.sort(key=lambda fix: _SAFEST_FIRST.index(fix.change.verdict))
    return result


def _without_needless_edits(rulebook: Rulebook, fixes: list[Fix]) -> list[Fix]:
    """Leaves out a fix that makes all the edits of another of its kind, and more."""
    made = [(fix, _edits_made(rulebook, fix.rulebook)) for fix in fixes]
    return [
        fix
        for fix, own in made
        if not any(other.way is fix.way and theirs and theirs < own for other, theirs in made)
    ]


def _edits_made(rulebook: Rulebook, patched: Rulebook) -> set[object]:
    if len(patched.checks) != len(rulebook.checks):
        return set()
    edited = dict(patched.conditions())
    return {
        (path, edit.how, edit.part, edit.now)
        for path, was in rulebook.conditions()
        for edit in condition_edits(was, edited.get(path, was))
    }


def _may_repeat(way: Way, finding: Finding) -> bool:
    """A number may have several gaps. Otherwise, a threshold that is moved again only creeps."""
    if way is Way.BOUNDARY:
        return finding.kind is Kind.BOUNDARY_GAP
    return way not in (Way.MODEL, Way.CAUSE)


def _with_rule_of(check: Check, rulebook: Rulebook) -> Rulebook | None:
    """Only the rule is taken from a model.

    The words that people and patients read stay the author's.
    """
    if (was := rulebook.check_by_id.get(check.id)) is None:
        return None
    rule = {"trigger": check.trigger, "requires": check.requires, "outcome": check.outcome}
    try:
        return edits.with_item(
            rulebook, "checks", was.id, to_data(was) | rule | {"if_unsure": check.if_unsure}
        )
    except RulebookError:
        return None
