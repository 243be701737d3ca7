"""What the draft makes of one example's case today."""

from functools import cached_property

from extraction.facts.evidence import NOT_YET_READ, Evidence
from guardapp.archive.models import Case
from guardapp.authoring.models import Rulebook
from guardapp.examples.reading import ExampleCases
from guardapp.pages.archive.explained import Explained
from guardapp.pages.archive.remembered import MemoryNotes
from rulebase.case_readings import Basis
from rulebase.examples import model_facts_wanted, remembered_facts_wanted
from rulebase.rulebook import Example
from rulebase.wording.examples import fallback_sentence
from rulebase.wording.rules import RESULTS

_BARS = "no revision can be signed"


def standing_of(case: Case | None, basis: Basis) -> str:
    """What is unusual about an example's case, if anything is."""
    if basis is not Basis.READ:
        return fallback_sentence(basis)
    if case and case.is_withdrawn:
        return "The import of its case was withdrawn. The case is still read each time."
    return ""


class Today:
    """The example need not be saved. The caller has made sure that its case is not blind."""

    def __init__(self, rulebook: Rulebook, example: Example) -> None:
        self._rules = rulebook.draft.pinned_rules.replace(examples=[example])
        (self._example,) = self._rules.examples
        self._cases = ExampleCases(rulebook, self._rules)
        pointer = self._cases.pointers.get(example.id)
        self.case = pointer.case if pointer else None
        self.basis = self._cases.basis(example.id)
        self.standing = standing_of(self.case, self.basis)

    @cached_property
    def _evidence(self) -> dict[str, Evidence]:
        given = {
            name: Evidence(self._rules.facts[name].observe(value), "given")
            for name, value in self._example.facts.items()
        }
        read = self._cases.evidence()[self._example.id] | given
        # The prover leaves out a model's fact that decides nothing, and so must this.
        wanted = model_facts_wanted(self._rules, self._example)
        wanted += remembered_facts_wanted(self._rules, self._example)
        return {
            name: Evidence(None, "unread")
            if found is NOT_YET_READ and name not in wanted
            else found
            for name, found in read.items()
        }

    @cached_property
    def explained(self) -> Explained:
        return self.explained_with(MemoryNotes())

    def explained_with(self, memory_notes: MemoryNotes) -> Explained:
        without_passages = {
            name: Evidence(found.observed, found.source) for name, found in self._evidence.items()
        }
        return Explained(self._rules, {}, without_passages, memory_notes)

    @property
    def is_unread(self) -> bool:
        return NOT_YET_READ in self._evidence.values()

    @property
    def passes(self) -> bool:
        outcome = self.explained.decision.outcome
        return not self.is_unread and self._example.nearest_right(outcome) is outcome

    @property
    def verdict(self) -> str:
        if self.is_unread and self.basis is Basis.READ:
            return (
                "A model has yet to read its case, which the next proof asks it to do. "
                f"While the example is unread or fails, {_BARS}."
            )
        if self.is_unread:
            return f"A model’s fact is unread. Until the example gives it a value, {_BARS}."
        result = RESULTS[self.explained.decision.outcome]
        if self.passes:
            return (
                f"It passes: under the draft the reply is {result}. Later revisions must pass it."
            )
        return (
            f"It fails: under the draft the reply is {result}. Until the fault is mended, {_BARS}."
        )
