"""A goal as Horn clauses, the form that Z3's fixed-point engine takes."""

from collections.abc import Iterable

from rulebase.proof.conversations.goals import Goal
from rulebase.proof.formulas import Formula, spell, undeclared

RELATION = "reached"


def horn_clauses(goal: Goal, *, free_products: bool = False) -> str:
    """They can be satisfied exactly when no run reaches the goal.

    The engine gives up on a product of two facts. `free_products` lets each be any number, which
    only adds runs: a solution is then still a proof, but the lack of one shows nothing.
    """
    now = _reached(goal.now.values())
    clauses = [
        _clause([], goal.is_start(goal.now), now, goal.now.values(), free_products),
        _clause(
            [now],
            goal.leads_to(goal.turn, goal.next),
            _reached(goal.next.values()),
            [*goal.now.values(), *goal.next.values()],
            free_products,
        ),
        _clause([now], goal.sought, "false", goal.now.values(), free_products),
    ]
    sorts = " ".join(each.operator for each in goal.now.values())
    return "\n".join([f"(declare-fun {RELATION} ({sorts}) Bool)", *clauses])


def parameters(variables: Iterable[Formula]) -> str:
    return " ".join(
        f"({each.text} {'Bool' if each.operator == 'Bool' else 'Int'})" for each in variables
    )


def _reached(memory: Iterable[Formula]) -> str:
    arguments = " ".join(each.text for each in memory)
    return f"({RELATION} {arguments})" if arguments else RELATION


def _clause(
    given: list[str],
    premise: Formula,
    conclusion: str,
    memory: Iterable[Formula],
    free_products: bool,
) -> str:
    """For all values of the variables, what is given and the premise imply the conclusion."""
    variables = []
    ranges = []
    bindings = []
    for each in undeclared([premise, *memory], set()):
        if each.is_variable or (free_products and _is_product(each)):
            variables.append(each)
        elif each.definition:
            bindings.append(f"  (let (({each.text} {_body(each)}))\n")
        if each.operator == "Int":
            least, most = map(spell, each.terms)
            ranges.append(f"(<= {least} {each.text}) (<= {each.text} {most})")
    implication = f"(=> (and {' '.join([*given, *ranges, premise.text])}) {conclusion})"
    body = f"{''.join(bindings)}  {implication}{')' * len(bindings)}"
    if not variables:
        return f"(assert\n{body})"
    return f"(assert (forall ({parameters(variables)})\n{body}))"


def _body(formula: Formula) -> str:
    terms = " ".join(map(spell, formula.terms))
    return terms if formula.operator == "named" else f"({formula.operator} {terms})"


def _is_product(formula: Formula) -> bool:
    if formula.operator != "named":
        return False
    (term,) = formula.parts
    return term.operator == "*" and len(term.parts) == 2
