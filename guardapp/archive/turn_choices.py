"""What the person who imports a file chose about its conversations."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from django.utils import timezone

from guardapp.archive.models import Import
from guardapp.authoring.models import Rulebook
from rulebase.formats.cases import EachTurn, supplying_headings

# A question that an import can ask, and its answers.
SAME_IDS = "same_ids"
CONTINUE = "continue"
SEPARATE = "separate"


@dataclass(frozen=True)
class TurnChoices:
    each_turn: bool = False
    # Whether a chat's column holds in every turn. By default it does, unless it supplies a fact.
    every_turn: Mapping[str, bool] = field(default_factory=dict)
    # Whether to stop and ask about conversations whose ids the archive has. If not, it warns.
    asks_about_ids: bool = False

    def splitting(self, headings: Collection[str], rulebook: Rulebook) -> EachTurn | None:
        if not self.each_turn:
            return None
        supplying = {
            heading
            for rules in (rulebook.draft.rules, rulebook.live.rules)
            for heading in supplying_headings(headings, rules.facts)
        }
        last_reply_only = {
            heading
            for heading in headings
            if not self.every_turn.get(heading, heading not in supplying)
        }
        return EachTurn(last_reply_only, timezone.get_default_timezone())


def choices_of(source: Import) -> TurnChoices:
    return TurnChoices(**source.turn_choices)


def has_conversations(source: Import) -> bool:
    return "conversation" in source.mapping or choices_of(source).each_turn


def remembers(rulebook: Rulebook) -> bool:
    return bool(rulebook.draft.rules.remembered or rulebook.live.rules.remembered)
