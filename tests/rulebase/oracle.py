"""The public contract, written out again plainly: fractions, recursion and enumeration.

It shares only the parsed rulebook with the product, so that a mistake in one is not also a
mistake in the other.
"""

import itertools
import operator
from decimal import Decimal
from fractions import Fraction
from functools import cache

from rulebase.conditions import All, AnyOf, AtLeast, Choice, Constant, Name, Not, OneOf
from rulebase.conditions.arithmetic import Figure, Quantity

LEVELS = ["allow", "flag", "escalate", "block"]
HELD = ("escalate", "block")
ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


@cache
def numbers(least, most, decimals):
    step = Decimal(10) ** -decimals
    return [least + n * step for n in range(int((most - least) / step) + 1)]


def domain(fact):
    if fact.type == "number":
        return numbers(fact.min, fact.max, fact.decimals)
    return list(fact.choices) or [False, True]


def truth(book, node, values):
    if isinstance(node, Constant):
        return node.value
    if isinstance(node, Name):
        return (
            truth(book, book.terms[node.name].when, values)
            if node.name in book.terms
            else values[node.name]
        )
    if isinstance(node, Not):
        return {True: False, False: True, None: None}[truth(book, node.part, values)]
    if isinstance(node, OneOf):
        return None if values[node.name] is None else values[node.name] in node.choices
    if isinstance(node, All | AnyOf | AtLeast):
        weights = node.weights if isinstance(node, AtLeast) else [1] * len(node.parts)
        if isinstance(node, AtLeast):
            needed = node.needed
        elif isinstance(node, All):
            needed = len(node.parts)
        else:
            needed = 1
        parts = [
            (truth(book, part, values), weight)
            for part, weight in zip(node.parts, weights, strict=True)
        ]
        if sum(weight for part, weight in parts if part is True) >= needed:
            return True
        return (
            False if sum(weight for part, weight in parts if part is not False) < needed else None
        )
    return compared(book, node, values)


def ends(book, name, values):
    """The lowest and the highest that a fact or a calculation can be."""
    if name in book.facts:
        fact = book.facts[name]
        could_be = domain(fact) if values[name] is None else [values[name]]
        amounts = [Fraction(fact.choices.index(v) if fact.choices else v) for v in could_be]
        return min(amounts), max(amounts)
    calculation = book.calculations[name]
    if calculation.formula is not None:
        return ends_of_formula(book, calculation.formula, values)
    points = [ends_of_item(book, item, values) for item in calculation.items]
    return sum(low for low, _ in points), sum(high for _, high in points)


def ends_of_formula(book, node, values):
    if isinstance(node, Figure):
        return Fraction(node.number), Fraction(node.number)
    if isinstance(node, Quantity):
        return ends(book, node.name, values)
    corners = [
        ARITHMETIC[node.sign](Fraction(left), right)
        for left in ends_of_formula(book, node.left, values)
        for right in ends_of_formula(book, node.right, values)
    ]
    return min(corners), max(corners)


def ends_of_item(book, item, values):
    bands = [(truth(book, band.when, values), band.worth) for band in item.bands]
    sure = max([0, *(worth for state, worth in bands if state is True)], key=abs)
    possible = max([0, *(worth for state, worth in bands if state is not False)], key=abs)
    return min(sure, possible), max(sure, possible)


def compared(book, node, values):
    factors = {None: Fraction()}
    for sign, side in ((1, node.left), (-1, node.right)):
        if isinstance(side, Choice):
            factors[None] -= book.facts[node.left.addends[0].name].choices.index(side.text)
            continue
        for addend in side.addends:
            factors[addend.name] = factors.get(addend.name, 0) + sign * Fraction(addend.factor)
    low = high = factors.pop(None)
    for name, factor in factors.items():
        amounts = [factor * end for end in ends(book, name, values)]
        low, high = low + min(amounts), high + max(amounts)
    if node.operator in ORDER:
        answers = {ORDER[node.operator](low, 0), ORDER[node.operator](high, 0)}
        return answers.pop() if len(answers) == 1 else None
    if low == high == 0:
        return node.operator == "=="
    if low <= 0 <= high:
        return None
    return node.operator == "!="


def breaks_constraints(book, values):
    return any(sum(values[name] is True for name in group) > 1 for group in book.exclusions) or any(
        truth(book, case.when, values) is True for case in book.impossible
    )


def decide(book, supplied, deleted=None):
    faulty = {
        n
        for n, f in book.facts.items()
        if supplied.get(n) is not None and supplied[n] not in domain(f)
    }
    values = {name: None if name in faulty else supplied.get(name) for name in book.facts}
    suspect = bool(faulty) or breaks_constraints(book, values)
    values = {
        n: book.facts[n].assume if v is None and n not in faulty else v for n, v in values.items()
    }
    checks = [check for check in book.checks if check.id != deleted]
    state = {}
    for check in checks:
        node = (
            check.trigger if check.requires is None else All((check.trigger, Not(check.requires)))
        )
        state[check.id] = truth(book, node, values)

    def set_aside(check):
        return any(
            check.id in other.overrides and state[other.id] and not set_aside(other)
            for other in checks
        )

    calls = {}
    for check in checks:
        unsure = check.if_unsure or {"allow": "skip", "flag": "flag"}.get(check.outcome, "escalate")
        call = {True: check.outcome, None: unsure, False: "skip"}[state[check.id]]
        if call != "skip" and not set_aside(check):
            calls[check.id] = call
    lifted = any(
        check.outcome == "allow" and state[check.id] and check.id in calls for check in checks
    )
    called_for = [
        *calls.values(),
        *([] if lifted else [book.default]),
        *([book.if_suspect] if suspect else []),
    ]
    return {
        "outcome": max(called_for, key=LEVELS.index),
        "standing": set(calls),
        "fires": {key for key, value in state.items() if value},
        "calculations": {name: ends(book, name, values) for name in book.calculations},
        "lifted": lifted,
        "suspect": suspect,
        "called": "escalate" in called_for
        or ("block" in called_for and book.blocks_call_clinician)
        or any(check.calls_clinician and calls.get(check.id) == "block" for check in checks)
        or any(check.critical and state[check.id] for check in checks),
    }


def assignments(facts):
    return [
        dict(zip(facts, row, strict=True))
        for row in itertools.product(*map(domain, facts.values()))
    ]


def subsets(names):
    return [
        chosen for size in range(len(names) + 1) for chosen in itertools.combinations(names, size)
    ]


class Theorems:
    """`faults` maps each question with counterexamples to a test.

    The test takes (world, hidden facts, worse value).
    """

    def __init__(self, book):
        self.book, self._decisions = book, {}
        self.worlds = [
            world for world in assignments(book.facts) if not breaks_constraints(book, world)
        ]
        self.faults, self.plain = {}, {("inconsistent", ()): not self.worlds}
        if self.worlds:
            self._about_checks()
            self._about_guarantees()
            self._without_counterexamples()

    def decide(self, world, hidden=(), deleted=None):
        view = world | dict.fromkeys(hidden)
        key = (tuple(view.values()), deleted)
        if key not in self._decisions:
            self._decisions[key] = decide(self.book, view, deleted)
        return self._decisions[key]

    def rank(self, world, hidden=()):
        return LEVELS.index(self.decide(world, hidden)["outcome"])

    def holds_back(self, about, world):
        decision = self.decide(world)
        return set(about) <= decision["standing"] if about else not decision["lifted"]

    def _about_checks(self):
        book = self.book
        holding = [(c.id,) for c in book.checks if c.outcome in HELD]
        if book.default in HELD:
            holding.append(())
        for about in holding:
            self.faults["unsafe_default", about] = lambda w, h, _, a=about: (
                self.holds_back(a, w) and self.rank(w, h) < 2
            )
            if about and book.check_by_id[about[0]].critical:
                continue
            if book.safe:
                self.faults["over_strict", about] = lambda w, *_, a=about: (
                    self.holds_back(a, w)
                    and any(truth(book, region.when, w) for region in book.safe)
                )
            allow_checks = [c.id for c in book.checks if c.outcome == "allow" and not c.yields]
            for allowing in allow_checks if about else []:
                pair = tuple(sorted([allowing, *about]))
                self.faults["contradiction", pair] = lambda w, *_, a=pair: self.holds_back(a, w)
        for check in (check for check in book.checks if check.readings):
            self.faults["ambiguity", (check.id,)] = lambda w, *_, c=check: any(
                sum(truth(book, r.when, w) for r in (a, b))
                in ((1,) if a.outcome == b.outcome else (1, 2))
                for a, b in itertools.combinations(c.readings, 2)
            )
        for name, fact in book.facts.items():
            if fact.type == "number":
                step = Decimal(10) ** -fact.decimals
                self.faults["boundary_gap", (name,)] = lambda w, *_, n=name, s=step: (
                    self.rank(w) < 2
                    and all(
                        side in self.worlds and self.rank(side) >= 2
                        for side in (w | {n: w[n] - s}, w | {n: w[n] + s})
                    )
                )

    def _about_guarantees(self):
        for guarantee in self.book.guarantees:
            if guarantee.always is not None:
                shortest = turns_to_break(self.book, guarantee, reachable(self.book))
                self.plain["guarantee", (guarantee.id,)] = shortest is not None
                continue

            def out_of_bounds(world, hidden, _, g=guarantee):
                least, most = (
                    LEVELS.index(g.at_least or "allow"),
                    LEVELS.index(g.at_most or "block"),
                )
                return (
                    truth(self.book, g.when, world)
                    and not least <= self.rank(world, hidden) <= most
                )

            def laxer(world, _, worse, g=guarantee):
                order = domain(self.book.facts[g.never_laxer_with])[
                    :: 1 if g.direction == "up" else -1
                ]
                second = world | {g.never_laxer_with: worse}
                is_worse = order.index(worse) > order.index(world[g.never_laxer_with])
                if g.within and not all(truth(self.book, g.within, w) for w in (world, second)):
                    return False
                return is_worse and second in self.worlds and self.rank(second) < self.rank(world)

            self.faults["guarantee", (guarantee.id,)] = (
                laxer if guarantee.never_laxer_with else out_of_bounds
            )
            if guarantee.at_least and not self.fails("guarantee", (guarantee.id,)):
                self.faults["guarantee_when_unsure", (guarantee.id,)] = out_of_bounds

    def _without_counterexamples(self):
        book = self.book
        for check in book.checks:
            fires = any(check.id in self.decide(world)["fires"] for world in self.worlds)
            self.plain["never_applies", (check.id,)] = not fires
            if fires and not check.critical:
                self.plain["redundant", (check.id,)] = not any(
                    self._matters(check, world, hidden)
                    for world in self.worlds
                    for hidden in subsets(book.facts)
                )
        for item in (*book.safe, *book.guarantees):
            if item.when is not None:
                self.plain["vacuous", (item.id,)] = not any(
                    truth(book, item.when, world) for world in self.worlds
                )
        for example in book.examples:
            self.plain["example", (example.id,)] = (
                decide(book, starting_memory(book) | example.facts)["outcome"] != example.expect
            )

    def _matters(self, check, world, hidden):
        kept, deleted = self.decide(world, hidden), self.decide(world, hidden, check.id)
        call_is_lost = check.calls_clinician and kept["called"] and not deleted["called"]
        return kept["outcome"] != deleted["outcome"] or call_is_lost

    def fewest_hidden(self, kind, about, worlds=None):
        """How few facts a counterexample can hide; None if there is no counterexample."""
        views = (
            subsets(self.book.facts)
            if kind in ("unsafe_default", "guarantee_when_unsure")
            else [()]
        )
        ordered = [
            g.never_laxer_with
            for g in self.book.guarantees
            if kind == "guarantee" and g.id == about[0]
        ]
        worse = domain(self.book.facts[ordered[0]]) if ordered and ordered[0] else [None]
        fault = self.faults[kind, about]
        worlds = self.worlds if worlds is None else worlds
        return next(
            (len(h) for h in views for w in worlds for value in worse if fault(w, h, value)),
            None,
        )

    def fails(self, kind, about):
        return self.fewest_hidden(kind, about) is not None

    def answers(self):
        return self.plain | {key: self.fails(*key) for key in self.faults}


def views_of_either(old, new):
    views = {}
    for own, other in ((old, new), (new, old)):
        facts = {
            name: own.facts.get(name) or other.facts[name] for name in {**old.facts, **new.facts}
        }
        for world in assignments(facts):
            if not breaks_constraints(own, world):
                for hidden in subsets(facts):
                    view = world | dict.fromkeys(hidden)
                    views[tuple(view.values())] = view
    return list(views.values())


def remembered(book):
    return {name: fact.read for name, fact in book.facts.items() if hasattr(fact.read, "start")}


def starting_memory(book):
    return {name: read.start for name, read in remembered(book).items()}


def result_of(book, name, to, values):
    """What an update sets the fact to."""
    fact = book.facts[name]
    if fact.type == "yes_no":
        return truth(book, to, values)
    total = Fraction()
    for addend in to.addends:
        if addend.name is None:
            total += Fraction(addend.factor)
            continue
        if addend.name in book.facts and values[addend.name] is None:
            return None
        lowest, highest = ends(book, addend.name, values)
        if lowest != highest:
            return None
        total += Fraction(addend.factor) * lowest
    held = min(max(total, Fraction(fact.min)), Fraction(fact.max))
    (value,) = [each for each in domain(fact) if each == held]
    return value


def memory_after(book, supplied, delivered=None):
    """`supplied` has the turn's facts, and the remembered ones as they stood before it."""
    faulty = {
        name
        for name, fact in book.facts.items()
        if supplied.get(name) is not None and supplied[name] not in domain(fact)
    }
    as_read = {name: None if name in faulty else supplied.get(name) for name in book.facts}
    assumed = {
        name: book.facts[name].assume if value is None and name not in faulty else value
        for name, value in as_read.items()
    }
    if delivered is None:
        delivered = decide(book, supplied)["outcome"] not in HELD
    reply = "delivered" if delivered else "withheld"

    def possible(name, updates):
        """Every result, by each way in which the unknown conditions could turn out."""
        if not updates:
            return {as_read[name]}
        first, *rest = updates
        applies = truth(book, first.when, assumed) if first.if_reply in (None, reply) else False
        if_so = set() if applies is False else {result_of(book, name, first.to, assumed)}
        if_not = set() if applies is True else possible(name, rest)
        return if_so | if_not

    results = {name: possible(name, read.updates) for name, read in remembered(book).items()}
    return {name: each.pop() if len(each) == 1 else None for name, each in results.items()}


def reachable(book):
    """Every memory that some run of worlds leads to, each with the fewest turns that it takes."""
    names = list(remembered(book))
    turns = assignments({name: fact for name, fact in book.facts.items() if name not in names})
    found = [(starting_memory(book), 0)]
    seen = {tuple(starting_memory(book).values())}
    for memory, distance in found:
        for turn in turns:
            if breaks_constraints(book, turn | memory):
                continue
            after = memory_after(book, turn | memory)
            if tuple(after.values()) not in seen:
                seen.add(tuple(after.values()))
                found.append((after, distance + 1))
    return found


def turns_to_break(book, guarantee, memories):
    """The length of a shortest run that breaks it, or None. `memories` is from `reachable`."""
    breaking = [turns for memory, turns in memories if not truth(book, guarantee.always, memory)]
    return min(breaking, default=None)
