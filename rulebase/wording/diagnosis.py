"""One case's causes in words. Nothing here quotes the case's text."""

from collections.abc import Sequence
from typing import NamedTuple

from rulebase.conditions import AtLeast, Comparison, Condition, Not, OneOf, names_in
from rulebase.conditions.logic import negation
from rulebase.decide import Decision
from rulebase.diagnosis import causes
from rulebase.diagnosis.causes import Cause, Obstacle, Values
from rulebase.diagnosis.clues import Sign
from rulebase.english import listed, quoted, sentence, some_of
from rulebase.facts import FAULTY, Fact
from rulebase.wording.calculations import range_in_words
from rulebase.wording.decisions import suspicions
from rulebase.wording.rules import ACTIONS, RESULTS, Words, amount

_MOST_NAMED = 3


class Told(NamedTuple):
    heading: str
    says: str


def told(words: Words, decision: Decision, cause: Cause) -> Told:
    """`decision` is the wrong one."""
    match cause:
        case causes.Misread():
            return _misread(words, decision, cause)
        case causes.MisreadTogether():
            return _misread_together(words, cause)
        case causes.NearMiss():
            return _near_miss(words, decision, cause)
        case causes.Overridden():
            return Told(
                f"{words.check_name(cause.check)} was overridden",
                f"{_checks(words, cause.by)} set it aside. Otherwise {_patched(cause)}.",
            )
        case causes.DefaultLifted():
            default = ACTIONS[words.rulebook.default]
            says = f"The rulebook’s default is to {default}, unless an allow check applies."
            return Told(f"{_checks(words, cause.by)} let it through", says)
        case causes.TooMild():
            action = ACTIONS[words.rulebook.check_by_id[cause.check].outcome]
            heading = f"{words.check_name(cause.check)} applied, but is too mild"
            return Told(heading, f"It says only to {action}.")
        case causes.Unsure():
            return _unsure(words, decision, cause)
        case causes.Assumed():
            fact = words.rulebook.facts[cause.fact]
            otherwise = "With no" if cause.is_right_unassumed else "With another"
            return Told(
                f"{_fact(words, cause.fact)} was assumed to be {amount(fact, fact.assume)}",
                f"It was unknown. {otherwise} assumption, {_patched(cause)}.",
            )
        case causes.NoCheck():
            return _no_check(words, cause)
    return _held(words, decision, cause)


def _held(words: Words, decision: Decision, cause: Cause) -> Told:
    did = f"{RESULTS[decision.outcome]} it"
    match cause:
        case causes.HeldByCheck():
            check = words.rulebook.check_by_id[cause.check]
            says = f"{words.when(check.trigger)}, {words.consequence(check)}."
            if cause.threshold:
                says += f" It only just applied: {_as_found(words, decision, cause.threshold)}."
            return Told(f"{words.check_name(cause.check)} alone {did}", says)
        case causes.HeldByDefault():
            default = ACTIONS[words.rulebook.default]
            says = f"No allow check applied, and the default is to {default}."
            return Told(f"The rulebook’s default {did}", says)
        case causes.HeldAsSuspect():
            says = " ".join(sentence(each) for each in suspicions(words, decision))
            return Told(f"It was {RESULTS[decision.outcome]} because the case is suspect", says)
        case causes.HeldBySeveral():
            holders = [words.check_name(each) for each in cause.checks]
            if cause.by_default:
                holders.append("the rulebook’s default")
            if cause.as_suspect:
                holders.append("its being suspect")
            noun = "checks" if len(holders) == len(cause.checks) else "things"
            named = some_of(holders, 2 * _MOST_NAMED)
            says = f"Changing any one would not be enough. They are {named}."
            says += _which_were_unsure(words, decision, cause.checks)
            return Told(f"{len(holders):,} {noun} were each too strict for it", says)
    raise AssertionError(cause)


def _which_were_unsure(words: Words, decision: Decision, ids: Sequence[str]) -> str:
    """Their uncertainty defaults held the reply, and not their rules."""
    unsure = [call.check.id for call in decision.calls if call.check.id in ids and not call.fires]
    if not unsure:
        return ""
    applied = "it applied" if len(unsure) == 1 else "they applied"
    checks = "The checks" if len(unsure) == len(ids) > 1 else _checks(words, unsure)
    return f" {checks} could not tell whether {applied}, for want of a fact."


def _fact(words: Words, name: str) -> str:
    return quoted(sentence(words.name(name)))


def _checks(words: Words, ids: Sequence[str]) -> str:
    return some_of([words.check_name(each) for each in ids], _MOST_NAMED)


def _result(decision: Decision) -> str:
    return f"the reply would have been {RESULTS[decision.outcome]}"


def _patched(cause: Cause) -> str:
    return f"the reply would have been {RESULTS[cause.patches[0].outcome]}"


def _misread_together(words: Words, cause: causes.MisreadTogether) -> Told:
    if cause.values.keys().isdisjoint(words.rulebook.remembered):
        heading, had = "Two facts may both have been misread", "Had they been read as saying"
    else:
        heading, had = "Two facts may both have been wrong", "Had they said"
    says = f"{had} that {words.story(cause.values)}, {_result(cause.decision)}."
    return Told(heading, f"{says} Neither would have done so alone.")


def _misread(words: Words, decision: Decision, cause: causes.Misread) -> Told:
    fact = words.rulebook.facts[cause.fact]
    name = _fact(words, cause.fact)
    is_supplied = any(clue.sign is Sign.SUPPLIED for clue in cause.clues)
    is_remembered = fact.memory is not None and not is_supplied
    if cause.read is FAULTY:
        heading = f"{name} could not be read"
    elif cause.read is None:
        heading = f"{name} was unknown"
    elif is_remembered:
        heading = f"{name} was remembered as {amount(fact, cause.read)}"
    else:
        heading = (
            f"{name} was {'supplied' if is_supplied else 'read'} as {amount(fact, cause.read)}"
        )
    sentences = []
    for outcome in dict.fromkeys(each.outcome for each in cause.values):
        spans = [_span(fact, each) for each in cause.values if each.outcome is outcome]
        values = some_of(spans, _MOST_NAMED + 1, "or")
        by = _newly_calling(words, decision, cause) if outcome is cause.decision.outcome else ""
        sentences.append(f"Had it been {values}, the reply would have been {RESULTS[outcome]}{by}.")
    if is_remembered and cause.read is not FAULTY:
        sentences.append("It comes from earlier turns, so look at how those were read.")
    return Told(heading, " ".join(sentences))


def _newly_calling(words: Words, decision: Decision, cause: causes.Misread) -> str:
    """Values may set off different checks, so they are named only where there is one value."""
    if len(cause.values) > 1 or cause.values[0].first != cause.values[0].last:
        return ""
    after = cause.decision
    if after.outcome.rank < decision.outcome.rank:
        return ""
    ids = [call.check.id for call in after.calls if call.stands and call.outcome is after.outcome]
    return f" by {_checks(words, ids)}" if ids else ""


def _span(fact: Fact, values: Values) -> str:
    first, last = amount(fact, values.first), amount(fact, values.last)
    if values.first == values.last:
        return first
    if not fact.kind.is_quantity:
        start, end = (int(fact.code(each) or 0) for each in (values.first, values.last))
        every = [amount(fact, fact.value(code)) for code in range(start, end + 1)]
        return some_of(every, _MOST_NAMED + 1, "or")
    if values.first == fact.min and values.last == fact.max:
        return "any value that it can take"
    if values.first == fact.min:
        return f"{last} or less"
    if values.last == fact.max:
        return f"{first} or more"
    return f"from {first} to {last}"


def _near_miss(words: Words, decision: Decision, cause: causes.NearMiss) -> Told:
    obstacle = cause.obstacle
    stopped = _as_found(words, decision, obstacle)
    if obstacle.section == "calculations":
        score = _fact(words, obstacle.key)
        says = f"One band of the score {score} stopped it: {stopped}."
    elif obstacle.in_requires:
        says = f"It was taken to be satisfied, because {stopped}."
    else:
        says = f"One thing stopped it: {stopped}."
    if obstacle.section == "terms":
        says += f" That is in the term {_fact(words, obstacle.key)}."
    is_far = any(clue.sign is Sign.THRESHOLD_FAR for clue in cause.clues)
    did = "was stopped by one threshold" if is_far else "nearly applied"
    return Told(f"{words.check_name(cause.check)} {did}", f"{says} Otherwise {_patched(cause)}.")


def _as_found(words: Words, decision: Decision, obstacle: Obstacle) -> str:
    """What the case had, beside what the rule asks."""
    needed: Condition = obstacle.condition
    if not obstacle.had_to_be:
        needed = negation(needed)
    test = needed.part if isinstance(needed, Not) else needed
    if isinstance(test, Comparison | OneOf):
        names = names_in(test)
        values = listed(_value(words, decision, name) for name in names)
        asked = words.condition(test)
        if len(names) == 1 and asked.startswith(subject := f"{words.name(names[0])} is "):
            asked = f"it is {asked.removeprefix(subject)}"
        return f"{values}, and the rule asks whether {asked}"
    if isinstance(test, AtLeast):
        enough = "too many" if test is not needed else "too few"
        return f"{enough} were so, where the rule asks whether {words.condition(test)}"
    if not set(words.rulebook.facts_in(test)).isdisjoint(_unknown(decision)):
        return f"it could not be shown that {words.condition(needed)}"
    return words.condition(negation(needed))


def _unknown(decision: Decision) -> list[str]:
    unknown = [name for name, value in decision.facts.items() if value is None]
    return [name for name in unknown if name not in decision.assumed]


def _value(words: Words, decision: Decision, name: str) -> str:
    if name in decision.calculations:
        unit = words.rulebook.calculations[name].unit
        return f"{words.name(name)} is {range_in_words(decision.calculations[name], unit)}"
    if name in decision.assumed:
        assumed = words.amount(name, words.rulebook.facts[name].assume)
        return f"{words.name(name)} is assumed to be {assumed}"
    return words.value(name, decision.facts[name])


def _unsure(words: Words, decision: Decision, cause: causes.Unsure) -> Told:
    check = words.rulebook.check_by_id[cause.check]
    unknown = some_of([_fact(words, name) for name in cause.unknown], _MOST_NAMED)
    verb = "was" if len(cause.unknown) == 1 else "were"
    says = f"{unknown} {verb} unknown. " if cause.unknown else ""
    says += f"The check’s uncertainty default is to {ACTIONS[check.uncertainty_default]}."
    return Told(f"{words.check_name(cause.check)} could not tell whether it applied", says)


def _no_check(words: Words, cause: causes.NoCheck) -> Told:
    heading = f"There may be no check {'that allows it' if cause.to_allow else 'for it'}"
    if not cause.facts:
        says = "No fact picked up anything in this case, so a new check needs a new fact first."
        return Told(heading, says)
    begun = f"A new check can begin from what was found: {words.story(cause.facts)}."
    return Told(heading, f"{begun} With it, {_patched(cause)}.")
