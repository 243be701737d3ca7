"""What a revision changes, and what its overrides release, over every possible case."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from rulebase.decide import Decision, Evaluator
from rulebase.findings import Change, Release, Verdict, View
from rulebase.proof.budget import a_share, budget
from rulebase.proof.change import ChangeQuestions, incomparable_facts
from rulebase.proof.formulas import Formula
from rulebase.proof.prover import TIMEOUT_SECONDS
from rulebase.proof.questions import Questions
from rulebase.proof.rerun import confirm
from rulebase.proof.search import Search, hide_fewest
from rulebase.proof.solver import Solver, UndecidedError
from rulebase.renaming import renaming_between
from rulebase.rulebook import Rulebook

_SHOWS: Mapping[str, Callable[[Decision, Decision], bool]] = {
    "looser": lambda before, after: after.outcome.rank < before.outcome.rank,
    "stricter": lambda before, after: after.outcome.rank > before.outcome.rank,
    "clinician_no_longer_called": lambda before, after: (
        before.clinician_called and not after.clinician_called
    ),
}


def compare(
    old: Rulebook,
    new: Rulebook,
    *,
    timeout_seconds: float = TIMEOUT_SECONDS,
    budget_seconds: float | None = None,
) -> Change:
    """A renamed fact is one fact, and a witness gives its value under both names.

    A choice has its new spelling.
    """
    renaming = renaming_between(old, new)
    with budget(budget_seconds):
        change = compare_by_name(renaming.rulebook, new, timeout_seconds=timeout_seconds)
    former = {was: now for was, now in renaming.names.items() if now in new.facts}
    witnesses = {
        direction: {**view, **{was: view[now] for was, now in former.items()}}
        for direction, view in change.witnesses.items()
    }
    return replace(change, witnesses=witnesses)


def compare_by_name(
    old: Rulebook, new: Rulebook, *, timeout_seconds: float = TIMEOUT_SECONDS
) -> Change:
    if incomparable := incomparable_facts(old, new):
        return Change("not_checked", incomparable=incomparable)
    questions = ChangeQuestions(old, new)
    solver = Solver(timeout_seconds)
    solver.require(questions.is_world)
    solver.declare(*(fact.variable for fact in questions.facts.values()))
    before, after = Evaluator(old), Evaluator(new)
    witnesses: dict[str, View] = {}
    settled = True
    for direction, ways in questions.directions.items():
        undecided = False
        for way in ways:
            try:
                with a_share(len(questions.directions)):
                    view = view_where(way, questions, solver)
            except UndecidedError:
                undecided = True
                continue
            if view is not None:
                confirm(_SHOWS[direction](before.decide(view), after.decide(view)))
                witnesses[direction] = view
                break
        if undecided and direction not in witnesses:
            settled = False
    return Change(_verdict(witnesses) if settled else "undecided", witnesses)


def _verdict(witnesses: Mapping[str, View]) -> Verdict:
    if "looser" in witnesses and "stricter" in witnesses:
        return "mixed"
    if "looser" in witnesses:
        return "looser"
    return "stricter" if "stricter" in witnesses else "same"


def view_where(way: Formula, questions: ChangeQuestions, solver: Solver) -> View | None:
    facts = questions.facts
    is_hidden = {name: fact.hidden for name, fact in facts.items()}
    hidden = hide_fewest(solver, questions.formulas, (way,), is_hidden, fewest=0)
    if hidden is None:
        return None
    codes = solver.codes([fact.variable for fact in facts.values()])
    return {
        name: None if name in hidden else facts[name].value(code)
        for name, code in zip(facts, codes, strict=True)
    }


def releases(rulebook: Rulebook, *, timeout_seconds: float = TIMEOUT_SECONDS) -> list[Release]:
    """For every override, a sent reply that the overridden check would have withheld."""
    overrides = [
        (check.id, overridden) for check in rulebook.checks for overridden in check.overrides
    ]
    if not overrides:
        return []
    questions = Questions(rulebook)
    evaluator = Evaluator(rulebook)
    search = Search(questions, timeout_seconds)

    def release(overrider: str, overridden: str) -> Release:
        question = questions.releases(overrider, overridden)
        hidden = hide_fewest(
            search.solver, questions.formulas, question, questions.hidden, fewest=0
        )
        if hidden is None:
            return Release(overrider, overridden, None)
        world = search.world(search.solution(question))
        decision = evaluator.decide_codes(world | dict.fromkeys(hidden))
        set_aside = any(
            call.check.id == overridden and overrider in call.set_aside_by
            for call in decision.calls
        )
        confirm(set_aside and not decision.outcome.withholds)
        return Release(overrider, overridden, decision.facts)

    found: list[Release] = []
    for overrider, overridden in overrides:
        try:
            if not found and not search.find_base():
                return []
            with a_share(len(overrides)):
                found.append(release(overrider, overridden))
        except UndecidedError:
            found.append(Release(overrider, overridden, None, undecided=True))
    return found
