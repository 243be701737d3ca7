"""Finding thresholds in a sentence: "under 12", "8 or more", "between 2 and 4 mmol/L"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from rulebase.conditions import Operator
from rulebase.facts import Fact
from rulebase.language.numerals import DECIMAL_IN_WORDS, value_of_numeral
from rulebase.quantities.units import SPELLINGS, unit_named

_MORE = "(?:more|greater|higher|older|longer|heavier|larger|faster|later)"
_LESS = "(?:less|fewer|lower|younger|shorter|lighter|smaller|slower|earlier)"
# The words that come before a number: how they compare, and whether that is certain.
_BEFORE: dict[str, tuple[Operator, bool]] = {
    rf"at least|not? {_LESS} than|{_MORE} than or equal to": (">=", True),
    r"(?:at|equal to) or (?:above|over)|>=|≥": (">=", True),
    rf"at most|not? {_MORE} than|{_LESS} than or equal to": ("<=", True),
    r"(?:at|equal to) or (?:below|under)|<=|≤": ("<=", True),
    r"up to and including|not exceeding|a maximum of": ("<=", True),
    rf"{_MORE} than|above|over|exceed(?:s|ing)?|in excess of|beyond|>": (">", True),
    rf"{_LESS} than|below|under|before(?= age| the age)|<": ("<", True),
    r"up to|within|until(?= age| the age)": ("<=", False),
    r"(?:after|from)(?= age| the age)": (">=", False),
}
_UPWARDS = rf"\+| (?:or|and) (?:{_MORE}|above|over|up)\b"
_DOWNWARDS = rf" (?:or|and) (?:{_LESS}|below|under)\b"
_DIGITS = r"[-−]?\d{1,9}(?:[, ]\d{3})*(?:\.\d{1,4})?(?![.,]?\d|/\d)"
_NUMBER = rf"[$£€]?(?:{_DIGITS}|(?a:(?>{DECIMAL_IN_WORDS})))"
_UNIT_SPELLINGS = sorted(SPELLINGS.keys() - {"d", "y", "m", "st"}, key=len, reverse=True)
_KNOWN_UNIT = "|".join(map(re.escape, _UNIT_SPELLINGS))
_RATIO_UNIT = r"[^\W\d]{1,10}(?:/(?:\d+ (?=h|m))?[\w.²]{0,7}[\w²]){1,2}"  # mmol/L
_UNIT = rf"[ -]?(?:{_RATIO_UNIT}|{_KNOWN_UNIT}|kpa|mmol|iu|units)(?![\w/])"
_AGE = r"(?:(?:the )?age (?:of )?)?"
_OLD = r"(?:[ -]old\b| of age\b)?"
_NOT_A_COUNT = r"(?! of(?: the following| these|:| [^,]{1,60},))"
# "between 2 and 4 mmol/L"
_RANGE = (
    r"(?P<opening>between|from|(?<=aged )|(?<=ages )|(?<=of )|(?<=is ))"
    rf" ?{_AGE}(?:the ages of )?"
    rf"(?P<low>{_NUMBER})(?:{_UNIT})?(?:(?(opening) and |(?!))| to | ?[-–] ?)"
    rf"(?P<high>{_NUMBER})(?P<range_unit>{_UNIT})?{_OLD}"
    r"(?P<ends>,? \(?(?:in|ex)clusive\)?)?"
)
# "under 12"
_WORDS_THEN_NUMBER = (
    rf"(?P<before>{'|'.join(_BEFORE)})[ -]?{_AGE}(?P<number>{_NUMBER})(?P<unit>{_UNIT})?{_OLD}"
    rf"(?(unit)|{_NOT_A_COUNT})(?:s\b)?"
)
# "8 or more"
_NUMBER_THEN_WORDS = (
    rf"(?<!\d[,/])(?P<first>{_NUMBER})(?P<first_unit>{_UNIT})?{_OLD}(?:(?P<up>{_UPWARDS})|{_DOWNWARDS})"
    rf"(?! than| ?\d){_NOT_A_COUNT}(?P<last_unit>{_UNIT})?"
)
BOUND = re.compile(
    rf"(?:(?<![\w.])|(?=[<>≤≥]))(?:{_RANGE}|{_WORDS_THEN_NUMBER}|{_NUMBER_THEN_WORDS})(?!\w)",
    re.IGNORECASE,
)
# The lowest and highest value, and the decimals that people write.
_RANGES = {
    "°C": (20, 45, 1),
    "°F": (68, 113, 1),
    "%": (0, 100, 1),
    "mmHg": (0, 350, 0),
    "per minute": (0, 350, 0),
    "kg": (0, 500, 2),
    "lb": (0, 1100, 1),
}
_OLDEST = {"years": 120, "months": 1440, "weeks": 6300, "days": 44_000}
AGE = "The patient's age"


@dataclass(frozen=True)
class Bound:
    """It is `certain` when the words say whether its ends count."""

    limits: tuple[tuple[Operator, Decimal], ...]
    unit: str
    certain: bool
    words: str


def bound_of(match: re.Match[str]) -> Bound:
    """`match` is of `BOUND`."""
    limits: tuple[tuple[Operator, Decimal], ...]
    if match["low"]:
        low, high = sorted([number_of(match["low"]), number_of(match["high"])])
        ends = match["ends"] or ""
        limits = ((">", low), ("<", high)) if "ex" in ends else ((">=", low), ("<=", high))
        certain = bool(ends)
    elif match["before"]:
        operator, certain = _sense_of(match[0])
        limits = ((operator, number_of(match["number"])),)
    else:
        operator = ">=" if match["up"] else "<="
        limits = ((operator, number_of(match["first"])),)
        certain = True
    return Bound(limits, _unit_of(match), certain, match[0].strip())


def _sense_of(written: str) -> tuple[Operator, bool]:
    return next(
        sense
        for words, sense in _BEFORE.items()
        if re.match(rf"(?:{words})(?! or | and )", written, re.IGNORECASE)
    )


def _unit_of(match: re.Match[str]) -> str:
    written = match["range_unit"] or match["unit"] or match["first_unit"] or match["last_unit"]
    written = (written or "").strip(" -")
    unit = unit_named(written)
    if unit and unit in SPELLINGS.values():
        return unit.name
    if written:
        return written
    currency = re.search("[$£€]", match[0])
    return currency[0] if currency else ""


def number_of(written: str) -> Decimal:
    number = written.lstrip("$£€")
    if number[0].isalpha() and (value := value_of_numeral(number)) is not None:
        return Decimal(value.numerator) / value.denominator
    return Decimal(re.sub("[, ]", "", number).replace("−", "-"))


def number_fact(means: str, unit: str, values: Sequence[Decimal], source: str | None) -> Fact:
    """Its usual range and decimals are widened to hold the `values` that it is compared with."""
    low, high, decimals = _RANGES.get(unit, (0, 0, 0 if means.startswith("The number") else 2))
    if means == AGE:
        low, high, decimals = 0, _OLDEST.get(unit, 0), 0
    roomy = 10 ** (len(str(int(max(map(abs, values))))) + 2)
    if min(values) < low:
        low = 0 if min(values) >= 0 else -roomy
    if max(values) > high:
        high = roomy
    decimals = max(decimals, *(len(str(value).partition(".")[2]) for value in values))
    keys = {"means": means, "unit": unit, "min": low, "max": high, "decimals": decimals}
    return Fact.model_validate({**keys, "type": "number", "read": source and {"model": source}})
