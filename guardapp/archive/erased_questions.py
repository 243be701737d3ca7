"""A turn holds the reply before it as its question, so erasing that turn must reach here too."""

from collections.abc import Sequence

from extraction.facts.observing import Exchange, texts_to_read
from guardapp.archive.erased_facts import Facts, facts_to_keep
from guardapp.archive.models import Case
from guardapp.archive.text_index.parts import erase_from_index
from guardapp.archive.vectors import erase_vectors
from rulebase.facts import Fact
from rulebase.formats.cases.chats import Turn, Turns, places_of_exchanges

ERASED = "(erased)"
_ERASED_QUESTION = Turn("assistant", ERASED)


def has_question(turns: Turns) -> bool:
    """Whether it is one exchange after the assistant's words. A whole chat's are its own."""
    exchanges = places_of_exchanges(turns)
    return len(exchanges) == 1 and bool(exchanges[0].asked) and turns[0] != _ERASED_QUESTION


def without_questions(cases: Sequence[Case], facts: Facts) -> None:
    """Changes the cases, and does not save them. Each keeps the facts that its question gave it."""
    asked = [case.exchange for case in cases]
    kept_before = facts_to_keep(cases, facts)
    for case, exchange in zip(cases, asked, strict=True):
        (places,) = places_of_exchanges(exchange.turns)
        case.turns = [_ERASED_QUESTION, *exchange.turns[len(places.asked) :]]
        del case.exchange
    kept_after = facts_to_keep(cases, facts)
    for case, exchange, before, after in zip(cases, asked, kept_before, kept_after, strict=True):
        resting = {
            key: before[key]
            for key, (_, fact) in facts.items()
            if key in before
            and (before[key] != after.get(key) or _is_read_otherwise(fact, exchange, case.exchange))
        }
        case.kept = {**(case.kept or {}), **resting} or None


def _is_read_otherwise(fact: Fact, before: Exchange, after: Exchange) -> bool:
    """A model that has yet to read the turn would take a bare "Yes" to be about nothing."""
    return fact.needs_model and texts_to_read(fact, before) != texts_to_read(fact, after)


def erase_as_questions(erased: Sequence[Case], facts: Facts) -> list[int]:
    """The numbers of the next turns that held these cases' replies. The archive is locked."""
    if not erased:
        return []
    later = Case.objects.filter(
        rulebook=erased[0].rulebook_id,
        previous__isnull=False,
        previous__in=[case.position for case in erased],
        erased_at=None,
    )
    cases = [case for case in later if has_question(case.exchange.turns)]
    if cases:
        without_questions(cases, facts)
        Case.objects.bulk_update(cases, ["turns", "kept"])
        erase_vectors(cases)
        erase_from_index(cases)
    return [case.number for case in cases]
