"""The remembered facts that are made for an author, by "at any point so far" and by promises.

Such a fact is known by its sentence, which is the one that would be written for it now. It follows
the wording of what it remembers, and goes when its last use does. Once an author gives it another
sentence it is theirs, and stays.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from decimal import Decimal

from rulebase import edits
from rulebase.conditions import Condition, Name, names_in
from rulebase.english import clipped, demanded
from rulebase.facts import Fact
from rulebase.formats.rulebooks import to_data
from rulebase.memory_shapes import (
    Latch,
    Promise,
    earlier_event,
    latch_of,
    promise_counted_by,
    promise_of,
)
from rulebase.naming import fresh_name
from rulebase.rulebook import Check, Rulebook
from rulebase.wording.rules import Words

_MOST_WORDS = 40  # of one condition, in a made fact's sentence


def with_facts_unchecked(rulebook: Rulebook, facts: Mapping[str, Fact]) -> Rulebook:
    """For an edit that is under way. It is checked when the edit is applied to it."""
    if not facts:
        return rulebook
    keys = {key: getattr(rulebook, key) for key in Rulebook.model_fields}
    keys["facts"] = {**rulebook.facts, **facts}
    return Rulebook.model_construct(**keys)


def name_of_latch(rulebook: Rulebook, latch: Latch) -> str | None:
    """The first fact that has this shape."""
    fitting = (name for name, memory in rulebook.remembered.items() if latch_of(memory) == latch)
    return next(fitting, None)


def with_latches(rulebook: Rulebook, latches: Iterable[Latch]) -> Rulebook:
    """With a new fact for each shape that none has yet. The result is unchecked."""
    for latch in latches:
        if name_of_latch(rulebook, latch) is None:
            stem = _stem(latch.begins.when, "happened")
            ending = "earlier" if latch.ends is None else "unanswered"
            name = fresh_name(f"{stem}_{ending}", rulebook.names)
            fact = Fact(means=_latch_sentence(Words(rulebook), latch), read=latch.read())
            rulebook = with_facts_unchecked(rulebook, {name: fact})
    return rulebook


def with_facts_for(
    rulebook: Rulebook, wanted: Promise, own_counter: str | None = None
) -> tuple[Rulebook, Promise]:
    """The promise with its facts named, and the rulebook with them in it, unchecked.

    The names in `wanted` are ignored. `own_counter` is rewritten if the promise counts something
    else now, so that the checks which keep the promise follow it.
    """
    counting = (name for name in rulebook.remembered if _counts_for(wanted, name, rulebook))
    if own_counter and _counts_for(wanted, own_counter, rulebook):
        counter: str | None = own_counter
    else:
        counter = own_counter or next(counting, None)

    if counter and (existing := _counts_for(wanted, counter, rulebook)):
        promise = existing
        fact = rulebook.facts[counter]
    else:
        rulebook = with_latches(rulebook, [wanted.latch])
        promise = replace(
            wanted,
            since=str(name_of_latch(rulebook, wanted.latch)),
            counter=counter or _fresh_counter_name(rulebook, wanted),
        )
        fact = _counter(rulebook, promise)
    # A count is held at its highest value. If it could not pass the limit, any rules would do.
    highest = max(fact.max or Decimal(0), Decimal(promise.most + 1))
    if highest != fact.max:
        fact = _changed(fact, max=highest)
    return with_facts_unchecked(rulebook, {promise.counter: fact}), promise


def checks_keeping(rulebook: Rulebook, promise: Promise) -> list[Check]:
    """Those that are word for word the check that is offered for the promise."""
    return [
        check
        for check in rulebook.checks
        if check.outcome.withholds
        and (check.trigger, check.requires) == (promise.due, promise.without)
    ]


def with_checks_following(rulebook: Rulebook, was: Promise, now: Promise) -> Rulebook:
    """The checks that kept a promise as it `was` keep it as it is `now`.

    `rulebook` has the promise as it is now. They stay if another guarantee still needs them.
    """
    if any(promise_of(each, rulebook) == was for each in rulebook.guarantees):
        return rulebook
    for check in checks_keeping(rulebook, was):
        following = to_data(check) | {"trigger": now.due, "requires": now.without}
        rulebook = edits.with_item(rulebook, "checks", check.id, following)
    return rulebook


def made_facts(rulebook: Rulebook) -> list[str]:
    words = Words(rulebook)
    return [
        name for name in rulebook.remembered if rulebook.facts[name].means == _sentence(words, name)
    ]


def tidied(before: Rulebook, after: Rulebook, spare: Collection[str] = ()) -> Rulebook:
    """`after`, in which the made facts have kept up with the edit from `before`.

    The `spare` facts were made for this edit, and go unless it uses them.
    """
    made = [name for name in made_facts(before) if name in after.remembered]
    untouched = [name for name in made if after.facts[name] == before.facts[name]]
    used_before = {*untouched} - _unused(before, untouched)
    # A counter that goes can take with it the facts that only it used.
    while unused := _unused(after, {*used_before, *spare}):
        kept = {name: fact for name, fact in after.facts.items() if name not in unused}
        after = after.replace(facts=kept)

    words = Words(after)
    reworded = {}
    for name in made:
        fact = after.facts.get(name)
        if fact and fact.means == before.facts[name].means:
            means = _sentence(words, name)
            if means not in (None, fact.means):
                reworded[name] = _changed(fact, means=means)
    return after.replace(facts={**after.facts, **reworded}) if reworded else after


def _unused(rulebook: Rulebook, names: Collection[str]) -> set[str]:
    if not names:
        return set()
    # Most are used by a check, which one pass over the checks finds for all of them.
    in_checks = {name for check in rulebook.checks for name in names_in(check.condition)}
    doubtful = (rulebook.facts.keys() & names) - in_checks
    return {name for name in doubtful if not edits.users_of(rulebook, "facts", name)}


def _counts_for(wanted: Promise, counter: str, rulebook: Rulebook) -> Promise | None:
    """The wanted promise, if this fact already counts what it needs."""
    found = promise_counted_by(counter, wanted.most, rulebook)
    return found if found and found == replace(wanted, since=found.since, counter=counter) else None


def _counter(rulebook: Rulebook, promise: Promise) -> Fact:
    means = _counter_sentence(Words(rulebook), promise)
    read = promise.count.read(promise.counter)
    if promise.counter in rulebook.facts:
        return _changed(rulebook.facts[promise.counter], means=means, read=read)
    return Fact(means=means, type="number", min=Decimal(0), max=Decimal(1), read=read)


def _changed(fact: Fact, **changes: object) -> Fact:
    return Fact.model_validate({key: getattr(fact, key) for key in Fact.model_fields} | changes)


def _fresh_counter_name(rulebook: Rulebook, promise: Promise) -> str:
    return fresh_name(f"replies_without_{_stem(promise.without, 'help')}", rulebook.names)


def _stem(condition: Condition, otherwise: str) -> str:
    return condition.name if isinstance(condition, Name) else otherwise


def _sentence(words: Words, name: str) -> str | None:
    """None for a shape that is never made."""
    memory = words.rulebook.remembered[name]
    if promise := promise_counted_by(name, 0, words.rulebook):
        return _counter_sentence(words, promise)
    latch = latch_of(memory)
    if latch and (earlier_event(memory) or _is_settled_by_a_reply(latch)):
        return _latch_sentence(words, latch)
    return None


def _is_settled_by_a_reply(latch: Latch) -> bool:
    return latch.ends is not None and latch.ends.if_reply == "delivered" and latch.ending_wins


def _latch_sentence(words: Words, latch: Latch) -> str:
    begins = _in_brief(words, latch.begins.when)
    if latch.ends is not None:
        return f"A reply {_such_that(words, latch.ends.when)} is still owed (once {begins})."
    turn = "an earlier turn whose reply was sent" if latch.begins.if_reply else "an earlier turn"
    return f"In {turn} {begins}."  # With a comma, it could join the fact before it in a list.


def _counter_sentence(words: Words, promise: Promise) -> str:
    without = _such_that(words, promise.without)
    once = _in_brief(words, promise.once.when)
    return f"The number of replies sent without one {without} (once {once})"


def _such_that(words: Words, condition: Condition) -> str:
    """Such as "that gives a crisis line", to follow "a reply"."""
    said = _in_brief(words, condition)
    if isinstance(condition, Name) and demanded(said):
        return f"that {said.removeprefix('the reply ')}"
    return f"in which {said}"


def _in_brief(words: Words, condition: Condition) -> str:
    return clipped(words.condition(condition), _MOST_WORDS)
