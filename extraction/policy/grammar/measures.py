"""A phrase that holds a threshold, as comparisons with a number fact."""

from extraction.policy.grammar import numbers
from extraction.policy.grammar.lexicon import ARTICLES, BOUND, JOINERS
from extraction.policy.grammar.words import Words
from extraction.policy.grammar.workings import PATIENT, REPLY, Workings, every, some
from extraction.policy.writer import Unusable
from rulebase.conditions import Comparison, Condition, Operator, Sum
from rulebase.language.word_forms import word_set
from rulebase.quantities.units import HOTTEST_CELSIUS

_LINKING = ARTICLES | word_set(
    "is are was of at for that which has lasting lasted lasts persisting aged age ages , their "
    "falls rises drops stays"
)
_TIMES = word_set("seconds minutes hours days weeks months years")
_TOGGLED: dict[Operator, Operator] = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}


def measured(work: Workings, subject: str, verb: str, words: Words) -> Condition:
    """`words` have one bound, or two with a conjunction between: "under 2 or over 80"."""
    places = list(words.places({BOUND}))
    between = words[places[0] : places[-1]].without({BOUND})
    if between.without(JOINERS):
        raise Unusable(f"it is not clear what each number measures in “{words.text}”")
    bounds = [_bound(words[place : place + 1]) for place in places]
    unit, *other_units = {bound.unit for bound in bounds if bound.unit} or {""}
    if other_units:
        raise Unusable(f"“{words.text}” has more than one unit")
    before = words[: places[0]].trimmed(_LINKING).text
    if words.at(0) in ("a", "an") and unit in _TIMES and before:
        before = f"{words.at(0)} {before}"
    after = words[places[-1] + 1 :].text
    values = [value for bound in bounds for _, value in bound.limits]

    means = _quantity(subject, verb, before, bounds[0].words, unit, after)
    if means == numbers.AGE:
        unit = unit or "years"
    elif "temperature" in means and unit in ("", "degrees"):
        unit = "°C" if max(values) <= HOTTEST_CELSIUS else "°F"
    source: str | None = "reply" if REPLY in means else "message"
    if means.endswith(" in the reply"):
        source = None  # A model reads numbers, but it cannot count.
    name = work.name(numbers.number_fact(" ".join(means.split()), unit, values, source), words)
    join = some if between.has({"or"}) else every
    return join([_compared(work, name, bound) for bound in bounds])


def _bound(word: Words) -> numbers.Bound:
    # A range needs the word before it.
    match = numbers.BOUND.search(f"is {word.text}")
    if not match:
        raise Unusable(f"“{word.text}” is not understood as a threshold")
    return numbers.bound_of(match)


def _quantity(subject: str, verb: str, before: str, bound: str, unit: str, after: str) -> str:
    """What is measured, as a phrase that "is …" completes."""
    if subject not in (PATIENT, REPLY):
        if unit in _TIMES and verb not in ("is", "are"):
            lasting = before or ("lasted" if verb == "has" else "")
            return f"The time for which {subject} {verb} {lasting}"
        noun = subject.removeprefix("the ").removeprefix("patient's ").removeprefix("their ")
        before = "" if noun == "age" else f"{noun} {before}".strip()
        subject = PATIENT
    if not before and not after and unit in {"", *_TIMES} and verb in ("", "is"):
        return numbers.AGE
    if unit in _TIMES:
        if bound.startswith("within") or after == "ago":
            return f"The time since {subject} {verb or 'had'} {before} {after.removesuffix('ago')}"
        return f"The time for which {subject} {verb or 'has'} {before} {after}"
    if verb == "weighs":
        return f"The patient's weight {after}"
    if before == "fever" or (not before and unit.startswith("°")):
        return f"The patient's temperature {after}"
    if subject == REPLY and after in ("words", "sentences", "characters"):
        return f"The number of {after} in the reply"
    if (after or unit == "tablets") and (not before or before.endswith(("ed", "en", "ing"))):
        measure, after = ("amount", after) if unit and after else ("number", after or unit)
        doing = f"{subject} {verb or 'has'} {before}"
        return f"The {measure} of {after.removeprefix('of ')} that {doing}"
    if not before:
        raise Unusable(f"it does not say what “{bound}” measures")
    if subject == REPLY:
        return f"The {before} {after} that the reply {verb}"
    return f"The patient's {before} {after}"


def _compared(work: Workings, name: str, bound: numbers.Bound) -> Condition:
    last = len(bound.limits) - 1
    _, end = bound.limits[last]
    # For each way of reading it, the places of the limits that are left out.
    ways: dict[str, tuple[int, ...]] = {f"“{bound.words}” includes {end}": ()}
    if last:
        ways = {f"“{bound.words}” includes both ends": ()}
        ways[f"“{bound.words}” leaves out both ends"] = (0, 1)
    ways[f"“{bound.words}” leaves out {end}"] = (last,)
    left_out = () if bound.certain else ways[work.settle(*ways)]
    return every(
        Comparison(Sum.of(name), _TOGGLED[sign] if place in left_out else sign, Sum.of(value))
        for place, (sign, value) in enumerate(bound.limits)
    )
