"""A fix's heading, which says what it does.

It is worked out from the two rulebooks, so it is as true of a model's patch, or of a fix that an
earlier release stored, as of any other.
"""

from collections.abc import Iterator
from typing import NamedTuple

from rulebase.calculations import Calculation
from rulebase.conditions import AnyOf, Condition, Not, all_of, any_of
from rulebase.conditions.logic import conjuncts, negation
from rulebase.english import counted, listed, quoted, sentence
from rulebase.readings import fields_for_reading
from rulebase.rulebook import Check, Rulebook
from rulebase.wording.condition_edits import ConditionEdit, Edited, condition_edits
from rulebase.wording.rules import ACTIONS, Words

_LONGEST_CONDITION = 110  # characters
_MOST_TOLD_SINGLY = 2
_RULE = ("trigger", "requires", "outcome")


class _Step(NamedTuple):
    """A verb, and what it is done to. Steps that share a verb are told together."""

    verb: str
    rest: str
    # For telling many at once: what sort of thing it is done to, and where.
    noun: str = ""
    place: str = ""


def what_it_does(old: Rulebook, new: Rulebook) -> str:
    by_verb: dict[str, list[_Step]] = {}
    for step in _Steps(old, new).all():
        by_verb.setdefault(step.verb, []).append(step)
    clauses = [f"{verb} {_together(steps)}" for verb, steps in by_verb.items()]
    return sentence(", and ".join(clauses) or "change the rules")


def _together(steps: list[_Step]) -> str:
    first = steps[0]
    are_alike = first.noun and all(step.noun == first.noun for step in steps)
    if len(steps) <= _MOST_TOLD_SINGLY or not are_alike:
        return listed(step.rest for step in steps)
    places = listed(dict.fromkeys(step.place for step in steps))
    return (
        f"{counted(len(steps), first.noun)} {'from' if first.verb == 'remove' else 'in'} {places}"
    )


class _Steps:
    def __init__(self, old: Rulebook, new: Rulebook) -> None:
        self._old = old
        self._new = new
        self._was = Words(old)
        self._now = Words(new)

    def all(self) -> Iterator[_Step]:
        old, new = self._old, self._new
        for was in old.checks:
            if was.id not in new.check_by_id:
                yield _Step("delete", f"the check {self._was.check_name(was.id)}")
            elif was != new.check_by_id[was.id]:
                yield from self._of_check(was, new.check_by_id[was.id])
        for check in new.checks:
            if check.id not in old.check_by_id:
                where = self._cases(check.trigger)
                if check.requires is not None:
                    where += f", unless {self._now.condition(check.requires)}"
                yield _Step("add", f"a check to {ACTIONS[check.outcome]} {where}")
        for name, term in old.terms.items():
            place = f"the term {self._title(name)}"
            yield from self._of_definition(term.when, new.terms[name].when, place)
        for name, calculation in old.calculations.items():
            yield from self._of_calculation(name, calculation, new.calculations[name])
        yield from self._of_assumptions()
        yield from self._of_promises()

    def _of_check(self, was: Check, now: Check) -> Iterator[_Step]:
        name = self._was.check_name(was.id)
        if was.readings and not now.readings:
            yield _Step("take", f"{name} to mean {self._reading_chosen(was, now)}")
            return
        for edit in condition_edits(was.trigger, now.trigger):
            yield self._of_trigger(edit, was)
        if was.requires is not None and now.requires is not None:
            yield from self._of_definition(was.requires, now.requires, f"what {name} requires")
        elif was.requires != now.requires:
            yield _Step("remove" if now.requires is None else "add", f"the requirement of {name}")
        if was.outcome is not now.outcome:
            yield _Step("make", f"{name} {now.outcome} where it would {was.outcome}")
        follows_outcome = was.outcome is not now.outcome and now.unsure_outcome is now.outcome
        if was.uncertainty_default != now.uncertainty_default and not follows_outcome:
            action = ACTIONS[now.uncertainty_default].replace("skip this check", "do nothing")
            yield _Step("make", f"{name} {action} when it cannot tell")
        if added := [each for each in now.overrides if each not in was.overrides]:
            yield _Step("let", f"{name} set aside {listed(map(self._now.check_name, added))}")
        if ended := [each for each in was.overrides if each not in now.overrides]:
            others = listed(map(self._was.check_name, ended))
            yield _Step("stop", f"{name} from setting aside {others}")
        if now.yields and not was.yields:
            yield _Step("make", f"{name} give way to every check that holds a reply back")

    def _of_trigger(self, edit: ConditionEdit, check: Check) -> _Step:
        name = self._was.check_name(check.id)
        part = quoted(self._now.condition(edit.part))
        match edit.how:
            case Edited.THRESHOLD:
                return self._moved(edit, name)
            case Edited.CONDITION_REMOVED:
                return _Step("remove", f"the condition {part} from {name}", "condition", name)
            case Edited.ALTERNATIVE_REMOVED:
                return _Step("remove", f"the test {part} from {name}", "test", name)
            case Edited.CONDITION_ADDED if not edit.depth:
                return self._excepted(conjuncts(edit.part), check)
            case Edited.CONDITION_ADDED:
                return _Step("add", f"the condition {part} to a part of {name}")
            case Edited.ALTERNATIVE_ADDED:
                return _Step("add", f"the alternative {part} to {name}")
            case Edited.AND_TO_OR:
                return _Step("change", f"“and” to “or” in {name}")
        return _Step("replace", f"{part} with {quoted(self._now.condition(edit.now))} in {name}")

    def _excepted(self, added: list[Condition], check: Check) -> _Step:
        name = self._was.check_name(check.id)
        if all(isinstance(part, Not) for part in added):
            where = self._cases(any_of(map(negation, added)), check.condition)
            return _Step("stop", f"{name} from applying {where}")
        return _Step("make", f"{name} apply only {self._cases(all_of(added))}")

    def _cases(self, condition: Condition, given: Condition | None = None) -> str:
        """Such as "when the age is below 3". A long condition goes by a name, where it has one."""
        said = self._now.condition(condition)
        if len(said) <= _LONGEST_CONDITION:
            return f"when {said}"
        understood = set(conjuncts(given)) if given else set()
        parts = set(conjuncts(condition)) - understood
        for region in self._old.safe:
            if set(conjuncts(region.when)) - understood == parts:
                return f"in the safe region {quoted(self._was.title(region))}"
        for other in self._old.checks:
            if set(conjuncts(other.condition)) - understood == parts:
                return f"whenever {self._was.check_name(other.id)} applies"
        for promise in self._old.guarantees:
            if promise.when is not None and set(conjuncts(promise.when)) - understood == parts:
                return f"in the cases of the guarantee {quoted(self._was.title(promise))}"
        if isinstance(condition, AnyOf):
            return ", or ".join(self._cases(each, given) for each in condition.parts)
        return f"when {quoted(said)}"

    def _of_definition(self, was: Condition, now: Condition, place: str) -> Iterator[_Step]:
        edits = condition_edits(was, now)
        if all(edit.how is Edited.THRESHOLD for edit in edits):
            yield from (self._moved(edit, place) for edit in edits)
        else:
            yield _Step("rewrite", place)

    def _moved(self, edit: ConditionEdit, place: str) -> _Step:
        before, after = self._was.condition(edit.part), self._now.condition(edit.now)
        subject, _, was = before.rpartition(" is ")
        now = after.removeprefix(f"{subject} is ")
        rest = f"the limit on {subject} from “{was}” to “{now}” in {place}"
        return _Step("move", rest, "limit", place)

    def _of_calculation(self, name: str, was: Calculation, now: Calculation) -> Iterator[_Step]:
        if _but_for_conditions(was) != _but_for_conditions(now):
            yield _Step("rewrite", f"the calculation {self._title(name)}")
            return
        for item, same_item in zip(was.items, now.items, strict=True):
            for band, same_band in zip(item.bands, same_item.bands, strict=True):
                place = f"the band worth {counted(band.worth, 'point')} of {self._title(name)}"
                yield from self._of_definition(band.when, same_band.when, place)

    def _of_assumptions(self) -> Iterator[_Step]:
        for name, was in self._old.facts.items():
            assumed = self._new.facts[name].assume
            if assumed is None and was.assume is not None:
                yield _Step("stop", f"assuming that {self._was.value(name, was.assume)}")
            elif assumed != was.assume:
                yield _Step("assume", f"that {self._now.value(name, assumed)}, where it is unknown")

    def _of_promises(self) -> Iterator[_Step]:
        for region, narrowed in zip(self._old.safe, self._new.safe, strict=True):
            if region != narrowed:
                yield _Step("narrow", f"the safe region {quoted(self._was.title(region))}")
        for was, now in zip(self._old.guarantees, self._new.guarantees, strict=True):
            if now.within is not None and now.within != was.within:
                where = self._now.condition(now.within)
                title = quoted(self._was.title(was))
                yield _Step("limit", f"the guarantee {title} to cases where {where}")

    def _reading_chosen(self, was: Check, now: Check) -> str:
        for reading in was.readings:
            chosen = fields_for_reading(was, reading)
            if all(getattr(now, key) == chosen.get(key, getattr(was, key)) for key in _RULE):
                return quoted(reading.label)
        return "one of its readings"

    def _title(self, name: str) -> str:
        return quoted(sentence(self._was.name(name)))


def _but_for_conditions(calculation: Calculation) -> object:
    return calculation.formula, [[band.worth for band in item.bands] for item in calculation.items]
