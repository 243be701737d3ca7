"""Naming a fact by all that decides its values, and handing one to another process."""

from functools import lru_cache

from guardapp.exact_json import read_json
from rulebase.facts import Fact
from rulebase.formats.documents import write_json
from rulebase.formats.hashing import digest
from rulebase.formats.rulebooks import to_data
from rulebase.methods import FIRST, Methods, is_read_differently, method_run, with_method
from rulebase.rulebook import Rulebook as Rules


def fact_key(name: str, fact: Fact, methods: Methods | None = None) -> str:
    """Covers all that decides a fact's value in a case, with the method that really reads it.

    With the `methods` of an earlier release, it is the key that the fact had there.
    """
    return _key(name, fact, method_run(fact, methods))


def supplied_key(name: str, fact: Fact) -> str:
    """Covers what the cases' own cells say of a remembered fact, which no update changes."""
    return fact_key(name, fact.model_copy(update={"read": None}))


def rules_key(rules: Rules, content_hash: str, methods: Methods | None = None) -> str:
    """Covers all that decides a revision's outcomes: its hash, unless a fact is read otherwise."""
    read_otherwise = {
        name: method_run(fact, methods)
        for name, fact in rules.facts.items()
        if is_read_differently(fact, methods)
    }
    if not read_otherwise:
        return content_hash
    return digest("read-otherwise/1", [content_hash, read_otherwise])


def earlier_keys(name: str, fact: Fact) -> list[str]:
    """The fact's keys under each earlier method of its reader, newest first."""
    method = method_run(fact) or FIRST
    return [_key(name, fact, earlier) for earlier in range(method - 1, 0, -1)]


@lru_cache(maxsize=8192)
def _key(name: str, fact: Fact, method: int | None) -> str:
    """Assuming comes later. Rewording matters to a model, and to the finding of a number."""
    fact = fact.standing_alone()
    if method is not None:
        # The first release named no method, and its keys must still find what it stored.
        fact = with_method(fact, None if method == FIRST else method)
    ignored = {"assume", "column", "question"}
    finds_a_number = fact.reader is not None and fact.kind.is_quantity
    if not (fact.needs_model or finds_a_number):
        ignored.add("means")
    shape = {key: value for key, value in to_data(fact).items() if key not in ignored}
    return digest("fact/1", [fact.column or name, shape])[:32]


def fact_as_text(fact: Fact) -> str:
    """For another worker. A JSON column would round its numbers."""
    return write_json(to_data(fact.standing_alone()))


def fact_from_text(text: str) -> Fact:
    return Fact.model_validate(read_json(text))
