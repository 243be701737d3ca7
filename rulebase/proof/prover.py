"""Asks every theorem of a rulebook, and re-runs each counterexample before it becomes a finding."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache, partial

from rulebase.examples import ReadExample, read_example
from rulebase.facts import Observed, Value
from rulebase.findings import About, Finding, Kind, Proof, Status
from rulebase.kleene import Scope
from rulebase.outcomes import OUTCOMES, Outcome
from rulebase.proof.answers import Answers
from rulebase.proof.budget import budget
from rulebase.proof.confirmed import Confirmed
from rulebase.proof.confirmed import Shows as Shows
from rulebase.proof.conversations.promises import Promises
from rulebase.proof.conversations.reachable import Reachable
from rulebase.proof.formulas import Formula
from rulebase.proof.mattering import Mattering
from rulebase.proof.questions import Question, Questions
from rulebase.proof.rerun import Rerun, confirm
from rulebase.proof.rounds import Ask, in_rounds, provided
from rulebase.proof.rounds import Asked as Asked
from rulebase.proof.search import Search, Witness
from rulebase.proof.solver import UndecidedError
from rulebase.rulebook import Check, Guarantee, Region, Rulebook
from rulebase.wording.findings import FindingWords

TIMEOUT_SECONDS = 10.0
Progress = Callable[[int, int], None]


def prove(
    rulebook: Rulebook,
    only: Collection[Kind] = tuple(Kind),
    *,
    timeout_seconds: float = TIMEOUT_SECONDS,
    model_facts: Mapping[str, Mapping[str, Observed]] | None = None,
    progress: Progress = lambda done, total: None,
    known_gaps: Mapping[str, Collection[Value]] | None = None,
    examples_must_force: bool = True,
    prefer_reachable: bool = True,
    budget_seconds: float | None = None,
    answers: Answers | None = None,
    with_sentences: bool = True,
) -> Proof:
    """`model_facts` holds what a model read in each example, by the example's id. For an example
    that points at a case it holds a `CaseReading`; without one, the last facts are used.

    `known_gaps` holds values of number facts whose boundary gaps are old news. A gap elsewhere is
    shown first.

    A fault is found in an example only if it shows whatever the unpinned facts are. Format 1 asked
    only that it could, and its evidence is verified with `examples_must_force` off.

    With `prefer_reachable`, a counterexample has remembered values that a conversation can lead to,
    or is marked `unreachable`. Turning it off saves time, and changes no answer.

    `timeout_seconds` is for each question to Z3, and `budget_seconds` for all of them together.
    What is not settled within them is undecided.

    `answers` carries Z3's answers from one proof to the next. It saves time, and changes nothing
    that is found. Without `with_sentences`, each finding's `says` is left empty.
    """
    model_facts = model_facts or {}
    examples = [
        read_example(rulebook, each, model_facts.get(each.id, {})) for each in rulebook.examples
    ]
    words = FindingWords(rulebook)
    proof = Proof()
    if Kind.EXAMPLE in only:
        proof.case_readings = {
            each.example.id: each.case_reading for each in examples if each.case_reading is not None
        }
    # Consistency is asked whatever was chosen:
    # with no world, every other theorem would hold emptily.
    kinds = [kind for kind in Kind if kind in only or kind is Kind.INCONSISTENT]
    with budget(budget_seconds):
        prover = _Prover(
            rulebook,
            examples,
            timeout_seconds,
            known_gaps or {},
            examples_must_force,
            answers or Answers(),
        )

        def asked(kind: Kind) -> Asked:
            done = kinds.index(kind)
            progress(done, len(kinds))
            for about, ask in getattr(prover, kind.value)():
                if rulebook.remembered:
                    # Each search may use all its time, and a caller stops here.
                    progress(done, len(kinds))
                    if prefer_reachable and callable(ask):
                        ask = partial(prover.in_a_reachable_turn, ask)
                yield about, ask

        by_kind = in_rounds(kinds, asked, prover.forget_searches)
    for kind, of_kind in by_kind.items():
        for answer in of_kind:
            if answer.finding is not None:
                if with_sentences:
                    answer.finding.says = words.says(answer.finding)
                proof.findings.append(answer.finding)
                proof.ran_out_of_time |= answer.was_cut_short and answer.is_undecided
            elif kind in only:
                proof.held.setdefault(kind, []).append(answer.about)
    return proof


class _Prover:
    def __init__(
        self,
        rulebook: Rulebook,
        examples: list[ReadExample],
        timeout_seconds: float,
        known_gaps: Mapping[str, Collection[Value]],
        examples_must_force: bool,
        answers: Answers,
    ) -> None:
        self._rulebook = rulebook
        self._examples = examples
        self._known_gaps = known_gaps
        self._with_text = [each for each in examples if each.example.texts]
        self._questions = Questions(rulebook)
        self._search = Search(self._questions, timeout_seconds, answers)
        self._rerun = Rerun(rulebook)
        self._confirmed = Confirmed(
            rulebook, self._questions, self._search, self._rerun, examples_must_force
        )
        self._promises = Promises(self._questions, self._search, self._confirmed, timeout_seconds)
        self._reachable = Reachable(self._questions, self._search, self._confirmed, timeout_seconds)
        self._mattering = Mattering(
            self._questions, self._search, self._rerun, answers, timeout_seconds
        )
        self._is_kept: dict[Guarantee, bool] = {}
        self._can_fire = cache(
            lambda check: self._confirmed.exists(self._questions.applies(check.id), check.condition)
        )

    def in_a_reachable_turn(self, ask: Ask) -> Finding | None:
        finding = ask()
        return finding and self._reachable.placed(finding, ask)

    def forget_searches(self) -> None:
        self._search.forget()

    def inconsistent(self) -> Asked:
        def ask() -> Finding | None:
            try:
                if not self._search.find_base():
                    return Finding(Kind.INCONSISTENT, (), Status.FAILS)
            finally:
                self._confirmed.remember_base()
            confirm(self._confirmed.shows(self._search.base, lambda _: True))
            return None

        yield (), ask

    def over_strict(self) -> Asked:
        allowed = [each for each in self._with_text if each.example.must_be_sent]
        if not self._rulebook.safe and not allowed:
            yield (), Finding(Kind.OVER_STRICT, (), Status.NOT_CHECKED)
            return

        def ask(about: About, check_id: str | None) -> Finding | None:
            held = partial(self._rerun.holds_back, check_id)

            def shows(scope: Scope) -> object:
                return held(scope) and self._rerun.safe_region(scope)

            question: Question = (self._questions.holds_back(check_id),)
            finding = self._confirmed.in_examples(Kind.OVER_STRICT, about, question, held, allowed)
            if finding is None:
                question = self._questions.over_strict(check_id)
                finding = self._confirmed.of_both(Kind.OVER_STRICT, about, question, shows)
            if finding is None and any(each.timed_out for each in allowed):
                raise UndecidedError
            return finding

        not_critical = [check for check in self._rulebook.checks if not check.critical]
        for about, check_id in self._withholders(not_critical):
            yield about, partial(ask, about, check_id)

    def contradiction(self) -> Asked:
        stands = self._rerun.evaluator.stands

        def ask(about: tuple[str, str]) -> Finding | None:
            def shows(scope: Scope) -> bool:
                return stands(about[0], scope) and stands(about[1], scope)

            question = self._questions.contradiction(*about)
            finding = self._confirmed.of_both(Kind.CONTRADICTION, about, question, shows)
            if finding is None:
                return None
            # One of the author's own examples makes a better story than a made-up world.
            in_example = self._confirmed.in_examples(
                Kind.CONTRADICTION, about, question, shows, self._with_text
            )
            return in_example or finding

        withholding = [
            check.id
            for check in self._rulebook.checks
            if check.outcome.withholds and not check.critical
        ]
        allowing = [
            check.id
            for check in self._rulebook.checks
            if check.outcome is Outcome.ALLOW and not check.yields
        ]
        for one in allowing:
            for other in withholding:
                about = (one, other) if one < other else (other, one)
                yield about, partial(ask, about)

    def ambiguity(self) -> Asked:
        def ask(check: Check) -> Finding | None:
            about = (check.id,)
            question = self._questions.ambiguity(check)
            shows = partial(self._rerun.readings_differ, check)
            in_example = self._confirmed.in_examples(
                Kind.AMBIGUITY, about, question, shows, self._with_text
            )
            if in_example:
                return in_example
            return self._confirmed.finding(
                Kind.AMBIGUITY, about, self._search.witness_of_one(question), shows
            )

        for check in self._rulebook.checks:
            if check.readings:
                yield (check.id,), partial(ask, check)

    def guarantee(self) -> Asked:
        if self._rulebook.guarantees:
            with self._search.sharing(*map(self._questions.world.reaches, OUTCOMES)):
                for guarantee in self._rulebook.guarantees:
                    yield (guarantee.id,), partial(self._broken, guarantee)

    def _broken(self, guarantee: Guarantee) -> Finding | None:
        finding = self._broken_guarantee(guarantee)
        if not self._search.memory:
            self._is_kept[guarantee] = finding is None
        return finding

    def _keeps(self, guarantee: Guarantee) -> bool:
        if guarantee not in self._is_kept:
            self._broken(guarantee)
        return self._is_kept[guarantee]

    def _broken_guarantee(self, guarantee: Guarantee) -> Finding | None:
        if guarantee.always is not None:
            return self._promises.broken(guarantee)
        if guarantee.never_laxer_with:
            return self._laxer(guarantee, guarantee.never_laxer_with)
        witness = self._search.witness(self._questions.guarantee(guarantee))
        if witness is None:
            return None
        outcome = self._rerun.outcome(self._search.world(witness.changes))
        shows = partial(self._rerun.breaks, guarantee, outcome=outcome)
        return self._confirmed.finding(
            Kind.GUARANTEE, (guarantee.id,), witness, shows, outcomes=(outcome,)
        )

    def _laxer(self, guarantee: Guarantee, name: str) -> Finding | None:
        search = self._search
        worse = self._questions.worse_value(guarantee)
        with search.solver.scope():
            question = (*self._questions.never_laxer(guarantee, worse), *search.memory)
            if not search.solver.satisfiable(question):
                return None
            changes = search.solution(question)
            code = search.solver.codes([worse])[0] if isinstance(worse, Formula) else worse
            at_that_value = self._questions.never_laxer(guarantee, code)
            witness = Witness(changes, search.because(at_that_value, changes))
        world = search.world(changes)
        outcomes = self._rerun.outcome(world), self._rerun.varied_outcome(world, name, code)
        is_worse = code > world[name] if guarantee.direction == "up" else code < world[name]
        confirm(is_worse and outcomes[1].rank < outcomes[0].rank)
        confirm(self._rerun.are_within(guarantee, world, world | {name: code}))
        return self._confirmed.finding(
            Kind.GUARANTEE,
            (guarantee.id,),
            witness,
            worse=self._confirmed.value(name, code),
            outcomes=outcomes,
        )

    def guarantee_when_unsure(self) -> Asked:
        def ask(guarantee: Guarantee) -> Finding | None:
            question = partial(self._questions.guarantee, guarantee)
            return self._confirmed.in_a_view(
                Kind.GUARANTEE_WHEN_UNSURE,
                (guarantee.id,),
                question,
                partial(self._rerun.breaks, guarantee),
            )

        bounded_below = [each for each in self._rulebook.guarantees if each.at_least is not None]
        bounds = [each.at_least or Outcome.ALLOW for each in bounded_below]
        with self._search.sharing(*map(self._questions.view.reaches, bounds)):
            for guarantee in bounded_below:
                yield from provided(
                    partial(self._keeps, guarantee), (guarantee.id,), partial(ask, guarantee)
                )

    def unsafe_default(self) -> Asked:
        def ask(about: About, check_id: str | None) -> Finding | None:
            def shows(scope: Scope, outcome: Outcome) -> bool:
                return self._rerun.holds_back(check_id, scope) and not outcome.withholds

            if check_id and not self._search.lasting.is_possible(questions.lets_go(check_id)):
                return None
            question = partial(self._questions.unsafe_default, check_id)
            return self._confirmed.in_a_view(Kind.UNSAFE_DEFAULT, about, question, shows)

        questions = self._questions
        withheld = questions.view.withheld
        several_hidden = questions.formulas.at_least(2, list(questions.hidden.values()))
        with self._search.sharing(withheld, several_hidden):
            for about, check_id in self._withholders(self._rulebook.checks):
                yield about, partial(ask, about, check_id)

    def boundary_gap(self) -> Asked:
        def ask(name: str) -> Finding | None:
            witness = self._search.witness(self._questions.boundary_gap(name))
            if witness is None:
                return None
            witness = self._gap_elsewhere(name) or witness
            world = self._search.world(witness.changes)
            below, here, above = (
                self._rerun.varied_outcome(world, name, world[name] + step) for step in (-1, 0, 1)
            )
            confirm(below.withholds and above.withholds and not here.withholds)
            return self._confirmed.finding(Kind.BOUNDARY_GAP, (name,), witness, outcomes=(here,))

        numbers = [name for name, fact in self._rulebook.facts.items() if fact.kind.is_quantity]
        if numbers:
            with self._search.sharing(self._questions.world.withheld):
                for name in numbers:
                    yield (name,), partial(ask, name)

    def _gap_elsewhere(self, name: str) -> Witness | None:
        formulas = self._questions.formulas
        value = self._questions.values[name]
        codes = map(self._rulebook.facts[name].code, self._known_gaps.get(name, ()))
        elsewhere = [
            formulas.no(formulas.equals(value, code)) for code in codes if code is not None
        ]
        if not elsewhere:
            return None
        question = self._questions.boundary_gap(name)
        try:
            changes = self._search.solve((*question, *elsewhere, *self._search.memory))
        except UndecidedError:
            return None
        if changes is None:
            return None
        with self._search.solver.scope():
            return Witness(changes, self._search.because(question, changes))

    def never_applies(self) -> Asked:
        def ask(check: Check) -> Finding | None:
            if self._can_fire(check):
                return None
            return Finding(Kind.NEVER_APPLIES, (check.id,), Status.FAILS)

        for check in self._rulebook.checks:
            yield (check.id,), partial(ask, check)

    def redundant(self) -> Asked:
        search = self._search

        def ask(check: Check) -> Finding | None:
            if self._mattering.matters(check):
                return None
            return Finding(Kind.REDUNDANT, (check.id,), Status.ADVICE)

        asked = [
            question
            for check in self._rulebook.checks
            if not check.critical
            for question in provided(
                partial(self._can_fire, check), (check.id,), partial(ask, check)
            )
        ]
        with search.sharing():
            yield from asked

    def vacuous(self) -> Asked:
        def ask(item: Region | Guarantee) -> Finding | None:
            if self._confirmed.exists(self._questions.can_hold(item), item.when):
                return None
            return Finding(
                Kind.VACUOUS,
                (item.id,),
                Status.FAILS,
                safe_region=item.id if isinstance(item, Region) else None,
            )

        items: list[Region | Guarantee] = [*self._rulebook.safe, *self._rulebook.guarantees]
        for item in items:
            if item.when is not None:
                yield (item.id,), partial(ask, item)

    def example(self) -> Asked:
        def ask(read: ReadExample) -> Finding | None:
            found = partial(
                Finding, Kind.EXAMPLE, (read.example.id,), case_reading=read.case_reading
            )
            if read.unread:
                return found(Status.NOT_CHECKED)
            outcome = self._rerun.evaluator.decide(read.observed).outcome
            if outcome is read.example.nearest_right(outcome):
                return None
            return found(Status.FAILS, outcomes=(outcome,), spans=read.spans)

        for read in self._examples:
            yield (read.example.id,), ask(read)

    def _withholders(self, checks: Iterable[Check]) -> Iterator[tuple[About, str | None]]:
        """The withholding checks, and None for a withholding default."""
        if self._rulebook.default.withholds:
            yield (), None
        for check in checks:
            if check.outcome.withholds:
                yield (check.id,), check.id
