"""Reading the cases that a rulebook's examples point at."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial

from extraction.facts.evidence import ABSENT, NOT_YET_READ, Evidence
from extraction.facts.observing import ReadByModel, model_facts_of_examples
from guardapp.archive.fact_keys import fact_key
from guardapp.archive.model_answers import evidence_of, is_unanswered
from guardapp.archive.models import Case
from guardapp.authoring.models import Rulebook
from guardapp.examples.last_read import is_unread, recalled_for_examples, values_last_read
from guardapp.examples.pointers import pointers_of
from rulebase.case_readings import Basis, CaseReading
from rulebase.examples import last_reading, model_facts_wanted, with_last_facts
from rulebase.facts import FAULTY, Fact, Observed
from rulebase.formats.hashing import digest
from rulebase.formats.rulebooks import content_hash, to_data
from rulebase.rulebook import Example
from rulebase.rulebook import Rulebook as Rules

LAST_FACTS = "last facts"  # as a source of evidence


class ExampleCases:
    """The cases as they are at one moment, for one set of pinned rules. All go by example id."""

    def __init__(self, rulebook: Rulebook, rules: Rules) -> None:
        self._rules = rules
        self._examples = {example.id: example for example in rules.examples if example.case}
        self.pointers = pointers_of(rulebook, rules)

    def basis(self, example_id: str) -> Basis:
        if example_id not in self.pointers:
            return Basis.ABSENT
        return Basis.ERASED if self.pointers[example_id].case.erased_at else Basis.READ

    @property
    def positions(self) -> dict[str, int]:
        return {key: pointer.case.position for key, pointer in self.pointers.items()}

    def readings(
        self, by_model: ReadByModel | None = None, names: Collection[str] | None = None
    ) -> dict[str, CaseReading]:
        """Without `by_model`, a model's facts are those that it has already answered."""
        readings = {}
        for key, evidence in self.evidence(by_model, names).items():
            read = {
                name: found.observed
                for name, found in evidence.items()
                if found is not NOT_YET_READ
            }
            readings[key] = CaseReading(self.basis(key), read)
        return readings

    def evidence(
        self, by_model: ReadByModel | None = None, names: Collection[str] | None = None
    ) -> dict[str, dict[str, Evidence]]:
        """For each of these facts, or for all. An unread one has `NOT_YET_READ`."""
        facts = {
            name: fact for name, fact in self._rules.facts.items() if names is None or name in names
        }
        cases = [pointer.case for pointer in self.pointers.values()]
        evidence = {key: dict.fromkeys(facts, ABSENT) for key in self._examples}
        for name, fact in facts.items():
            for key, found in zip(self.pointers, evidence_of(name, fact, cases), strict=True):
                evidence[key][name] = found
        if any(fact.memory for fact in facts.values()):
            self._add_memory(evidence, by_model)
        for key, example in self._examples.items():
            if self.basis(key) is not Basis.READ:
                evidence[key] = self._fallen_back(example, evidence[key])
                continue
            if by_model:
                self._ask_model(example, evidence[key], by_model)
            for name, found in evidence[key].items():
                if is_unread(facts[name], found):
                    evidence[key][name] = NOT_YET_READ
        return evidence

    def _add_memory(
        self, evidence: dict[str, dict[str, Evidence]], by_model: ReadByModel | None
    ) -> None:
        """A fact that rests on a turn that was erased unread falls back to its last value."""
        cases = [pointer.case for pointer in self.pointers.values()]
        read = partial(_read_turn_by_turn, by_model) if by_model else evidence_of
        recalled = recalled_for_examples(self._rules, cases, read)
        for key, before in zip(self.pointers, recalled, strict=True):
            last = last_reading(self._rules, self._examples[key])
            found = evidence[key] = before.added_to(evidence[key])
            for name in before.in_doubt.intersection(found):
                if found[name].source == "column":
                    continue
                if not before.is_lost(name):
                    found[name] = NOT_YET_READ
                elif name in last:
                    found[name] = Evidence(last[name], LAST_FACTS)

    def _ask_model(
        self, example: Example, evidence: dict[str, Evidence], by_model: ReadByModel
    ) -> None:
        """One case at a time, since the reader allows each request only so long."""
        case = self.pointers[example.id].case
        for name in model_facts_wanted(self._rules, example):
            fact = self._rules.facts[name]
            if name in evidence and is_unread(fact, evidence[name]):
                (evidence[name],) = evidence_of(name, fact, [case], by_model)

    def _fallen_back(self, example: Example, left: Mapping[str, Evidence]) -> dict[str, Evidence]:
        """`left` is what the archive can still tell of the case."""
        last = dict(last_reading(self._rules, example))
        pointer = self.pointers.get(example.id)
        if pointer:
            last |= values_last_read(self._rules, pointer.last_read)
        evidence = {}
        for name, found in left.items():
            fact = self._rules.facts[name]
            if pointer and _outlasts_erasure(fact, found):
                evidence[name] = found
            elif name in last:
                evidence[name] = Evidence(last[name], LAST_FACTS)
            else:
                evidence[name] = NOT_YET_READ if fact.needs_model else found
        return evidence


def _read_turn_by_turn(
    by_model: ReadByModel, name: str, fact: Fact, turns: Sequence[Case]
) -> list[Evidence]:
    """Once the model gives no answer in time, the remaining turns do not each wait for it."""
    evidence = evidence_of(name, fact, turns)
    for place, turn in enumerate(turns):
        if is_unanswered(evidence[place]):
            (evidence[place],) = evidence_of(name, fact, [turn], by_model)
            if evidence[place] is NOT_YET_READ:
                break
    return evidence


def _outlasts_erasure(fact: Fact, evidence: Evidence) -> bool:
    """What the case supplies or remembers, and what this very reader made of its text."""
    if evidence.observed is FAULTY:  # Its cell may have been erased too.
        return False
    return fact.read is None or evidence.source in ("column", "kept", "remembered")


class FactsOfExamples:
    """The prover's `model_facts` for each of many patches to one rulebook.

    Few patches change how a fact is read, so the cases are seldom read twice.
    """

    def __init__(self, rulebook: Rulebook, by_model: ReadByModel) -> None:
        self._rulebook = rulebook
        self._by_model = by_model
        self._of_cases: dict[str, dict[str, CaseReading]] = {}

    def __call__(self, rules: Rules) -> dict[str, Mapping[str, Observed]]:
        readers = {name: fact_key(name, fact) for name, fact in rules.facts.items()}
        asked = [
            [to_data(example), model_facts_wanted(rules, example)]
            for example in rules.examples
            if example.case
        ]
        # Any change to the rules may change which earlier replies were sent.
        remembering = content_hash(rules) if asked and rules.remembered else ""
        key = digest("example-cases/1", [readers, asked, remembering])
        if key not in self._of_cases:
            self._of_cases[key] = ExampleCases(self._rulebook, rules).readings(self._by_model)
        return {**model_facts_of_examples(rules, self._by_model), **self._of_cases[key]}


def draft_with_last_facts(rulebook: Rulebook) -> Rules:
    """The draft as it leaves the archive behind: in a revision, a file or another rulebook."""
    readings = ExampleCases(rulebook, rulebook.draft.pinned_rules).readings()
    here = {key: each for key, each in readings.items() if each.basis is not Basis.ABSENT}
    return with_last_facts(rulebook.draft.rules, here)
