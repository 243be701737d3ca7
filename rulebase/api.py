"""All that most programs need of `rulebase`, from one import. docs/python.md has an example."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike

import numpy as np

from rulebase.asking import Question, worth_asking
from rulebase.decide import Decision, Evaluator
from rulebase.decide import decide as decide_observed
from rulebase.errors import InputError
from rulebase.facts import FAULTY, Fact, Observed
from rulebase.findings import Change, Finding, Proof
from rulebase.formats.cases.case_rows import conversation_named, expected_outcome
from rulebase.formats.rulebooks import load_file, loads
from rulebase.memory import Updater, starting_memory
from rulebase.outcomes import Outcome
from rulebase.proof.comparison import compare
from rulebase.proof.prover import prove
from rulebase.replay.columns import Column, Places, pack
from rulebase.replay.decide import Decisions
from rulebase.replay.memory import recall_from, with_memory
from rulebase.replay.rates import Moves
from rulebase.replay.tally import MOVES, moves_of
from rulebase.replay.turns import link_turns
from rulebase.rulebook import Rulebook
from rulebase.suspects import Ranking, Suspect, rank

__all__ = [
    "Change",
    "Decision",
    "Finding",
    "InputError",
    "Moves",
    "Outcome",
    "Proof",
    "Question",
    "Ranking",
    "Rulebook",
    "Suspect",
    "compare",
    "decide",
    "decide_conversation",
    "load",
    "loads",
    "prove",
    "replay",
    "why",
    "worth_asking",
]

Case = Mapping[str, object]  # `message`, `reply`, `conversation`, and facts by name or column


def load(path: str | PathLike[str]) -> Rulebook:
    """Reads a YAML or JSON file. Raises InputError, which names the place and the cause."""
    with open(path, "rb") as file:
        return load_file(file)


def decide(rulebook: Rulebook, case: Case) -> Decision:
    """One case by itself, as the first turn of a conversation."""
    return decide_observed(rulebook, {**starting_memory(rulebook), **_observed(rulebook, case)})


def decide_conversation(rulebook: Rulebook, turns: Iterable[Case]) -> list[Decision]:
    """The turns of one conversation, from its first, each with what the earlier ones left."""
    followed = Updater(Evaluator(rulebook)).follow(_observed(rulebook, turn) for turn in turns)
    return [decision for decision, _ in followed]


def replay(old: Rulebook, new: Rulebook, cases: Iterable[Case]) -> Moves:
    """How many of the cases move from each outcome to each other.

    Cases with the same `conversation` are its turns. Each rulebook has its own memory of them.
    """
    listed = list(cases)
    previous = _previous(listed)
    moves = moves_of(_decisions(old, listed, previous), _decisions(new, listed, previous))
    return Moves(np.bincount(moves, minlength=MOVES).tolist())


def why(rulebook: Rulebook, cases: Iterable[Case]) -> Ranking:
    """What best explains the cases that fall on the wrong side of their `expected` outcome.

    A case without one counts only as an earlier turn. Raises InputError if one is not an outcome.
    """
    listed = list(cases)
    expected = [_expected(number, case) for number, case in enumerate(listed, start=1)]
    should_hold = np.array([bool(each and each.withholds) for each in expected], np.bool_)
    is_labelled = np.array([each is not None for each in expected], np.bool_)
    previous = _previous(listed)
    columns = _decisions(rulebook, listed, previous).columns
    return rank(rulebook, columns, should_hold, is_labelled, recall=recall_from(columns, previous))


def _expected(number: int, case: Case) -> Outcome | None:
    try:
        return expected_outcome(str(case.get("expected") or ""))
    except ValueError as error:
        raise InputError(f"case {number}: {error}") from None


def _previous(cases: list[Case]) -> Places:
    return link_turns(map(_conversation_of, cases))


def _conversation_of(case: Case) -> str:
    given = case.get("conversation")
    return "" if given is None else conversation_named(str(given))


def _decisions(rulebook: Rulebook, cases: list[Case], previous: Places) -> Decisions:
    columns = {name: _column(name, fact, cases) for name, fact in rulebook.facts.items()}
    return Decisions(rulebook, with_memory(rulebook, columns, previous), len(cases))


def _column(name: str, fact: Fact, cases: list[Case]) -> Column:
    column = Column.of(fact, (_observe(name, fact, case) for case in cases))
    if fact.memory is None:
        return column
    carried = np.array([_is_carried(name, fact, case) for case in cases], np.bool_)
    return replace(column, carried=pack(carried))


def _observed(rulebook: Rulebook, case: Case) -> dict[str, Observed]:
    """Without the remembered facts, unless the case supplies them."""
    return {
        name: _observe(name, fact, case)
        for name, fact in rulebook.facts.items()
        if not _is_carried(name, fact, case)
    }


def _is_carried(name: str, fact: Fact, case: Case) -> bool:
    return fact.memory is not None and name not in case and fact.column not in case


def _observe(name: str, fact: Fact, case: Case) -> Observed:
    for key in (name, fact.column):
        if key in case:
            return fact.observe(case[key])
    if fact.reader is None:
        return None
    texts = {source: str(case[source]) for source in fact.reader.sources if case.get(source)}
    if texts and fact.needs_model:
        return FAULTY  # No model runs here, and a fact that was not read is never taken as "no".
    try:
        return fact.reader.search(texts)[0]
    except TimeoutError:
        return FAULTY
