"""Setting what a proof read from examples' cases beside what those cases are now."""

from collections.abc import Iterator, Mapping
from typing import Any

from guardapp.archive.work import model_facts
from guardapp.examples.reading import ExampleCases
from guardapp.review.models import Proof, Review
from rulebase.case_readings import Basis, CaseReading
from rulebase.changes import Aspect, item_changes
from rulebase.english import quoted
from rulebase.formats.hashing import digest
from rulebase.wording.rules import Words


def record_of(cases: ExampleCases, readings: Mapping[str, CaseReading]) -> dict[str, Any]:
    """What a proof stores. Only the readings go into its bundle."""
    if not readings:
        return {}
    return {
        "case_readings": {key: reading.to_data() for key, reading in readings.items()},
        "case_positions": cases.positions,
    }


def recorded_readings(proof: Proof) -> dict[str, CaseReading]:
    if not (proof.hash and any(example.case for example in proof.rules.examples)):
        return {}
    return {key: CaseReading.from_data(each) for key, each in proof.exact["case_readings"].items()}


def has_older_readings(proof: Proof) -> bool:
    """Whether proving the same rules now might decide an example on other facts.

    A stored case changes only by being erased, so words and columns need not be read again to tell.
    """
    recorded = recorded_readings(proof)
    if not recorded:
        return False
    cases = ExampleCases(proof.rulebook, proof.rules)
    if cases.positions != proof.exact["case_positions"]:
        return True
    # What is remembered may have waited for a model to read the turns before.
    by_model = [*model_facts(proof.rules), *proof.rules.remembered]
    for key, now in cases.readings(names=by_model).items():
        then = recorded[key]
        answered_then = {name: then[name] for name in by_model if name in then}
        if now != CaseReading(then.basis, answered_then):
            return True
    return False


def erased_since(proof: Proof) -> list[str]:
    """The titles of the examples whose cases this proof read, and which are now erased."""
    recorded = recorded_readings(proof)
    if not recorded:
        return []
    cases = ExampleCases(proof.rulebook, proof.rules)
    words = Words(proof.rules)
    return [
        words.title(example)
        for example in proof.rules.examples
        if example.case
        and recorded[example.id].basis is Basis.READ
        and cases.basis(example.id) is Basis.ERASED
    ]


def concerns_of_last_facts(review: Review) -> Iterator[tuple[str, str]]:
    """Nothing refreshes last facts whose case is not here, so a change to them is an edit."""
    recorded = recorded_readings(review.proof)
    absent = {key for key, reading in recorded.items() if reading.basis is Basis.ABSENT}
    if not absent:
        return
    rules = review.revision.rules
    for change in item_changes(review.against.rules, rules):
        if change.aspect is not Aspect.LAST_FACTS or change.key not in absent:
            continue
        before, after = change.before.last_facts, change.after.last_facts
        if any(before.get(name) != after.get(name) for name in rules.facts):
            title = quoted(Words(rules).title(change.after))
            says = (
                f"The last facts of the example {title} have changed, "
                "though its case is not here to be read. It may now test something else."
            )
            yield digest("last-facts/1", [change.key, before, after]), says
