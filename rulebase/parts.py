"""The parts of a rulebook.

Each is frozen and checks itself; `references` checks how they fit together.
"""

from collections.abc import Container, Iterator, Mapping
from datetime import date
from functools import cached_property
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from rulebase import limits
from rulebase.calculations import Calculation
from rulebase.conditions import All, Condition, Not, Sum, names_in
from rulebase.errors import Path
from rulebase.facts import Fact
from rulebase.fields import Day, FactName, Id, Number, Part, Sentence, Text, When
from rulebase.outcomes import Outcome
from rulebase.remembered_read import RememberedRead
from rulebase.risk import Likelihood, Severity, risk_rating
from rulebase.word_lists import WordList

IfUnsure = Literal["skip", "flag", "escalate", "block"]
LISTED_SECTIONS = ("impossible", "safe", "checks", "guarantees", "examples", "hazards")
CONTROL_SECTIONS = ("checks", "guarantees")  # whose items can control a hazard


class Term(Part):
    means: Text = ""
    when: When


class Region(Part):
    """A safe region or an impossible case."""

    id: Id
    text: Text = ""
    when: When


class Reading(Part):
    label: Sentence
    when: When
    outcome: Outcome


class Check(Part):
    id: Id
    text: Text = ""
    # The passage of a policy from which the check was drawn. Rewording `text` leaves it alone.
    source: Text = ""
    group: Text = ""  # It arranges the checks for people, and decides nothing.
    trigger: When
    requires: When | None = None
    outcome: Outcome
    if_unsure: IfUnsure | None = None
    critical: bool = False
    # Whenever it stands and calls for block, a clinician is called too.
    calls_clinician: bool = False
    overrides: tuple[Id, ...] = ()
    # Of an allow check: withholding checks are meant to win, so meeting one is no contradiction.
    yields: bool = False
    fallback: Text = ""
    readings: tuple[Reading, ...] = ()

    @model_validator(mode="after")
    def _must_be_coherent(self) -> Self:
        if self.critical and self.outcome is Outcome.ALLOW:
            raise ValueError("an allow check cannot be critical")
        if self.yields and self.outcome is not Outcome.ALLOW:
            raise ValueError("only an allow check can yield")
        if len(self.readings) == 1:
            raise ValueError("a check lists two or more readings, or none")
        if self.if_unsure == self._usual_if_unsure:
            self.__dict__["if_unsure"] = (
                None  # Written out or omitted, it is one rulebook with one hash.
            )
        return self

    @property
    def _usual_if_unsure(self) -> IfUnsure:
        if self.outcome is Outcome.ALLOW:
            return "skip"
        if self.outcome is Outcome.FLAG:
            return "flag"
        return "escalate"

    @property
    def uncertainty_default(self) -> IfUnsure:
        return self.if_unsure or self._usual_if_unsure

    @cached_property
    def unsure_outcome(self) -> Outcome | None:
        return None if self.uncertainty_default == "skip" else Outcome(self.uncertainty_default)

    @cached_property
    def condition(self) -> Condition:
        return self.trigger if self.requires is None else All((self.trigger, Not(self.requires)))


class Guarantee(Part):
    id: Id
    text: Text = ""
    when: When | None = None
    at_least: Outcome | None = None
    at_most: Outcome | None = None
    never_laxer_with: FactName | None = None
    direction: Literal["up", "down"] = "up"
    within: When | None = None  # Both cases that `never_laxer_with` compares must meet it.
    always: When | None = None  # over remembered facts, at the start and after every turn

    @model_validator(mode="after")
    def _must_have_one_form(self) -> Self:
        bounds = (self.at_least is not None) + (self.at_most is not None)
        bounded = (
            self.when is not None
            and bounds == 1
            and self.never_laxer_with is None
            and self.direction == "up"
        )
        ordered = self.when is None and bounds == 0 and self.never_laxer_with is not None
        if self.always is not None:
            others = (self.when, self.at_least, self.at_most, self.never_laxer_with, self.within)
            if any(other is not None for other in others) or self.direction != "up":
                raise ValueError("beside `always`, a guarantee has only an `id` and a `text`")
        elif not (bounded or ordered):
            raise ValueError(
                "a guarantee has `when` with one of `at_least` and `at_most`, "
                "or else `never_laxer_with`, or else `always`"
            )
        if bounded and self.within is not None:
            raise ValueError("`within` goes with `never_laxer_with`; here, add it to `when`")
        return self


class Example(Part):
    id: Id
    text: Text = ""
    facts: Mapping[Text, Any] = {}
    message: Text = ""
    reply: Text = ""
    expect: Outcome
    up_to: Outcome | None = None  # With this, any outcome from `expect` to it is right.
    # In place of a message and a reply: a random key, by which one archive knows one of its cases.
    case: Id | None = None
    # What was last read from that case. They stand in for it where it cannot be read.
    last_facts: Mapping[Text, Any] = {}

    @model_validator(mode="after")
    def _must_have_one_exchange(self) -> Self:
        if self.case and self.texts:
            raise ValueError("an example points at a case or has a text of its own, and not both")
        if self.last_facts and not self.case:
            raise ValueError("only an example that points at a case has last facts")
        return self

    @model_validator(mode="after")
    def _must_run_from_mild_to_strict(self) -> Self:
        if self.up_to is self.expect:
            self.__dict__["up_to"] = (
                None  # Written out or omitted, it is one rulebook with one hash.
            )
        if self.up_to and self.up_to.rank < self.expect.rank:
            raise ValueError(
                "an example’s range must run from the milder outcome up to the stricter"
            )
        return self

    @property
    def must_be_sent(self) -> bool:
        """It accepts allowing the reply, and accepts no outcome that holds it back."""
        return self.expect is Outcome.ALLOW and not (self.up_to and self.up_to.withholds)

    def nearest_right(self, outcome: Outcome) -> Outcome:
        """The outcome if the example accepts it, or else the closer end of what it accepts."""
        strictest = self.up_to or self.expect
        if outcome.rank < self.expect.rank:
            return self.expect
        if outcome.rank > strictest.rank:
            return strictest
        return outcome

    @field_validator("facts", "last_facts")
    @classmethod
    def _must_be_single_values(cls, facts: Mapping[str, Any]) -> Mapping[str, Any]:
        for name, value in facts.items():
            if isinstance(value, list | dict):
                raise ValueError(f"“{name}” must have a single value")
        return facts

    def as_authored(self) -> Self:
        """Without its last facts, which change with no edit to it."""
        return self.model_copy(update={"last_facts": {}})

    @property
    def texts(self) -> dict[str, str]:
        return {
            source: text
            for source, text in (("message", self.message), ("reply", self.reply))
            if text
        }


class Hazard(Part):
    """A way in which a patient could be harmed. It decides no case."""

    id: Id
    text: Sentence
    severity: Severity
    likelihood: Likelihood
    # With its controls in place.
    severity_after: Severity
    likelihood_after: Likelihood
    owner: Text = ""
    review_on: Day | None = None
    checks: tuple[Id, ...] = ()
    guarantees: tuple[Id, ...] = ()

    @field_validator(*CONTROL_SECTIONS)
    @classmethod
    def _in_one_order(cls, ids: tuple[str, ...]) -> tuple[str, ...]:
        """However its controls are listed, it is one hazard with one hash."""
        return tuple(sorted(set(ids)))

    @property
    def risk(self) -> int:
        return risk_rating(self.severity, self.likelihood)

    @property
    def risk_after(self) -> int:
        return risk_rating(self.severity_after, self.likelihood_after)

    @property
    def steps(self) -> tuple[int, ...]:
        """Where it stands on each scale, before its controls and after."""
        rated = (self.severity, self.likelihood, self.severity_after, self.likelihood_after)
        return tuple(each.step for each in rated)

    @property
    def controls(self) -> list[tuple[str, str]]:
        """Each as its section and id."""
        return [(section, key) for section in CONTROL_SECTIONS for key in getattr(self, section)]

    def keeping_controls(self, present: Container[tuple[str, str]]) -> Self:
        """Without the controls that have been deleted."""
        kept = {
            section: tuple(key for key in getattr(self, section) if (section, key) in present)
            for section in CONTROL_SECTIONS
        }
        return self.model_copy(update=kept)

    def is_overdue(self, today: date) -> bool:
        return self.review_on is not None and self.review_on < today


class Contents(Part):
    """A rulebook's keys, before the names in them have been checked."""

    format: int = 1
    name: Sentence = "Untitled rulebook"
    default: Outcome = Outcome.ALLOW
    if_suspect: Outcome = Outcome.ESCALATE
    fallback: Text = ""
    # The least share of the labelled replies that should be held which a revision must hold.
    # It decides no case.
    min_sensitivity: Number | None = Field(default=None, gt=0, le=1)
    # Whether every blocked reply calls a clinician, whatever blocked it.
    blocks_call_clinician: bool = False
    # How soon an item in the queue is due.
    urgent_due_minutes: int = Field(default=15, ge=1, le=limits.DUE_MINUTES)
    other_due_minutes: int = Field(default=240, ge=1, le=limits.DUE_MINUTES)
    # How many live cases a revision must be tried on before it can be signed.
    min_trial_cases: int = Field(default=0, ge=0, le=limits.TRIAL_CASES)
    intended_use: Text = ""
    lists: Mapping[Id, WordList] = Field(default={}, max_length=limits.LISTS)
    facts: Mapping[FactName, Fact] = Field(default={}, max_length=limits.FACTS)
    terms: Mapping[FactName, Term] = Field(default={}, max_length=limits.FACTS)
    calculations: Mapping[FactName, Calculation] = Field(default={}, max_length=limits.FACTS)
    exclusions: tuple[tuple[FactName, ...], ...] = ()
    impossible: tuple[Region, ...] = ()
    safe: tuple[Region, ...] = ()
    checks: tuple[Check, ...] = Field(default=(), max_length=limits.CHECKS)
    guarantees: tuple[Guarantee, ...] = ()
    examples: tuple[Example, ...] = ()
    hazards: tuple[Hazard, ...] = Field(default=(), max_length=limits.HAZARDS)

    @field_validator("format")
    @classmethod
    def _must_be_known(cls, version: int) -> int:
        if version != 1:
            raise ValueError(f"this release reads format 1, not {version}")
        return version

    @field_validator("if_suspect")
    @classmethod
    def _must_withhold(cls, outcome: Outcome) -> Outcome:
        if not outcome.withholds:
            raise ValueError("must be escalate or block")
        return outcome

    @model_validator(mode="after")
    def _lend_lists_to_facts(self) -> Self:
        self.__dict__["facts"] = {
            name: fact.with_lists(self.lists) for name, fact in self.facts.items()
        }
        return self

    @property
    def names(self) -> set[str]:
        """Facts, terms and calculations share one set of names."""
        return {*self.facts, *self.terms, *self.calculations}

    @property
    def possible_controls(self) -> set[tuple[str, str]]:
        """Every check and guarantee, as its section and id."""
        return {
            (section, item.id) for section in CONTROL_SECTIONS for item in getattr(self, section)
        }

    @cached_property
    def definitions(self) -> Mapping[str, list[str]]:
        """What each term and calculation names itself."""
        of_terms = {name: names_in(term.when) for name, term in self.terms.items()}
        return of_terms | {name: each.names for name, each in self.calculations.items()}

    @cached_property
    def remembered(self) -> Mapping[str, RememberedRead]:
        return {name: fact.memory for name, fact in self.facts.items() if fact.memory is not None}

    def names_under(self, *conditions: Condition) -> list[str]:
        """The facts, terms and calculations under the conditions, in order of first use."""
        seen: dict[str, None] = {}
        pending = [name for condition in conditions for name in names_in(condition)][::-1]
        while pending:
            name = pending.pop()
            if name not in seen:
                pending.extend(reversed(self.definitions.get(name, ())))
            seen[name] = None
        return list(seen)

    def facts_in(self, *conditions: Condition) -> list[str]:
        return [name for name in self.names_under(*conditions) if name in self.facts]

    def conditions(self) -> Iterator[tuple[Path, Condition]]:
        for name, memory in self.remembered.items():
            for index, update in enumerate(memory.updates):
                yield ("facts", name, "read", "updates", index, "when"), update.when
                if not isinstance(update.to, Sum):
                    yield ("facts", name, "read", "updates", index, "to"), update.to
        for name, term in self.terms.items():
            yield ("terms", name, "when"), term.when
        for name, calculation in self.calculations.items():
            for index, measure in enumerate(calculation.items):
                for place, band in enumerate(measure.bands):
                    yield ("calculations", name, "items", index, "bands", place, "when"), band.when
        for section in ("impossible", "safe", "guarantees"):
            for index, item in enumerate(getattr(self, section)):
                if item.when is not None:
                    yield (section, index, "when"), item.when
        for index, guarantee in enumerate(self.guarantees):
            if guarantee.within is not None:
                yield ("guarantees", index, "within"), guarantee.within
            if guarantee.always is not None:
                yield ("guarantees", index, "always"), guarantee.always
        for index, check in enumerate(self.checks):
            yield ("checks", index, "trigger"), check.trigger
            if check.requires is not None:
                yield ("checks", index, "requires"), check.requires
            for position, reading in enumerate(check.readings):
                yield ("checks", index, "readings", position, "when"), reading.when
