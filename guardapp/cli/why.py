"""`guardapp why`."""

from argparse import Namespace
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from guardapp.cli.decide import rulebook_to_decide_by
from guardapp.cli.file_columns import FileColumns
from guardapp.cli.files import Models, case_batches
from rulebase.decide import Evaluator
from rulebase.diagnosis import turning_facts
from rulebase.english import counted
from rulebase.errors import InputError
from rulebase.formats.cases import CaseRow
from rulebase.formats.documents import write_json
from rulebase.outcomes import OUTCOMES, Outcome
from rulebase.replay.decide import Decisions
from rulebase.replay.memory import recall_from
from rulebase.rulebook import Rulebook
from rulebase.suspects import Ranking, Suspect, rank
from rulebase.wording.rules import Words
from rulebase.wording.suspects import (
    NOUNS,
    SAME_CASES,
    effect_sentence,
    limit_sentences,
    suggestion,
    title,
)

_BATCH = 4096  # A multiple of 64, so that the batches' columns can be joined.
_MOST_SUSPECTS_SHOWN = 5


class _Labelled(NamedTuple):
    id: str
    expected: Outcome


class _Wrong(NamedTuple):
    id: str
    outcome: Outcome
    expected: Outcome
    facts: list[str]


def run(arguments: Namespace) -> None:
    rulebook = rulebook_to_decide_by(arguments)
    cases = FileColumns([rulebook], Models())
    labels: list[_Labelled | None] = []
    needed = _needed_rows(arguments, rulebook)
    while batch := list(islice(needed, _BATCH)):
        cases.add([row for row, _ in batch])
        labels += [label for _, label in batch]
    if not any(labels):
        raise InputError(
            f"{arguments.cases}: no case has an expected outcome. Give allow, flag, escalate or "
            "block in a column named expected, or name the column with --map expected=COLUMN"
        )
    decisions = cases.decisions(rulebook)
    ranking = rank(
        rulebook,
        decisions.columns,
        should_hold=np.array([label is not None and label.expected.withholds for label in labels]),
        included=np.array([label is not None for label in labels]),
        recall=recall_from(decisions.columns, cases.previous),
    )
    wrong = list(_wrong_cases(decisions, labels))
    if arguments.json:
        print(write_json(_as_data(Words(rulebook), wrong, ranking)))
    else:
        print("\n".join(_as_lines(Words(rulebook), wrong, ranking)))


def _needed_rows(
    arguments: Namespace, rulebook: Rulebook
) -> Iterator[tuple[CaseRow, _Labelled | None]]:
    """The labelled rows, and those that a later turn may remember.

    A case with no id is numbered among all the rows, as `decide` numbers it.
    """
    batches = case_batches(arguments.cases, [rulebook], arguments, with_expected=True)
    for number, row in enumerate(chain.from_iterable(batches), start=1):
        if row.expected is not None:
            yield row, _Labelled(row.id or str(number), row.expected)
        elif rulebook.remembered and row.conversation:
            yield row, None


def _wrong_cases(decisions: Decisions, labels: list[_Labelled | None]) -> Iterator[_Wrong]:
    evaluator = Evaluator(decisions.rulebook)
    for place, label in enumerate(labels):
        outcome = OUTCOMES[decisions.ranks[place]]
        if label is None or outcome.withholds == label.expected.withholds:
            continue
        values = {
            name: decisions.columns[name].observed(fact, place)
            for name, fact in decisions.rulebook.facts.items()
        }
        facts = turning_facts(evaluator, values, withhold=label.expected.withholds)
        yield _Wrong(label.id, outcome, label.expected, facts)


def _as_data(words: Words, wrong: list[_Wrong], ranking: Ranking) -> dict[str, Any]:
    """The contract has only checks, terms and facts under `suspects`, so scores stand apart."""
    ranked = [
        {**_suspect_data(words, suspect), "rank": place}
        for place, suspect in enumerate(ranking.suspects, start=1)
    ]
    return {
        "cases": [case._asdict() for case in wrong],
        "suspects": [each for each in ranked if each["section"] != "calculations"],
        "suspect_scores": [each for each in ranked if each["section"] == "calculations"],
        "labelled": ranking.cases,
        "misses": ranking.misses,
        "false_holds": ranking.false_holds,
        "notes": limit_sentences(ranking),
    }


def _suspect_data(words: Words, suspect: Suspect) -> dict[str, Any]:
    edit = suspect.edit
    return {
        "section": suspect.section,
        "id": suspect.id,
        "says": suggestion(words, suspect),
        "misses_mended": suspect.effect.misses_mended,
        "false_holds_mended": suspect.effect.false_holds_mended,
        "broken": suspect.effect.broken,
        "convincing": suspect.is_convincing,
        "edit": None if edit is None else {"kind": edit.kind, "item": edit.item},
        "misreading": suspect.misreading,
    }


def _as_lines(words: Words, wrong: list[_Wrong], ranking: Ranking) -> Iterator[str]:
    misses = counted(ranking.misses, "miss", "misses")
    false_holds = counted(ranking.false_holds, "false hold")
    yield f"{misses} and {false_holds} in {counted(ranking.cases, 'labelled case')}."
    if not wrong:
        return
    for case in wrong:
        turning = f"another value of {' or '.join(case.facts)}" if case.facts else "no one fact"
        yield f"  {case.id}: {case.outcome}, expected {case.expected}; {turning} would turn it"
    yield from _suspect_lines(words, ranking)
    yield from limit_sentences(ranking)


def _suspect_lines(words: Words, ranking: Ranking) -> Iterator[str]:
    if not ranking.suspects:
        yield "No one check, term or fact explains them. A check may be missing."
        return
    convincing = [suspect for suspect in ranking.suspects if suspect.is_convincing]
    if convincing:
        yield "Suspects, likeliest first:"
    else:
        yield "These fit best, but stray wrong labels could fit as well:"
    shown = (convincing or ranking.suspects)[:_MOST_SUSPECTS_SHOWN]
    for place, suspect in enumerate(shown, start=1):
        yield f"  {place}. {NOUNS[suspect.section]} {suspect.id}: {title(words, suspect)}"
        yield f"     {suggestion(words, suspect)}"
        yield f"     {effect_sentence(suspect)}"
        if suspect.same_cases_as:
            section, other = suspect.same_cases_as
            yield f"     It explains much the same cases as {NOUNS[section]} {other}."
    yield SAME_CASES
