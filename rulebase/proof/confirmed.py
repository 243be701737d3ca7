"""From Z3's counterexample to a finding. Each is re-run in the evaluator on the way."""

from collections import ChainMap
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from rulebase.examples import ReadExample
from rulebase.findings import About, Finding, Kind, Status
from rulebase.kleene import Scope
from rulebase.outcomes import Outcome
from rulebase.proof.formulas import Formula
from rulebase.proof.questions import Question, Questions
from rulebase.proof.rerun import Rerun, confirm
from rulebase.proof.scenes import Scene
from rulebase.proof.search import Codes, Search, Witness, hide_fewest
from rulebase.rulebook import Rulebook

Shows = Callable[[Scope], object]


class Confirmed:
    def __init__(
        self,
        rulebook: Rulebook,
        questions: Questions,
        search: Search,
        rerun: Rerun,
        examples_must_force: bool = True,
    ) -> None:
        self._examples_must_force = examples_must_force
        self._questions = questions
        self._search = search
        self._rerun = rerun
        self.evaluator = rerun.evaluator
        self._base_values: dict[str, Any] = {}
        self._is_world = rerun.is_world
        self._world_of: dict[str, Codes | None] = {}  # by an example's id
        self._is_forced_in: dict[tuple[str, Formula], bool] = {}
        self.value = cache(lambda name, code: rulebook.facts[name].value(code))

    def remember_base(self) -> None:
        """Every witness is the search's first world with a few changes, so they share it."""
        base = self._search.base
        self._base_values = {name: self.value(name, code) for name, code in base.items()}
        if self.shows(base, lambda _: True):
            self._is_world = self._rerun.stays_a_world

    def shows(self, changes: Codes, shows: Shows) -> bool:
        """Whether the evaluator agrees that this is a world, and that it shows the fault."""
        scope = self._rerun.evaluator.scope(self._search.base)
        scope.update(changes)
        return self._is_world(scope, changes) and bool(shows(scope))

    def exists(self, question: Question, condition: Any) -> bool:
        """Whether the condition holds in some world."""
        changes = self._search.witnesses.world_where(question)
        confirm(changes is None or self.shows(changes, partial(self._rerun.holds, condition)))
        return changes is not None

    def finding(
        self,
        kind: Kind,
        about: About,
        witness: Witness | None,
        shows: Shows = lambda _: True,
        **details: Any,
    ) -> Finding | None:
        """The failing finding that a witness stands for, or None if there is no witness."""
        if witness is None:
            return None
        confirm(self.shows(witness.changes, shows))
        value = self.value
        because = {name: value(name, code) for name, code in witness.because.items()}
        changes = {
            name: value(name, code)
            for name, code in witness.changes.items()
            if code != self._search.base[name]
        }
        if kind is Kind.OVER_STRICT and "example" not in details:
            scope = self._rerun.evaluator.scope(self._search.world(witness.changes))
            details["safe_region"] = self._rerun.safe_region(scope)
        return Finding(
            kind,
            about,
            Status.FAILS,
            because=because,
            witness=ChainMap(changes, self._base_values),
            **details,
        )

    def of_both(self, kind: Kind, about: About, question: Question, shows: Shows) -> Finding | None:
        """A finding from a question of two parts, whose cached witnesses can often be merged."""
        witness = self._search.witness_of_both(question, lambda changes: self.shows(changes, shows))
        return self.finding(kind, about, witness, shows)

    def in_examples(
        self,
        kind: Kind,
        about: About,
        question: Question,
        shows: Shows,
        examples: list[ReadExample],
    ) -> Finding | None:
        """A finding in the first example whose pinned facts show the fault, whatever the others."""
        for read in examples:
            changes = self._in_example(question, read)
            if changes is None:
                continue
            witness = Witness(changes, self._search.because(question, changes, read.pinned))
            spans = {name: found for name, found in read.spans.items() if name in witness.because}
            return self.finding(kind, about, witness, shows, example=read.example.id, spans=spans)
        return None

    def _in_example(self, question: Question, read: ReadExample) -> Codes | None:
        witnesses = self._search.witnesses
        pins = self._search.lasting.pins
        if not self._examples_must_force:
            return witnesses.world_where((*question, *pins(read.pinned)))
        key = read.example.id
        if key not in self._world_of:
            self._world_of[key] = witnesses.world_where(pins(read.pinned))
        if self._world_of[key] is None:
            return None
        for part in question:
            if (key, part) not in self._is_forced_in:
                self._is_forced_in[key, part] = witnesses.is_forced(part, read.pinned)
            if not self._is_forced_in[key, part]:
                return None
        return self._world_of[key]

    def in_a_view(
        self,
        kind: Kind,
        about: About,
        question: Callable[[Scene], Question],
        shows: Callable[[Scope, Outcome], bool],
    ) -> Finding | None:
        """A finding in a view that hides as few facts as it can."""
        questions = self._questions
        search = self._search
        with search.solver.scope():
            of_any_view = (*question(questions.view), *search.memory)
            hidden = hide_fewest(
                search.solver, questions.formulas, of_any_view, questions.hidden, fewest=1
            )
            if hidden is None:
                return None
            changes = search.solution(of_any_view)
            witness = Witness(changes, search.because(question(questions.hiding(hidden)), changes))
        world = search.world(changes)
        if_known = self._rerun.outcome(world)
        if_hidden = self._rerun.outcome(world, hidden)
        return self.finding(
            kind,
            about,
            witness,
            lambda scope: shows(scope, if_hidden),
            unknown=hidden,
            outcomes=(if_known, if_hidden),
        )
