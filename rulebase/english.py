"""Small pieces of English. A rewording is tried only where it cannot change the meaning."""

import re
from collections.abc import Iterable, Sequence

NOT_SO = "it is not so that"
_SUBJECT_AND_VERB = re.compile(
    r"(the (?:reply|patient|message|response|assistant|child|infant|baby|parent|carer|person)"
    r"(?:['’]s [a-z]+(?= is ))?)"
    r" (is|has|[a-z]{2,}s) (.+)",
    re.DOTALL,
)
# After these, a "not" beside the verb could be read in more than one way.
_TANGLES = re.compile(
    r"[,;:.]\s|n['’]t\b|\b(and|but|not|no|never|only|some|all|every|unless|if|because|without)\b"
)
# "Not" reaches over "a diagnosis or a cure", but not over "or" with a verb of its own after it.
_SECOND_VERB = re.compile(
    r"\bor\b.*\b(\w+(s|ed)|the|it|they|s?he|there|are|were|have|had|did|can|could|may|might|must|will|would|should)\b"
)
_PARTICIPLE = re.compile(r"(taken|been|given|fallen|eaten|had|described|mentioned|asked) ")
_NOT_VERBS = frozenset(
    {"was", "does", "always", "sometimes", "perhaps", "thus", "its", "his", "status", "needs"}
)
# Not "ms" or "celsius".
_PLURAL_UNIT = re.compile(r"[A-Za-z][a-z]+[a-hj-rtv-z]s")
_LONGEST_TITLE = 110


def clause(sentence: str) -> str:
    """A sentence as it reads inside another.

    It has no full stop, and a small first letter unless it looks like a name.
    """
    text = " ".join(sentence.split()).rstrip(".")
    first = text.split(" ", 1)[0]
    return text[0].lower() + text[1:] if first[1:].islower() or first == "A" else text


def sentence(text: str) -> str:
    first = len(text) - len(text.lstrip("(")) + 1
    return text[:first].upper() + text[first:] + ("" if text.endswith((".", "?", "!")) else ".")


def _plain_verb(verb: str) -> str:
    if verb in ("is", "has"):
        return "be" if verb == "is" else "have"
    if verb.endswith("ies") and len(verb) > 4:
        return verb[:-3] + "y"
    return verb[:-2] if verb.endswith(("sses", "shes", "ches", "xes", "oes")) else verb[:-1]


def _split(text: str) -> tuple[str, str, str] | None:
    match = _SUBJECT_AND_VERB.fullmatch(text)
    if (
        not match
        or match[2] in _NOT_VERBS
        or _TANGLES.search(match[3])
        or _SECOND_VERB.search(match[3])
    ):
        return None
    if match[2] == "has" and re.match(r"(\w+(ed|en)|had|already|just)\b", match[3]):
        return None
    return match[1], match[2], match[3]


def negated(text: str) -> str:
    subject, _, rest = text.partition(" does not ")
    denial = _split(f"{subject} is {rest}")
    if denial and denial[0] == subject and " or " not in rest:
        return f"{subject} does {rest}"
    subject, _, rest = text.partition(" has ")
    if _PARTICIPLE.match(rest) and _split(f"{subject} is {rest}"):
        return f"{subject} has not {rest}"
    parts = _split(text)
    if parts is None:
        return f"{NOT_SO} {text}"
    subject, verb, rest = parts
    if verb == "is":
        return f"{subject} is not {rest}"
    return f"{subject} does not {_plain_verb(verb)} {rest}"


def demanded(text: str) -> str | None:
    """ "the reply names a dose" as "name a dose", to follow "the reply must"."""
    parts = _split(text)
    return f"{_plain_verb(parts[1])} {parts[2]}" if parts and parts[0] == "the reply" else None


def listed(items: Iterable[str], last: str = "and") -> str:
    *rest, final = list(items) or [""]
    if not rest:
        return final
    if len(rest) == 1:
        return f"{rest[0]} {last} {final}"
    return f"{', '.join(rest)}, {last} {final}"


def some_of(items: Sequence[str], most: int, last: str = "and") -> str:
    """Like `listed`, with a count in place of all but the first few."""
    if len(items) <= most:
        return listed(items, last)
    return listed([*items[:most], f"{len(items) - most:,} more"], last)


def counted(number: int, singular: str, plural: str = "") -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def with_unit(number: str, unit: str) -> str:
    """Such as "3 months", "1 month" and "1 beat per minute"."""
    first, space, rest = unit.strip().partition(" ")
    if number == "1" and _PLURAL_UNIT.fullmatch(first):
        first = _singular(first)
    return f"{number} {first}{space}{rest}".strip()


def _singular(plural: str) -> str:
    return "calorie" if plural == "calories" else _plain_verb(plural)


def word_count(text: str) -> int:
    return len(text.split())


def clipped(text: str, most_words: int) -> str:
    words = text.split()
    return text if len(words) <= most_words else " ".join(words[:most_words]) + "…"


def quoted(title: str, most_words: int = _LONGEST_TITLE) -> str:
    text = clipped(" ".join(title.split()).rstrip("."), most_words)
    if len(text) > _LONGEST_TITLE:
        text = text[:_LONGEST_TITLE].rsplit(" ", 1)[0] + "…"
    return f"“{text}”"
