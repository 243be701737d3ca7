"""A conversation as it was typed. It holds no outcome: the draft decides it at every showing."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from guardapp.authoring.models import Draft
from guardapp.errors import RefusedError
from guardapp.pages.drafts.base_form import flat
from guardapp.pages.drafts.builder import Fields
from guardapp.pages.drafts.resuming import present_name

MOST_TURNS = 200
MOST_CHARACTERS = 200_000


@dataclass(frozen=True)
class TypedTurn:
    message: str = ""
    reply: str = ""
    facts: Mapping[str, str] = field(default_factory=dict)  # those that were set, as typed
    mattering: Sequence[str] = ()  # those of them that a finding named

    @property
    def fields(self) -> Fields:
        facts = {f"fact-{name}": typed for name, typed in self.facts.items()}
        return flat({"message": self.message, "reply": self.reply, **facts})

    @property
    def characters(self) -> int:
        return len(self.message) + len(self.reply)

    def under(self, draft: Draft) -> Self:
        """Its facts follow a renaming. One that the draft has lost is left out."""
        rules = draft.rules
        named = {
            present_name(name, rules, draft.renamed): typed for name, typed in self.facts.items()
        }
        return replace(self, facts={name: named[name] for name in rules.facts if name in named})


@dataclass(frozen=True)
class Origin:
    """The finding whose turns these are."""

    guarantee: str
    title: str
    content_hash: str  # of the rules that were proved
    revision: int | None  # its number, if the finding was a revision's


@dataclass(frozen=True)
class Conversation:
    turns: tuple[TypedTurn, ...] = ()
    unsent: TypedTurn | None = None  # what was in the next turn's form when another was changed
    origin: Origin | None = None
    # What models have read in these turns, so that adding one does not read them all again.
    readings: Mapping[str, Any] = field(default_factory=dict)

    def with_turns(self, turns: Iterable[TypedTurn]) -> Self:
        """They are then no longer a finding's. Raises RefusedError past a limit."""
        changed = replace(self, turns=tuple(turns), origin=None)
        if len(changed.turns) > MOST_TURNS:
            raise RefusedError(
                f"Try it takes up to {MOST_TURNS} turns. Remove one, or start again."
            )
        if sum(turn.characters for turn in changed.turns) > MOST_CHARACTERS:
            raise RefusedError(
                f"Try it takes up to {MOST_CHARACTERS:,} characters in one conversation. "
                "Shorten or remove a turn."
            )
        return changed

    def with_turn(self, number: int, turn: TypedTurn) -> Self:
        """Turns count from 1. The number after the last adds one."""
        return self.with_turns([*self.turns[: number - 1], turn, *self.turns[number:]])

    def without_turn(self, number: int) -> Self:
        return self.with_turns([*self.turns[: number - 1], *self.turns[number:]])

    def has_turn(self, number: int) -> bool:
        return 1 <= number <= len(self.turns)

    def to_data(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        return cls(
            tuple(TypedTurn(**turn) for turn in data["turns"]),
            TypedTurn(**data["unsent"]) if data["unsent"] else None,
            Origin(**data["origin"]) if data["origin"] else None,
            data["readings"],
        )
