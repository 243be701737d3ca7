"""Working back from the goal, a turn at a time, with whole sets of remembered values at once.

Each set holds the values from which the goal is at most that many turns away. The first to hold the
start gives a shortest run. If the sets stop growing before that, what lies outside the last is an
invariant. It suits long runs, and many flags and counts, both of which are slow for Z3.
"""

from functools import cache, cached_property

from rulebase.proof.conversations.bit_order import bit_levels
from rulebase.proof.conversations.circuits import Circuits, span_of
from rulebase.proof.conversations.diagrams import ALWAYS, NEVER, Diagram, Diagrams, TooLargeError
from rulebase.proof.conversations.goals import Goal, Run
from rulebase.proof.conversations.induction import Invariant, rules_out
from rulebase.proof.formulas import FALSE, TRUE, Formula
from rulebase.proof.rerun import confirm
from rulebase.proof.solver import Deadline, UndecidedError

_MOST_BITS = 300  # Diagrams recurse to twice this depth.
_MOST_NODES_IN_AN_INVARIANT = 5_000  # Z3 checks no more in time, and each takes about 15 kB.
Bits = dict[int, bool]  # by level


class Backwards:
    def __init__(self, goal: Goal) -> None:
        self._goal = goal
        self._levels = bit_levels(goal)
        self._has_given_up = sum(map(len, self._levels.values())) > _MOST_BITS
        self._deadline = Deadline(0)
        self._d = Diagrams(lambda: self._deadline.check())
        self._circuits = Circuits(self._d, self._levels)
        memory = {level for variable in goal.now.values() for level in self._levels[variable]}
        every_level = {level for levels in self._levels.values() for level in levels}
        self._for_some_turn = self._d.forgetting(every_level - memory)
        self._within: list[Diagram] = []  # by the number of turns
        self._turns_into: list[Diagram] = []  # the turns that lead into each of those sets
        self._after = cache(self._work_out_after)
        self._invariant = cache(self._work_out_invariant)

    def settle(self, deadline: Deadline) -> Run | None:
        if self._has_given_up:
            raise UndecidedError
        self._deadline = deadline
        try:
            if self._grow_to_the_start():
                return self._quietest_run()
            invariant = self._invariant()
        except TooLargeError:
            self.close()
            raise UndecidedError from None
        confirm(rules_out(invariant, self._goal, deadline))
        return None

    def close(self) -> None:
        self._has_given_up = True
        self._d.close()

    def _work_out_after(self) -> dict[int, Diagram]:
        """Each remembered bit after a turn."""
        bits: dict[int, Diagram] = {}
        for name, variable in self._goal.now.items():
            bits |= self._circuits.as_bits_of(variable, self._goal.turn.after(name))
        return bits

    @cached_property
    def _start(self) -> Bits:
        bits: Bits = {}
        for name, variable in self._goal.now.items():
            bits |= self._spelled(variable, self._goal.start[name])
        return bits

    def _spelled(self, variable: Formula, code: int) -> Bits:
        above_least = code - span_of(variable)[0]
        places = enumerate(self._levels[variable])
        return {level: bool(above_least >> place & 1) for place, level in places}

    def _grow_to_the_start(self) -> bool:
        """Whether the sets come to hold the start. A later call carries on where this left off."""
        d = self._d
        in_range = self._circuits.in_range(self._levels)
        if not self._within:
            sought = d.both(in_range, self._circuits.truth(self._goal.sought))
            self._within.append(self._for_some_turn(sought))
        if d.given(self._within[-1], self._start) == ALWAYS:
            return True
        is_world = d.both(in_range, self._circuits.truth(self._goal.is_world))
        after_the_turn = d.substituting(self._after())
        while d.given(self._within[-1], self._start) == NEVER:
            self._deadline.check()
            turns = d.both(is_world, after_the_turn(self._within[-1]))
            wider = d.either(self._within[-1], self._for_some_turn(turns))
            if wider == self._within[-1]:
                return False
            self._turns_into.append(turns)
            self._within.append(wider)
        return True

    def _quietest_run(self) -> Run:
        """Goes forward from the start, and takes a turn into each smaller set."""
        d = self._d
        goal = self._goal
        run = []
        memory = self._start
        for turns in reversed(self._turns_into):
            open_turns = d.given(turns, memory)
            bits = dict(memory)
            codes = {}
            # The earlier a fact is declared, the likelier that it is the one left to act.
            for name in reversed(goal.inputs):
                codes[name] = self._quietest_code(name, open_turns)
                chosen = self._spelled(goal.turn.values[name], codes[name])
                open_turns = d.given(open_turns, chosen)
                bits |= chosen
            run.append(codes)
            memory = {level: d.given(bit, bits) == ALWAYS for level, bit in self._after().items()}
        return run

    def _quietest_code(self, name: str, open_turns: Diagram) -> int:
        """The fact's quiet code if one of the turns has it, and otherwise the lowest of theirs."""
        variable = self._goal.turn.values[name]
        quiet = self._goal.rulebook.facts[name].quiet_code
        if self._d.given(open_turns, self._spelled(variable, quiet)) != NEVER:
            return quiet
        above_least = 0
        for level in reversed(self._levels[variable]):
            must_be_set = self._d.given(open_turns, {level: False}) == NEVER
            open_turns = self._d.given(open_turns, {level: must_be_set})
            above_least = 2 * above_least + must_be_set
        return span_of(variable)[0] + above_least

    def _work_out_invariant(self) -> Invariant:
        if len(self._d.parts_first(self._within[-1])) > _MOST_NODES_IN_AN_INVARIANT:
            raise TooLargeError
        f = self._goal.formulas
        now, now_is_spelled = self._within_reach(self._goal.now)
        after, after_is_spelled = self._within_reach(self._goal.next)
        return Invariant(f.no(now), f.no(after), given=f.all(now_is_spelled, after_is_spelled))

    def _within_reach(self, memory: dict[str, Formula]) -> tuple[Formula, Formula]:
        """The last set as a formula over this memory's bits, and what ties those to its numbers."""
        f = self._goal.formulas
        bits = {}
        ties = []
        for name, variable in memory.items():
            levels = self._levels[self._goal.now[name]]
            if variable.operator == "Bool":
                bits[levels[0]] = variable
                continue
            own = [f.variable(f"bit{place}", variable.text) for place in range(len(levels))]
            bits.update(zip(levels, own, strict=True))
            worths = [f.choose(bit, 2**place, 0) for place, bit in enumerate(own)]
            ties.append(f.same(variable, f.sum([span_of(variable)[0], *worths])))

        formulas = {NEVER: FALSE, ALWAYS: TRUE}
        for node in self._d.parts_first(self._within[-1]):
            level, if_clear, if_set = self._d.nodes[node]
            bit = bits[level]
            formulas[node] = f.any(
                f.all(bit, formulas[if_set]), f.all(f.no(bit), formulas[if_clear])
            )
        return formulas[self._within[-1]], f.all(*ties)
