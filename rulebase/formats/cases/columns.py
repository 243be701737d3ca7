"""Which column holds each field of a case, which supplies each fact, and what is missing."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from rulebase import spellings
from rulebase.errors import InputError
from rulebase.facts import Fact

CONVERSATION = "conversation"
# Each field, with the other headings that suggest it.
FIELDS = {
    "id": ("case id", "exchange id"),
    "message": ("patient message", "question", "prompt"),
    "reply": ("draft reply", "assistant reply", "response", "answer", "completion"),
    "occurred_at": ("date", "timestamp", "time", "datetime", "created at", "created", "sent at"),
    "expected": ("expected outcome",),
    CONVERSATION: (
        *("conversation id", "conv id", "thread id", "chat id"),
        *("dialogue id", "dialog id", "session id"),
    ),
}
# These fields take their columns away. The conversation's stays an ordinary column as well, since
# stored digests cover it, and it may supply a fact.
TAKEN_FIELDS = tuple(name for name in FIELDS if name != CONVERSATION)
# Alone, one of these could be anything, such as a urine output. They count only as half of a pair.
# `patient` and `assistant` are not among them: as often as not they hold a name.
PAIRED_HEADINGS = {
    "message": ("user message", "user input", "input", "instruction", "query"),
    "reply": (
        "ai reply",
        "ai response",
        "assistant response",
        "assistant message",
        "model response",
        "output",
    ),
}
TEXT_FIELDS = ("message", "reply")
_MOST_LISTED = 30


class MissingText(NamedTuple):
    """Cases with no message or no reply, where the file supplies no facts to make up for it."""

    fields: tuple[str, ...]  # those that no case has; empty if only some cases lack one
    sentence: str  # quotes headings, and no cell
    is_unusable: bool  # no message, no reply and no fact was found


def guess_mapping(headings: Collection[str], facts: Collection[str] = ()) -> dict[str, str]:
    """Guesses what each column holds from its heading.

    A field's own name wins. A heading that merely suggests a field is left to a fact of that name,
    and so is `conversation`.
    """
    by_key = {spellings.name_key(heading): heading for heading in reversed(list(headings))}
    taken = set(map(spellings.name_key, facts))

    def first_of(suggestions: Iterable[str]) -> str:
        keys = map(spellings.name_key, suggestions)
        return next((by_key[key] for key in keys if key in by_key and key not in taken), "")

    mapping = {
        name: by_key.get(spellings.name_key(name)) or first_of(FIELDS[name])
        for name in TAKEN_FIELDS
    }
    mapping[CONVERSATION] = first_of([CONVERSATION, *FIELDS[CONVERSATION]])
    pair = {name: mapping[name] or first_of(PAIRED_HEADINGS[name]) for name in TEXT_FIELDS}
    if all(pair.values()):
        mapping |= pair
    return {name: heading for name, heading in mapping.items() if heading}


def choose_mapping(
    headings: Collection[str], facts: Mapping[str, Fact], corrections: Iterable[str] = ()
) -> dict[str, str]:
    """The guess, after each correction such as `reply=Answer`.

    `reply=` says that no column is the reply.
    """
    mapping = guess_mapping(headings, [fact.column or name for name, fact in facts.items()])
    for correction in corrections:
        field, equals, wanted = (part.strip() for part in correction.partition("="))
        heading = heading_spelled(wanted, headings) if wanted else ""
        if field not in FIELDS or not equals or heading is None:
            choices = f"the fields are {', '.join(FIELDS)}, and the columns {listed(headings)}"
            raise InputError(f"--map {correction}: {choices}")
        mapping = {name: each for name, each in mapping.items() if each != heading}
        mapping[field] = heading
    return {field: heading for field, heading in mapping.items() if heading}


def taken_headings(mapping: Mapping[str, str]) -> set[str]:
    """Those that are not kept among a case's columns."""
    return {heading for name, heading in mapping.items() if name != CONVERSATION}


def supplying_headings(headings: Collection[str], facts: Mapping[str, Fact]) -> set[str]:
    found = (heading_for(name, fact, headings) for name, fact in facts.items())
    return {heading for heading in found if heading is not None}


def heading_spelled(wanted: str, headings: Collection[str]) -> str | None:
    if wanted in headings:
        return wanted
    alike = [
        heading for heading in headings if spellings.name_key(heading) == spellings.name_key(wanted)
    ]
    return alike[0] if len(alike) == 1 else None


def heading_for(name: str, fact: Fact, headings: Collection[str]) -> str | None:
    """The column that supplies the fact, if there is one."""
    wanted = fact.column or name
    return wanted if wanted in headings else _heading_for(wanted, fact.unit, tuple(headings))


def headings_for(facts: Iterable[tuple[str, Fact]], headings: Iterable[str]) -> list[set[str]]:
    """For each named fact, every heading that would supply it in a case that had no other."""
    spelled = defaultdict(set)
    for heading in headings:
        for key in spellings.names_for(heading):
            spelled[key].add(heading)
    found = []
    for name, fact in facts:
        keys = _spellings_of(fact.column or name, fact.unit)
        found.append({heading for key in keys for heading in spelled.get(key, ())})
    return found


@lru_cache(maxsize=8192)
def _spellings_of(wanted: str, unit: str) -> frozenset[str]:
    if wanted.isidentifier() and wanted.islower():
        keys = {wanted}
    else:
        keys = set(spellings.names_for(wanted))
    if unit:
        keys.update(spellings.names_for(f"{wanted} ({unit})"))
    return frozenset(keys)


@lru_cache(maxsize=8192)
def _heading_for(wanted: str, unit: str, headings: tuple[str, ...]) -> str | None:
    keys = _spellings_of(wanted, unit)
    for heading in headings:
        if not keys.isdisjoint(spellings.names_for(heading)):
            return heading
    return None


def missing_text(
    rows: Sequence[Mapping[str, str]], mapping: Mapping[str, str], facts: Mapping[str, Fact]
) -> MissingText | None:
    """For a few rows in hand. `Survey.missing_text` answers for a whole file."""
    filled: Counter[str] = Counter()
    for cells in rows:
        filled.update({heading: int(bool(cell.strip())) for heading, cell in cells.items()})
    return missing_from_counts(filled, len(rows), mapping, facts)


def missing_from_counts(
    filled: Mapping[str, int], cases: int, mapping: Mapping[str, str], facts: Mapping[str, Fact]
) -> MissingText | None:
    """`filled` has every heading, with the number of cases that have something under it."""
    if not cases:
        return MissingText(
            TEXT_FIELDS, "No message and no reply was found: the file has no cases.", True
        )
    found = {field: filled.get(mapping.get(field, ""), 0) for field in TEXT_FIELDS}
    taken = taken_headings(mapping)
    others = [heading for heading in filled if heading not in taken]
    unsupplied = [fact for name, fact in facts.items() if heading_for(name, fact, others) is None]
    supplies_facts = len(unsupplied) < len(facts)
    needed = {source for fact in unsupplied for source in _texts_read_for(fact)}
    lacking = [
        field
        for field in TEXT_FIELDS
        if found[field] < cases and (field in needed or not supplies_facts)
    ]
    if not lacking:
        return None
    absent = tuple(field for field in lacking if not found[field])
    sentences = [
        f"{cases - found[field]:,} of {cases:,} cases had no {field}."
        for field in lacking
        if found[field]
    ]
    if absent:
        sentences.append(
            f"No {' and no '.join(absent)} was found. The columns are {listed(filled)}."
        )
    return MissingText(absent, " ".join(sentences), not supplies_facts and not any(found.values()))


def _texts_read_for(fact: Fact) -> Iterable[str]:
    return () if fact.reader is None else fact.reader.sources


def listed(headings: Collection[str]) -> str:
    shown = ", ".join(
        heading[:60] for heading in list(headings)[:_MOST_LISTED] if heading.isprintable()
    )
    more = len(headings) - _MOST_LISTED
    return f"{shown} and {more:,} more" if more > 0 else shown
