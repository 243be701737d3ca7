"""A remembered fact as the rows of its form. Unlike its `read`, they may be half-filled."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Self, cast

from guardapp.pages.drafts import builder, from_rows, to_rows
from guardapp.pages.drafts.builder import Fields, Node
from guardapp.pages.drafts.score_grid import numbered
from rulebase.conditions import Condition, Constant, Sum
from rulebase.memory_shapes import Event
from rulebase.remembered_read import IfReply, Update
from rulebase.rulebook import Rulebook as Rules
from rulebase.said_by_reply import is_said_by_reply

IF_REPLY = {
    "": "Whether or not the reply was sent",
    "delivered": "Only if the reply was sent",
    "withheld": "Only if the reply was held back",
}
RESULTS = {"yes": "Yes", "no": "No", "condition": "Yes or no, by a condition"}
Written = Iterator[tuple[str, list[str]]]


def _group_at(fields: Fields, path: str) -> Node:
    if f"{path}-kind" not in fields:
        fields = Fields(dict(Node.blank_group().write(path)))
    return Node.read(fields, path)


@dataclass
class EventRows:
    group: Node = field(default_factory=Node.blank_group)
    if_reply: str = ""
    # What `if_reply` would usually be for the rows as they were last shown. None until it is shown.
    suggested: str | None = None

    @classmethod
    def of(cls, event: Event | None, rules: Rules) -> Self:
        if event is None:
            return cls()
        group = to_rows.group_of(event.when, rules)
        return cls(group, event.if_reply or "", _suggestion(event.when, rules))

    @classmethod
    def read(cls, fields: Fields, path: str) -> Self:
        if_reply = fields.get(f"{path}-if-reply", "")
        return cls(
            _group_at(fields, path),
            if_reply if if_reply in IF_REPLY else "",
            fields.get(f"{path}-suggested"),
        )

    def write(self, path: str) -> Written:
        yield from self.group.write(path)
        yield f"{path}-if-reply", [self.if_reply]
        if self.suggested is not None:
            yield f"{path}-suggested", [self.suggested]

    @property
    def is_begun(self) -> bool:
        return any(row.name for row in self.group.walk())

    def follow_rows(self, rules: Rules) -> None:
        """Unless the author chose otherwise, what a reply says counts only if it was sent."""
        if not self.is_begun:
            return
        rows = deepcopy(self.group)  # Reading them leaves errors in them.
        builder.fit(rows, rules)
        condition = from_rows.condition_of(rows, rules)
        suggested = _suggestion(condition, rules) if condition else ""
        if self.if_reply == (self.suggested or ""):
            self.if_reply = suggested
        self.suggested = suggested

    def event(self, rules: Rules, required: bool = True) -> Event | None:
        read = from_rows.required_condition if required else from_rows.condition_of
        condition = read(self.group, rules)
        if condition is None:
            return None
        return Event(condition, cast(IfReply, self.if_reply) or None)


def _suggestion(condition: Condition, rules: Rules) -> str:
    return "delivered" if is_said_by_reply(rules, condition) else ""


def _zero() -> Node:
    return to_rows.sum_rows(Sum.of(Decimal(0)))


@dataclass
class UpdateRows:
    turn: EventRows = field(default_factory=EventRows)
    # The fact's kind decides whether `result` is used, or `total`.
    result: str = "yes"
    condition: Node = field(default_factory=Node.blank_group)
    total: Node = field(default_factory=_zero)
    path: str = ""

    @classmethod
    def giving(cls, turn: EventRows, to: Condition | Sum, rules: Rules) -> Self:
        if isinstance(to, Sum):
            return cls(turn, total=to_rows.sum_rows(to))
        if isinstance(to, Constant):
            return cls(turn, "yes" if to.value else "no")
        return cls(turn, "condition", to_rows.group_of(to, rules))

    @classmethod
    def of(cls, update: Update, rules: Rules) -> Self:
        turn = EventRows.of(Event(update.when, update.if_reply), rules)
        return cls.giving(turn, update.to, rules)

    @classmethod
    def all_in(cls, fields: Fields, stem: str) -> list[Self]:
        return [
            cls(
                EventRows.read(fields, f"{path}-when"),
                fields.get(f"{path}-result", ""),
                _group_at(fields, f"{path}-to"),
                Node.read(fields, f"{path}-sum"),
                path,
            )
            for path in numbered(fields, stem, "when-kind")
        ]

    def write(self, path: str) -> Written:
        yield from self.turn.write(f"{path}-when")
        yield f"{path}-result", [self.result]
        yield from self.condition.write(f"{path}-to")
        yield from self.total.write(f"{path}-sum")

    @property
    def groups(self) -> dict[str, Node]:
        return {
            f"{self.path}-when": self.turn.group,
            f"{self.path}-to": self.condition,
            f"{self.path}-sum": self.total,
        }

    def update(self, rules: Rules, is_number: bool) -> Update | None:
        """None if it is unfinished, and then a row has the error."""
        event = self.turn.event(rules)
        to: Condition | Sum | None
        if is_number:
            to = from_rows.total_of(self.total, rules)
        elif self.result == "condition":
            to = from_rows.required_condition(self.condition, rules)
        else:
            to = Constant(self.result == "yes")
        return event.giving(to) if event and to else None
