"""Any question as a standalone SMT-LIB script, made of the same formulas that the prover asks."""

from collections.abc import Iterable
from typing import Any

from rulebase.errors import InputError
from rulebase.examples import read_example
from rulebase.findings import About, Kind
from rulebase.proof.change import ChangeQuestions, incomparable_facts
from rulebase.proof.conversations.goals import Goal
from rulebase.proof.conversations.horn import horn_clauses
from rulebase.proof.formulas import Formula, undeclared
from rulebase.proof.questions import Questions
from rulebase.renaming import renaming_between
from rulebase.rulebook import Rulebook

_FAULT_IS_UNSAT = (Kind.INCONSISTENT, Kind.NEVER_APPLIES, Kind.REDUNDANT, Kind.VACUOUS)
_VALUES = (
    "; value.NAME is a fact: a Boolean, a choice's position from 0, "
    "or a number counted in its smallest steps.\n"
)
_LEGEND = f"{_VALUES}; hidden.NAME is true where the view leaves the fact unknown.\n"
_HORN_LEGEND = (
    f"{_VALUES}; next.NAME is a remembered fact after the turn.\n"
    "; The three clauses say that `reached` holds at the start, is kept by every turn, and never\n"
    "; breaks the guarantee. So sat proves it for conversations of every length.\n"
    "; The prover has other ways to answer this, and may settle it where a stock Z3 is slow.\n"
)


def question_script(
    rulebook: Rulebook, kind: Kind, about: About, example: str | None = None
) -> str:
    """With `example`, it asks for a world that agrees with the example and lacks the fault."""
    if kind is Kind.EXAMPLE:
        raise InputError("an example is decided directly, with no question to Z3")
    questions = Questions(rulebook)
    for guarantee in rulebook.guarantees:
        if guarantee.always is not None and (kind, about) == (Kind.GUARANTEE, (guarantee.id,)):
            clauses = horn_clauses(Goal(questions, questions.broken(guarantee)))
            title = f"{kind} {guarantee.id}: unsat means a finding"
            return f"; {title}\n{_HORN_LEGEND}(set-logic HORN)\n{clauses}\n(check-sat)\n"
    try:
        question = questions.behind(kind, about)
        if example is not None:
            if kind is Kind.OVER_STRICT:  # The example stands for the safe region.
                question = (questions.holds_back(about[0] if about else None),)
            pinned = read_example(rulebook, _by_id(rulebook.examples, example), {}).pinned
            f = questions.formulas
            agrees = [f.equals(questions.values[name], code) for name, code in pinned.items()]
            question = (f.no(f.all(*question)), *agrees)
    except (LookupError, TypeError, AssertionError):
        raise InputError("this rulebook has no such question") from None
    fault_is_unsat = kind in _FAULT_IS_UNSAT or example is not None
    meaning = f"{'unsat' if fault_is_unsat else 'sat'} means a finding"
    return _script(f"{' '.join((kind, *about))}: {meaning}", (questions.is_world, *question))


def change_script(old: Rulebook, new: Rulebook, direction: str) -> str:
    old = renaming_between(old, new).rulebook
    if incomparable_facts(old, new):
        raise InputError("these revisions cannot be compared")
    questions = ChangeQuestions(old, new)
    if direction not in questions.directions:
        raise InputError("there is no such question")
    happens = questions.formulas.any(*questions.directions[direction])
    return _script(
        f"{direction}: sat means that there is such a case", (questions.is_world, happens)
    )


def _by_id(items: Iterable[Any], wanted: str) -> Any:
    return {item.id: item for item in items}[wanted]


def _script(title: str, required: tuple[Formula, ...]) -> str:
    lines = [
        f"{f.declaration} {f.definition}".rstrip()
        for f in undeclared(required, set())
        if f.declaration
    ]
    lines += [f"(assert {formula.text})" for formula in required]
    return f"; {title}\n{_LEGEND}" + "\n".join([*lines, "(check-sat)", ""])
