"""Deciding a made-up exchange under the draft, leaving nothing of its text behind."""

import time
from collections.abc import Mapping, Sequence

from django.conf import settings

from extraction.facts import Reading
from extraction.facts.asking import Ask, ReadTogether
from guardapp.archive.live_reader import read_together_now
from guardapp.archive.model_answers import remembering_together, store_only_over_failures
from guardapp.archive.work import model_facts
from guardapp.authoring.models import Rulebook
from guardapp.pages.access import Request
from guardapp.pages.archive.explained import Explained
from guardapp.rating.blinding import blind_items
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


def reader_for_one_page(rules: Rules) -> ReadTogether:
    """All its readings share one time limit. An author can wait longer than a patient."""
    deadline = time.monotonic() + settings.READER_SECONDS * len(model_facts(rules))

    def read(asks: Sequence[Ask]) -> list[Reading | None]:
        return read_together_now(asks, seconds=deadline - time.monotonic())

    return remembering_together(read, store_only_over_failures)
