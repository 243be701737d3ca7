"""Finding thresholds in a sentence: "under 12", "8 or more", "between 2 and 4 mmol/L"."""

import re
from dataclasses import dataclass
from decimal import Decimal

from extraction.facts.units import SPELLINGS, unit_named
from rulebase.conditions import Operator

_SPELLED = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_MORE, _LESS = (
    "(?:more|greater|higher|older|longer|heavier|larger|faster|later)",
    "(?:less|fewer|lower|younger|shorter|lighter|smaller|slower|earlier)",
)
_BEFORE: dict[str, tuple[Operator, bool]] = {
    rf"at least|not? {_LESS} than|{_MORE} than or equal to|(?:at|equal to) or (?:above|over)|>=|≥": (">=", True),
    rf"at most|not? {_MORE} than|{_LESS} than or equal to|(?:at|equal to) or (?:below|under)|<=|≤": ("<=", True),
    r"up to and including|not exceeding|a maximum of": ("<=", True),
    rf"{_MORE} than|above|over|exceed(?:s|ing)?|in excess of|beyond|>": (">", True),
    rf"{_LESS} than|below|under|before(?= age| the age)|<": ("<", True),
    r"up to|within|until(?= age| the age)": ("<=", False),
    r"(?:after|from)(?= age| the age)": (">=", False),
}
_UPWARDS, _DOWNWARDS = rf"\+| (?:or|and) (?:{_MORE}|above|over|up)\b", rf" (?:or|and) (?:{_LESS}|below|under)\b"
_NUMBER = rf"[$£€]?(?:[-−]?\d{{1,9}}(?:,\d{{3}})*(?:\.\d{{1,4}})?(?![.,]?\d|/\d)|(?:{'|'.join(_SPELLED)})\b)"
_UNITS = "|".join(map(re.escape, sorted(SPELLINGS.keys() - {"d", "y", "m", "st"}, key=len, reverse=True)))
_UNIT = rf"[ -]?(?:[^\W\d]{{1,7}}(?:/[\w.²]{{0,7}}[\w²]){{1,2}}|{_UNITS}|kpa|mmol|iu|units)(?![\w/])"
_AGE, _OLD = r"(?:(?:the )?age (?:of )?)?", r"(?:[ -]old\b| of age\b)?"
_NOT_A_COUNT = r"(?! of(?: the following| these|:| [^,]{1,60},))"
BOUND = re.compile(
    rf"(?<![\w.])(?:(?P<opening>between|from|(?<=aged )|(?<=ages )|(?<=of )|(?<=is )) ?{_AGE}(?:the ages of )?"
    rf"(?P<low>{_NUMBER})(?:{_UNIT})?(?:(?(opening) and |(?!))| to | ?[-–] ?)"
    rf"(?P<high>{_NUMBER})(?P<range_unit>{_UNIT})?{_OLD}"
    rf"(?P<ends>,? \(?(?:in|ex)clusive\)?)?"
    rf"|(?P<before>{'|'.join(_BEFORE)})[ -]?{_AGE}(?P<number>{_NUMBER})(?P<unit>{_UNIT})?{_OLD}"
    rf"(?(unit)|{_NOT_A_COUNT})(?:s\b)?"
    rf"|(?P<first>{_NUMBER})(?P<first_unit>{_UNIT})?{_OLD}(?:(?P<up>{_UPWARDS})|{_DOWNWARDS})"
    rf"(?! than| ?\d){_NOT_A_COUNT}(?P<last_unit>{_UNIT})?)(?!\w)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Bound:
    """It is `certain` when the words say whether its ends count."""

    limits: tuple[tuple[Operator, Decimal], ...]
    unit: str
    certain: bool
    words: str


def bound_of(match: re.Match[str]) -> Bound:
    written = (match["range_unit"] or match["unit"] or match["first_unit"] or match["last_unit"] or "").strip(" -")
    unit = unit_named(written)
    name = unit.name if unit and unit in SPELLINGS.values() else written or "".join(re.findall("[$£€]", match[0])[:1])
    limits: tuple[tuple[Operator, Decimal], ...]
    if match["low"]:
        low, high = sorted(map(number_of, match.group("low", "high")))
        limits = ((">", low), ("<", high)) if "ex" in (match["ends"] or "") else ((">=", low), ("<=", high))
        certain = bool(match["ends"])
    elif match["before"]:
        operator, certain = next(
            sense for words, sense in _BEFORE.items() if re.match(rf"(?:{words})(?! or | and )", match[0], re.I)
        )
        limits = ((operator, number_of(match["number"])),)
    else:
        limits, certain = ((">=" if match["up"] else "<=", number_of(match["first"])),), True
    return Bound(limits, name, certain, match[0].strip())


def number_of(written: str) -> Decimal:
    word = written.casefold().lstrip("$£€")
    return Decimal(_SPELLED.index(word) if word in _SPELLED else word.replace(",", "").replace("−", "-"))
