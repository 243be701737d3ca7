"""Deciding a made-up exchange under the draft, leaving nothing of its text behind."""

from collections.abc import Mapping
from contextlib import AbstractContextManager

from django.conf import settings

from extraction.facts.asking import ReadTogether
from extraction.facts.observing import Exchange, observe_together
from guardapp.archive.live_reader import read_together_now
from guardapp.archive.model_answers import remembering_together, store_only_over_failures
from guardapp.archive.work import model_facts
from guardapp.authoring.models import Rulebook
from guardapp.pages.access import Request
from guardapp.pages.archive.explained import Explained
from guardapp.rating.blinding import blind_items
from guardapp.waiting import Wait, waiting_as_page, with_why_unread
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.decisions import MEANINGS


class Tried(Explained):
    """A made-up exchange has no past to be mistaken for, so it is told in the plain present."""

    tense = "is"
    meanings = MEANINGS


def is_rating(request: Request, rulebook: Rulebook) -> bool:
    """If so, no text is read: a rater could paste in a case that they are about to rate."""
    return blind_items(request.user, rulebook).exists()


def columns_for(rules: Rules, facts: Mapping[str, object]) -> dict[str, object]:
    return {rules.facts[name].column or name: value for name, value in facts.items()}


def waiting_to_try(rulebook: int, rules: Rules) -> AbstractContextManager[Wait]:
    """All of a page's readings share one time limit. An author can wait longer than a patient."""
    return waiting_as_page(rulebook, settings.READER_SECONDS * max(len(model_facts(rules)), 1))


def reader_for_one_page() -> ReadTogether:
    return remembering_together(read_together_now, store_only_over_failures)


def tried_with(rules: Rules, exchange: Exchange, read: ReadTogether) -> Tried:
    evidence = observe_together(rules, exchange, read)
    return Tried(rules, exchange.texts, with_why_unread(rules, evidence))
