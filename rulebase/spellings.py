"""The usual ways in which people write names, yes, no, numbers and "not known"."""

import re
import unicodedata
from decimal import Decimal, InvalidOperation
from functools import lru_cache

_YES = frozenset(
    {"yes", "y", "true", "t", "1", "1.0", "on", "✓", "✔", "ja", "wahr", "oui", "vrai", "sí", "si"}
)
_NO = frozenset(
    {"no", "n", "false", "f", "0", "0.0", "off", "✗", "✘", "nein", "falsch", "non", "faux"}
)
_UNKNOWN = frozenset(
    {
        "",
        "n/a",
        "na",
        "n.a.",
        "#n/a",
        "unknown",
        "not known",
        "null",
        "nan",
        "\\n",
        "?",
        "-",
        "--",
        "–",
        "—",
    }
)
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,4})?", re.ASCII)
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"))


def fold(text: str) -> str:
    """The text without differences of case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_INVISIBLE).casefold().split())


def name_key(heading: str) -> str:
    """What `Chest Pain`, `chest-pain`, `chestPain` and `chest_pain` have in common."""
    return re.sub(r"[\W_]+", "", fold(heading))


def means_unknown(text: str) -> bool:
    return fold(text) in _UNKNOWN


def yes_or_no(text: str) -> bool | None:
    word = fold(text)
    if word in _YES:
        return True
    if word in _NO:
        return False
    return None


def number(text: str, unit: str = "") -> Decimal | None:
    """A number written with a decimal point, perhaps followed by the expected unit."""
    digits = fold(text).replace("\u2212", "-")
    if unit:
        digits = digits.removesuffix(fold(unit)).rstrip()
    try:
        return Decimal(digits) if _NUMBER.fullmatch(digits) else None
    except InvalidOperation:
        return None


@lru_cache(maxsize=16_384)
def names_for(heading: str) -> frozenset[str]:
    """The fact names that a heading could be a spelling of. `a_b` is never a spelling of `ab`."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", heading)
    names = {re.sub(r"[\W_]+", "_", fold(each)).strip("_") for each in (heading, spaced)}
    return frozenset({heading, *names, re.sub(r"\W+", "", fold(heading))})
