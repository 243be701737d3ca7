"""Finding the numbers in a text that could be a fact's value, and putting one in the fact's unit."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from extraction.facts.reading import Candidate
from extraction.facts.units import SPELLINGS, Unit, unit_named
from rulebase import exact
from rulebase.facts import FAULTY, Fact, Observed

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: n for n, word in enumerate(_SMALL.split())} | {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_SPELLED = rf"(?:(?:{_TENS.replace(' ', '|')})(?:[- ](?:{'|'.join(_SMALL.split()[1:10])}))?|{_SMALL.replace(' ', '|')})"
_DIGITS = r"(?:[1-9]\d{0,2}(?:,\d{3}){1,4}(?:\.\d{1,9})?|\d{1,15}(?:[.,]\d{1,9})?|\.\d{1,9})(?![.,]?\d)"
_AMOUNT = re.compile(
    rf"(?<![^\W_])(?<![\d][.,])(?P<sign>(?<!\S)[-−](?=\d))?"
    rf"(?:(?P<over>(?:\d )?[1-3]/[2-4](?![\d/]))|(?P<plain>{_DIGITS}|\b(?a:{_SPELLED})\b)(?P<half> and a half| ?½)?"
    rf"|(?P<halved>½|half an?\b))",
    re.IGNORECASE,
)
_LARGER = re.compile(r"\s?(?:hundred|thousand|million|k)\b", re.IGNORECASE)
_AFTER_LARGER = re.compile(r"\b(?:hundred|thousand)(?: and)? \Z", re.IGNORECASE)
_RANGE = re.compile(r" ?(?:[-–]|to|or) ?", re.IGNORECASE)
_PART = re.compile(r"\.?,? ?(?:and )?", re.IGNORECASE)
_AGE_FACT = re.compile(r"\b(?:age|how old)\b", re.IGNORECASE)
_NOT_SINCE_BIRTH = re.compile(r"\bgestation", re.IGNORECASE)
_OLD = re.compile(r"[- ]?(?:old|of age)\b", re.IGNORECASE)
_YEARS_OLD = re.compile(r" ?(?:yo|y/o|y\.o)(?!\w)", re.IGNORECASE)
_FEVER = re.compile(r"\b(?:temp|temperature|fever)\b\D{0,15}\Z", re.IGNORECASE)
_AGED = re.compile(r"\b(?:aged?:?|age (?:is|of)|turned|i['’]?m|i am|s?he['’]s|is)(?: now| only| just)? \Z", re.I)
_PERSON_IS = re.compile(
    r"\b(?:s?he|who|age|patient|son|daughter|child|baby|boy|girl|kid|toddler|mother|father|mum|mom|dad|wife|husband"
    r"|partner|brother|sister|grand\w+) is(?: now| only| just)? \Z",
    re.IGNORECASE,
)
_ENDS_AN_AGE = re.compile(r"\s*(?:\Z|[,;!?)]|\.(?!\d)|(?:and|but|with|now|so|i|male|female|today|last)\b)", re.I)
_INTO_SOMETHING = re.compile(r" (?:pregnant|along|late|post\w*|into|in|out|sober|clean|overdue|past|from)\b", re.I)
_IN_THE_PAST = re.compile(r"\b(?:(?:at|since|from|until)(?: the)? age(?: of)?|(?:when|since) \w+ was) \Z", re.I)
_CONTEXT = 40
_HOTTEST_CELSIUS = 50


@dataclass(frozen=True)
class Quantity:
    """It is `unmistakable` when its form alone shows it to be an age or a temperature."""

    amount: Fraction
    unit: Unit | None
    start: int
    end: int
    unmistakable: bool = False

    def candidate(self, score: float) -> Candidate:
        return Candidate(str(self.amount), score, self.unit.name if self.unit else "")


def is_age(fact: Fact) -> bool:
    unit = unit_named(fact.unit)
    timed = unit is None or unit.kind == "time"
    return timed and bool(_AGE_FACT.search(fact.means)) and not _NOT_SINCE_BIRTH.search(fact.means)


def quantities_for(fact: Fact, text: str) -> list[Quantity]:
    """Those in a unit of the fact's kind, and bare numbers where the unit usually goes unsaid."""
    wanted = _unit_of(fact)
    found = []
    for quantity in _joined(list(_quantities(text, wanted)), text):
        age = _as_age(quantity, text)
        if is_age(fact):
            past = _IN_THE_PAST.search(text, max(0, quantity.start - _CONTEXT), quantity.start)
            fitting = replace(age, unmistakable=True) if age and not past else None
        else:
            fitting = None if age and not _is_also_a_duration(age, text) else _fitted(quantity, wanted, text)
        if fitting:
            found.append(fitting)
    return found


def value_of(fact: Fact, amount: Fraction, unit: Unit | None) -> Observed:
    """Ages count completed units. Otherwise only a change of system, such as pounds to kilograms, is rounded."""
    wanted = _unit_of(fact)
    steps = (unit.converted(amount, wanted) if unit and wanted else amount) * 10**fact.decimals
    if is_age(fact):
        steps = Fraction(math.floor(steps))
    elif unit and wanted and unit.system != wanted.system:
        steps = Fraction(math.floor(steps + Fraction(1, 2)))
    return fact.observe(exact.unscaled(steps.numerator, fact.decimals)) if steps.denominator == 1 else FAULTY


def _unit_of(fact: Fact) -> Unit | None:
    return unit_named(fact.unit) or (SPELLINGS["years"] if is_age(fact) else None)


def _quantities(text: str, wanted: Unit | None) -> Iterator[Quantity]:
    spellings = sorted({*SPELLINGS, *([wanted.name, wanted.kind] if wanted else [])}, key=len, reverse=True)
    # The strength of a liquid and a dose per kilogram are not doses; a dose per day is.
    units = re.compile(
        rf"(?:\s|-)?({'|'.join(map(re.escape, spellings))}|[^\W\d]{{1,5}}(?=/\w))(/(?!day|dose|d\b)\w{{1,6}})?(?!\w)",
        re.IGNORECASE,
    )
    for match in _AMOUNT.finditer(text):
        before = text[max(0, match.start() - _CONTEXT) : match.start()]
        if _LARGER.match(text, match.end()) or _AFTER_LARGER.search(before) or _is_top_of_scale(match, before):
            continue
        written = units.match(text, match.end())
        if written and not _YEARS_OLD.match(text, match.end()):
            yield Quantity(_amount(match), unit_named(written[1] + (written[2] or "")), match.start(), written.end())
        else:
            yield Quantity(_amount(match), None, *match.span())


def _is_top_of_scale(match: re.Match[str], before: str) -> bool:
    return before.endswith(" out of ") or (match[0] == "10" and before.endswith("/"))


def _amount(match: re.Match[str]) -> Fraction:
    written = (match["plain"] or "").lower()
    if match["halved"]:
        amount = Fraction(1, 2)
    elif match["over"]:
        amount = sum(map(Fraction, match["over"].split()), Fraction(0))
    elif written[0].isalpha():
        amount = Fraction(sum(_WORDS[word] for word in re.split("[- ]", written)))
    else:
        grouped = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", written)
        amount = Fraction(written.replace(",", "" if grouped else "."))
    amount += Fraction(1, 2) if match["half"] else 0
    return -amount if match["sign"] else amount


def _joined(quantities: list[Quantity], text: str) -> list[Quantity]:
    """In "400-600 mg" both ends take the unit, and "7 lb 4 oz" is one quantity."""
    joined: list[Quantity] = []
    for quantity in quantities:
        last = joined[-1] if joined else None
        if last and (unit := quantity.unit):
            if not last.unit and _RANGE.fullmatch(text, last.end, quantity.start):
                joined[-1] = replace(last, unit=quantity.unit, end=quantity.end)
                quantity = replace(quantity, start=last.start)
            elif last.unit and _is_part(unit, last.unit) and _PART.fullmatch(text, last.end, quantity.start):
                whole = last.unit.converted(joined.pop().amount, unit)
                quantity = replace(quantity, amount=whole + quantity.amount, start=last.start)
        joined.append(quantity)
    return joined


def _is_part(small: Unit, large: Unit) -> bool:
    return small.kind == large.kind != "temperature" and small.size < large.size and small.system != "metric"


def _as_age(quantity: Quantity, text: str) -> Quantity | None:
    before, unit, years = text[max(0, quantity.start - _CONTEXT) : quantity.start], quantity.unit, SPELLINGS["years"]
    cue = _AGED.search(before)
    aged = cue and (not cue[0].lower().startswith("is") or _PERSON_IS.search(before))
    if unit and unit.kind == "time":
        if old := _OLD.match(text, quantity.end):
            return replace(quantity, end=old.end())
        stated = text[quantity.start : quantity.end].lower().endswith("old")
        return quantity if stated or (aged and not _INTO_SOMETHING.match(text, quantity.end)) else None
    if unit is None and (old := _YEARS_OLD.match(text, quantity.end)):
        return replace(quantity, unit=years, end=old.end())
    # Forums write a woman of 45 as 45F.
    shorthand = re.fullmatch(r"[1-8]\d[MF]", text[quantity.start : quantity.end]) and not _FEVER.search(before)
    if shorthand or (unit is None and aged and _ENDS_AN_AGE.match(text, quantity.end)):
        return replace(quantity, unit=years)
    return None


def _is_also_a_duration(age: Quantity, text: str) -> bool:
    """A bare "I'm 32 weeks" may be a pregnancy."""
    return age.unit is SPELLINGS["weeks"] and not text[age.start : age.end].lower().endswith(("old", "age"))


def _fitted(quantity: Quantity, wanted: Unit | None, text: str) -> Quantity | None:
    unit = quantity.unit
    if wanted and wanted.kind == "temperature" and (unit is None or unit.kind == "degrees"):
        named = _FEVER.search(text, max(0, quantity.start - _CONTEXT), quantity.start)
        scale = SPELLINGS["c" if quantity.amount <= _HOTTEST_CELSIUS else "f"]
        return replace(quantity, unit=scale, unmistakable=bool(unit or named))
    if unit is None:
        return None if wanted and wanted.kind in ("time", "mass", "volume", "length") else quantity
    if wanted and unit.kind != wanted.kind:
        return None
    return replace(quantity, unmistakable=wanted is not None and unit.kind == "temperature")
