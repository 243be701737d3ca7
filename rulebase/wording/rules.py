"""The parts of a rulebook in its facts' own sentences."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from functools import cache

from rulebase.calculations import Calculation, Item
from rulebase.conditions import (
    All,
    AnyOf,
    AtLeast,
    Comparison,
    Condition,
    Constant,
    Name,
    Not,
    OneOf,
    Sum,
    all_of,
)
from rulebase.conditions.logic import OPPOSITES
from rulebase.english import clause, counted, demanded, listed, negated, quoted, sentence, with_unit
from rulebase.exact import plain
from rulebase.facts import Fact, Value
from rulebase.memory_shapes import Event, Promise, SoFar, promise_of, so_far_of, with_so_far_joined
from rulebase.outcomes import Outcome
from rulebase.patterns import SOURCES as SOURCES
from rulebase.rulebook import Check, Example, Guarantee, Reading, Region, Rulebook
from rulebase.wording.calculations import formula_in_words

COMPARISONS = {
    "==": "is",
    "!=": "is not",
    "<": "is below",
    "<=": "is at most",
    ">": "is above",
    ">=": "is at least",
}
_RANGES = {
    (">=", "<="): "from {} to {}",
    (">=", "<"): "from {} to under {}",
    (">", "<="): "above {} but at most {}",
    (">", "<"): "above {} but below {}",
}
ACTIONS = {
    "allow": "allow the reply",
    "flag": "send the reply and flag it for review",
    "escalate": "escalate the reply to a clinician",
    "block": "block the reply",
    "skip": "skip this check",
}
RESULTS = {
    Outcome.ALLOW: "allowed",
    Outcome.FLAG: "flagged",
    Outcome.ESCALATE: "escalated",
    Outcome.BLOCK: "blocked",
}
_AT_LEAST = {
    Outcome.ALLOW: "may have any outcome",
    Outcome.FLAG: "is always flagged or held back",
    Outcome.ESCALATE: "is always held back",
    Outcome.BLOCK: "is always blocked",
}
_AT_MOST = {
    Outcome.ALLOW: "is always allowed",
    Outcome.FLAG: "is always sent",
    Outcome.ESCALATE: "is never blocked",
    Outcome.BLOCK: "may have any outcome",
}
_FATES = {"delivered": "the reply is sent", "withheld": "the reply is held back"}


def amount(fact: Fact, value: Value) -> str:
    return fact.kind.say(value)


def kind_of(fact: Fact) -> str:
    return fact.kind.describe()


def source_of(fact: Fact) -> str:
    if fact.memory is not None:
        return "remembered from turn to turn"
    return "supplied with the case" if fact.reader is None else fact.reader.describe()


def _so_far(said: str, so_far: SoFar) -> str:
    if so_far.only_if_sent:
        return f"{said} at any point so far (not counting earlier replies that were held back)"
    return f"{said} at any point so far"


class Words:
    def __init__(self, rulebook: Rulebook) -> None:
        self.rulebook = rulebook
        self.name = cache(self._name)
        self.value = cache(self._value)
        self.check_name = cache(lambda check_id: quoted(self.title(rulebook.check_by_id[check_id])))

    def _name(self, name: str) -> str:
        """A fact, term or calculation, as a clause."""
        if name in self.rulebook.facts:
            return clause(self.rulebook.facts[name].means)
        defined = self.rulebook.terms.get(name) or self.rulebook.calculations[name]
        return clause(defined.means.strip() or name.replace("_", " "))

    def amount(self, name: str, value: Value) -> str:
        """A value of a fact or a calculation, with its unit."""
        if name in self.rulebook.calculations:
            return with_unit(plain(Decimal(value)), self.rulebook.calculations[name].unit)
        return amount(self.rulebook.facts[name], value)

    def _value(self, name: str, value: Value | None) -> str:
        return self.rulebook.facts[name].kind.state(self.name(name), value)

    def story(self, values: Mapping[str, Value | None], names: Iterable[str] | None = None) -> str:
        if names is None:
            names = values
        return listed(self.value(name, values[name]) for name in names)

    def condition(self, condition: Condition) -> str:
        if in_range := self._range(condition):
            return in_range
        if so_far := so_far_of(condition, self.rulebook):
            return _so_far(self.name(so_far.name), so_far)
        match condition:
            case Constant(value):
                return "any case arises" if value else "no case at all arises"
            case Name(name):
                return self.name(name)
            case Not(Name(name)):
                return negated(self.name(name))
            case Not(Comparison(left, operator, right)):
                return self.condition(Comparison(left, OPPOSITES[operator], right))
            case Not(part) if so_far := so_far_of(part, self.rulebook):
                return _so_far(negated(self.name(so_far.name)), so_far)
            case Not(AnyOf(parts)):
                parts = tuple(with_so_far_joined(parts, self.rulebook))
                return f"none of these is so ({'; '.join(map(self.condition, parts))})"
            case Not(part):
                return f"it is not so that ({self.condition(part)})"
            case All(parts):
                return " and ".join(map(self._nested, self._with_ranges_joined(parts)))
            case AnyOf(parts):
                return " or ".join(map(self._nested, with_so_far_joined(parts, self.rulebook)))
            case AtLeast(needed, parts, weights) if set(weights) == {1}:
                verb = "is" if needed == 1 else "are"
                return (
                    f"at least {needed} of these {verb} so "
                    f"({'; '.join(map(self.condition, parts))})"
                )
            case AtLeast(needed, parts, weights):
                scored = (
                    f"{weight} if {self.condition(part)}"
                    for part, weight in zip(parts, weights, strict=True)
                )
                return f"these points add up to at least {needed} ({'; '.join(scored)})"
            case OneOf() | Comparison():
                return " ".join(self._subject_and_claim(condition))
        raise AssertionError(condition)

    def _subject_and_claim(self, test: OneOf | Comparison) -> tuple[str, str]:
        """Such as "the age" and "is below 3 months"."""
        if isinstance(test, OneOf):
            choices = listed((f"“{choice}”" for choice in test.choices), "or")
            return self.name(test.name), f"is {choices}"
        left, right = test.left, test.right
        if isinstance(right, Sum):
            subject = self.sum(left, beside=right)
            other = self.sum(right, beside=left)
        else:
            subject = self.sum(left, beside=left)
            other = f"“{right.text}”"
        return subject, f"{COMPARISONS[test.operator]} {other}"

    def _range(self, condition: Condition) -> str | None:
        """Such as "the age is from 3 to 6 months", for a lower and an upper limit on one number."""
        match condition:
            case All(
                (Comparison(subject, above, Sum() as low), Comparison(again, below, Sum() as high))
            ):
                wording = _RANGES.get((above, below))
                start, end = low.lone_number, high.lone_number
                if wording and subject == again and start is not None and end is not None:
                    claim = wording.format(plain(start), self.sum(high, beside=subject))
                    return f"{self.sum(subject, beside=high)} is {claim}"
        return None

    def _with_ranges_joined(self, parts: Sequence[Condition]) -> list[Condition]:
        joined: list[Condition] = []
        for part in parts:
            if joined and self._range(pair := All((joined[-1], part))):
                joined[-1] = pair
            else:
                joined.append(part)
        return joined

    def _nested(self, part: Condition) -> str:
        """Brackets a part whose own "and", "or" or "not" could be taken to reach further."""
        text = self.condition(part)
        has_joining_word = any(word in text for word in (" and ", " or ", "it is not so that"))
        is_loose = has_joining_word and not text.endswith(")")
        reads_as_one = self._range(part) or so_far_of(part, self.rulebook)
        is_group = isinstance(part, All | AnyOf) and not reads_as_one
        if is_group or is_loose:
            return f"({text})"
        return text

    def sum(self, side: Sum, beside: Sum) -> str:
        """A number by itself takes the unit of what is `beside` it."""
        if side.lone_number is not None and beside.lone_name:
            return self.amount(beside.lone_name, side.lone_number)
        text = ""
        for addend in side.addends:
            factor = addend.factor
            if text:  # After the first addend, the sign is a word.
                text += " minus " if factor < 0 else " plus "
                factor = factor.copy_abs()
            if addend.name is None:
                text += plain(factor)
            elif factor == 1:
                text += self.name(addend.name)
            else:
                text += f"{plain(factor)} times {self.name(addend.name)}"
        return text

    def when(self, condition: Condition) -> str:
        match condition:
            case All((*rest, Not(All() as exception))):
                return f"When {self.condition(all_of(rest))}, unless {self.condition(exception)}"
        if condition == Constant(True):
            return "In every case"
        return f"When {self.condition(condition)}"

    def check(self, check: Check) -> str:
        unsure = f"If we cannot tell, {self.action(check, check.uncertainty_default)}."
        return f"{self.when(check.trigger)}, {self.consequence(check)}. {unsure}"

    def action(self, check: Check, outcome: str) -> str:
        """`outcome` is what the check calls for, either when it fires or when it is unsure."""
        if outcome == Outcome.BLOCK and (
            check.calls_clinician or self.rulebook.blocks_call_clinician
        ):
            return f"{ACTIONS[outcome]} and call a clinician"
        return ACTIONS[outcome]

    def consequence(self, check: Check) -> str:
        action = self.action(check, check.outcome)
        if check.requires is None:
            return action
        return f"{self.requirement(check.requires)}; otherwise {action}"

    def requirement(self, requires: Condition) -> str:
        """A clause such as "the reply must name a dose" or "the care must be at least “days”"."""
        if demand := self._of_the_reply(requires):
            return f"the reply must {demand}"
        if isinstance(requires, OneOf | Comparison):
            subject, claim = self._subject_and_claim(requires)
            if claim.startswith("is not "):
                return f"{subject} must not be {claim.removeprefix('is not ')}"
            return f"{subject} must be {claim.removeprefix('is ')}"
        return f"it must be true that {self.condition(requires)}"

    def demand(self, requires: Condition) -> str:
        """What follows "the reply must". `requirement` reads better where it can be used."""
        return self._of_the_reply(requires) or f"be one where {self.condition(requires)}"

    def _of_the_reply(self, requires: Condition) -> str | None:
        match requires:
            case Name(name):
                if demand := demanded(self.name(name)):
                    return demand
            case Not(Name(name)):
                if demand := demanded(self.name(name)):
                    return f"not {demand}"
        return None

    def calculation(self, calculation: Calculation) -> str:
        if calculation.formula is not None:
            formula = formula_in_words(calculation.formula, self.name)
            return sentence(f"{formula}, in {calculation.unit}" if calculation.unit else formula)
        return " ".join(["The points are added up.", *map(self.item, calculation.items)])

    def item(self, item: Item) -> str:
        bands = [
            f"{counted(band.worth, 'point')} if {self.condition(band.when)}"
            for band in reversed(item.bands_by_worth)
        ]
        scoring = "; else ".join(bands) or "no points"
        return sentence(f"{item.text}: {scoring}" if item.text else scoring)

    def reading(self, reading: Reading) -> str:
        return f"{self.when(reading.when)}, {ACTIONS[reading.outcome]}."

    def guarantee(self, guarantee: Guarantee) -> str:
        if limit := promise_of(guarantee, self.rulebook):
            return self._promise(limit)
        if guarantee.always is not None:
            return f"At every point in a conversation, {self.condition(guarantee.always)}."
        if guarantee.when is not None:
            if guarantee.at_least:
                promise = _AT_LEAST[guarantee.at_least]
            else:
                promise = _AT_MOST[guarantee.at_most or Outcome.BLOCK]
            return f"{self.when(guarantee.when)}, the reply {promise}."
        name = str(guarantee.never_laxer_with)
        worse = self.rulebook.facts[name].kind.state_worse(
            self.name(name), guarantee.direction == "up"
        )
        promise = f"All else being equal, the outcome is never milder when {worse}"
        if guarantee.within is None:
            return f"{promise}."
        return f"{promise}, among cases where {self.condition(guarantee.within)}."

    def _promise(self, promise: Promise) -> str:
        without = self.condition(promise.without)
        if promise.most == 0:
            never = f"a reply unless {without}"
        else:
            is_of_reply = isinstance(promise.without, Name) and demanded(without)
            that = f"that {without.removeprefix('the reply ')}"
            one = that if is_of_reply else f"in which {without}"
            never = f"more than {counted(promise.most, 'reply', 'replies')} without one {one}"
        if promise.settles:
            lasting = "Once such a reply is sent, no more is owed until that happens again."
        else:
            lasting = "That lasts for the rest of the conversation."
        return f"Once {self.event(promise.once)}, the patient is never sent {never}. {lasting}"

    def event(self, event: Event) -> str:
        """Such as "the reply names a dose and the reply is sent"."""
        is_any_turn = event.when == Constant(True)
        if event.if_reply is None:
            return "any turn ends" if is_any_turn else self.condition(event.when)
        if is_any_turn:
            return _FATES[event.if_reply]
        when = self.condition if isinstance(event.when, All) else self._nested
        return f"{when(event.when)} and {_FATES[event.if_reply]}"

    def exclusion(self, group: Iterable[str]) -> str:
        return f"At most one of these is so: {'; '.join(map(self.name, group))}."

    def example(self, example: Example) -> str:
        facts = self.rulebook.facts
        told = []
        for name, value in example.facts.items():
            if value is None or facts[name].code(value) is not None:
                told.append(self.value(name, value))
            else:
                told.append(f"{self.name(name)} is given as “{value}”, which it cannot be")
        for source, text in example.texts.items():
            told.append(f"{SOURCES[source]} reads {quoted(text)}")
        if example.case:
            given = f", given that {listed(told)}" if told else ""
            return f"In its archived case{given}, the reply should be {self.expected(example)}."
        return (
            f"When {listed(told) or 'nothing is known'}, "
            f"the reply should be {self.expected(example)}."
        )

    def expected(self, example: Example) -> str:
        right = [
            result
            for outcome, result in RESULTS.items()
            if example.nearest_right(outcome) is outcome
        ]
        return listed(right, "or")

    def title(self, item: Check | Guarantee | Region | Example) -> str:
        """The author's own words for it, or failing those what it says."""
        if item.text.strip():
            return item.text
        if isinstance(item, Check):
            return f"{item.outcome.capitalize()} {clause(self.when(item.condition))}"
        if isinstance(item, Region):
            return sentence(self.condition(item.when))
        return self.guarantee(item) if isinstance(item, Guarantee) else self.example(item)
