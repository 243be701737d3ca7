"""The part of a fact's form that says how it is remembered.

It has the two plain shapes, and a list of changes for whatever else the format can say.
"""

from copy import deepcopy
from decimal import Decimal
from typing import Any

from django import forms

from guardapp.pages.drafts.builder import Fields, Node
from guardapp.pages.drafts.memory_rows import IF_REPLY, RESULTS, EventRows, UpdateRows
from guardapp.pages.drafts.values import NumberField, as_typed
from guardapp.pages.forms import radios
from rulebase import limits
from rulebase.conditions import Constant, Sum, renamed
from rulebase.conditions.nodes import renamed_in_sum
from rulebase.facts import Fact
from rulebase.memory_shapes import Count, Event, Latch, count_of, latch_of
from rulebase.remembered_read import RememberedRead
from rulebase.rulebook import Rulebook as Rules

LATCH, COUNT, LIST = "latch", "count", "list"
KIND_OF_SHAPE = {LATCH: "yes_no", COUNT: "number"}
_USUAL_RANGE = {"min": "0", "max": "100"}
_WINNERS = {
    LATCH: [("begins", "It is true afterwards"), ("ends", "It is false afterwards")],
    COUNT: [("ends", "It starts again"), ("begins", "The turn is counted")],
}
ITSELF = "This fact"


def stand_in(is_number: bool) -> Fact:
    """The remembered fact that is being edited, as much of it as its own rows need."""
    if is_number:
        zero = Decimal(0)
        return Fact(means=ITSELF, type="number", min=zero, max=zero, read=RememberedRead(start=0))
    return Fact(means=ITSELF, read=RememberedRead(start=False))


def with_own_name(memory: RememberedRead, old: str, new: str) -> RememberedRead:
    updates = []
    for each in memory.updates:
        to = (
            renamed_in_sum(each.to, old, new)
            if isinstance(each.to, Sum)
            else renamed(each.to, old, new)
        )
        updates.append(each.model_copy(update={"when": renamed(each.when, old, new), "to": to}))
    return memory.model_copy(update={"updates": tuple(updates)})


def memory_fields(name: str, memory: RememberedRead, rules: Rules) -> Fields:
    """What the controls show for a remembered fact."""
    shown = {"memory_start": "0", "memory_start_yes_no": "no"}
    parts: dict[str, EventRows | UpdateRows]
    if latch := latch_of(memory):
        shown |= {"memory": LATCH, "memory_winner": "ends" if latch.ending_wins else "begins"}
        parts = _plain_parts(latch.begins, latch.ends, rules)
    elif count := count_of(name, memory):
        shown |= {"memory": COUNT, "memory_winner": "ends" if count.restart_wins else "begins"}
        parts = _plain_parts(count.counts, count.restarts, rules)
    else:
        start = "memory_start_yes_no" if isinstance(memory.start, bool) else "memory_start"
        shown |= {"memory": LIST, start: as_typed(memory.start)}
        parts = {f"memory-{n}": UpdateRows.of(each, rules) for n, each in enumerate(memory.updates)}
    shown["memory-shown"] = shown["memory"]
    fields = Fields({control: [value] for control, value in shown.items()})
    for path, part in parts.items():
        for control, values in part.write(path):
            fields.setlist(control, values)
    return fields


def _plain_parts(
    begins: Event, ends: Event | None, rules: Rules
) -> dict[str, EventRows | UpdateRows]:
    return {"memory-begins": EventRows.of(begins, rules), "memory-ends": EventRows.of(ends, rules)}


class MemoryControls:
    """What was typed under one shape is kept while another is chosen."""

    if_reply_choices = IF_REPLY
    result_choices = RESULTS

    def __init__(self, posted: Fields, prefix: str, name: str) -> None:
        """`name` is how the rows refer to the fact itself."""
        self._posted = posted
        self._prefix = f"{prefix}-" if prefix else ""
        self._name = name
        self.path = f"{self._prefix}memory"
        self.shape = self._typed("memory")
        self.begins = EventRows.read(posted, f"{self.path}-begins")
        self.ends = EventRows.read(posted, f"{self.path}-ends")
        self.updates = UpdateRows.all_in(posted, self.path)

    def _typed(self, control: str) -> str:
        return self._posted.get(f"{self._prefix}{control}", "")

    def _type(self, control: str, value: str) -> None:
        self._posted[f"{self._prefix}{control}"] = value

    def fields(self) -> dict[str, forms.Field]:
        return {
            "memory": radios(
                "How it is remembered",
                [
                    (LATCH, "It becomes true when … until …"),
                    (COUNT, "It counts the turns in which …"),
                    (LIST, "In some other way, as a list of changes"),
                ],
                required=False,
                help_text="A check sees it as it stood before the turn that is being decided.",
            ),
            "memory_winner": radios(
                "If both happen in one turn",
                _WINNERS.get(self.shape, _WINNERS[LATCH]),
                required=False,
            ),
            "memory_start_yes_no": radios(
                "When a conversation begins, it is", [("no", "No"), ("yes", "Yes")], required=False
            ),
            "memory_start": NumberField(label="When a conversation begins, it is"),
        }

    def follow_shape(self, rules: Rules) -> None:
        """A shape that has just been chosen fills in what goes with it."""
        earlier = self._typed("memory-shown")
        if self.shape == earlier:
            return
        if self.shape in KIND_OF_SHAPE:
            self._type("type", KIND_OF_SHAPE[self.shape])
            if earlier in KIND_OF_SHAPE or not self._typed("memory_winner"):
                self._type("memory_winner", _WINNERS[self.shape][0][0])
        usual = {"memory_start": "0", "memory_start_yes_no": "no"}
        for control, value in (usual | _USUAL_RANGE if self.shape == COUNT else usual).items():
            self._type(control, self._typed(control) or value)
        if self.shape == LIST and not any(each.turn.is_begun for each in self.updates):
            self.updates = self._plain_shape_as_updates(earlier, rules) or [UpdateRows()]
            self._renumber()

    def _plain_shape_as_updates(self, shape: str, rules: Rules) -> list[UpdateRows]:
        if shape not in KIND_OF_SHAPE:
            return []
        # The rows may be unfinished, so two constants stand for them while the order is found.
        begins, ends = Event(Constant(True)), Event(Constant(False))
        updates = []
        for update in self._plain_read(shape, begins, ends).updates:
            turn = self.begins if update.when == begins.when else self.ends
            if turn.is_begun:
                updates.append(UpdateRows.giving(deepcopy(turn), update.to, rules))
        return updates

    def follow_rows(self, rules: Rules, is_saving: bool) -> None:
        """A choice that the author can see is never changed by saving."""
        for turn in (self.begins, self.ends, *(each.turn for each in self.updates)):
            if not is_saving or turn.suggested is None:
                turn.follow_rows(rules)

    @property
    def groups(self) -> dict[str, Node]:
        groups = {f"{self.path}-begins": self.begins.group, f"{self.path}-ends": self.ends.group}
        for each in self.updates:
            groups |= each.groups
        return groups

    def do(self, verb: str, path: str) -> str:
        """Applies a button's command, and gives the path of the row that should take the focus."""
        paths = [each.path for each in self.updates]
        place = paths.index(path) if path in paths else None
        if verb == "add-change" and path == self.path:
            place = len(self.updates)
            self.updates.append(UpdateRows())
        elif verb == "remove-change" and place is not None:
            del self.updates[place]
            place = min(place, len(self.updates) - 1)
        elif verb == "raise-change" and place:
            place -= 1
            self.updates.insert(place, self.updates.pop(place + 1))
        else:
            return ""
        self._renumber()
        return f"{self.path}-{place}-when-0"

    def _renumber(self) -> None:
        for place, each in enumerate(self.updates):
            each.path = f"{self.path}-{place}"

    def problem(self, given: dict[str, Any]) -> tuple[str, str] | None:
        """What is wrong outside the rows, with the name of its control."""
        kind = given.get("type")
        if self.shape not in (*KIND_OF_SHAPE, LIST):
            return "memory", "Choose how it is remembered."
        if self.shape == LATCH and kind == "number":
            return "memory", "A number cannot become true. Make its kind of answer “Yes or no”."
        if self.shape == COUNT and kind == "yes_no":
            return "memory", "A count is a number. Make its kind of answer “A number”."
        if self.shape == LIST and kind == "number" and given.get("memory_start", 0) is None:
            return "memory_start", "Enter a number."
        if self.shape == LIST and len(self.updates) > limits.UPDATES:
            return "memory", f"A fact can have at most {limits.UPDATES} changes."
        return None

    def read(self, rules: Rules, number_start: Decimal | None) -> RememberedRead | None:
        """None if a row is unfinished, and then that row has the error."""
        if self.shape in KIND_OF_SHAPE:
            begins = self.begins.event(rules)
            ends = self.ends.event(rules, required=False)
            return self._plain_read(self.shape, begins, ends) if begins else None
        is_number = self._typed("type") == "number"
        updates = [each.update(rules, is_number) for each in self.updates]
        if None in updates:
            return None
        start = number_start if is_number else self._typed("memory_start_yes_no") == "yes"
        if start is None:
            return None
        return RememberedRead(start=start, updates=tuple(filter(None, updates)))

    def _plain_read(self, shape: str, begins: Event, ends: Event | None) -> RememberedRead:
        ending_wins = (self._typed("memory_winner") or _WINNERS[shape][0][0]) == "ends"
        if shape == LATCH:
            return Latch(begins, ends, ending_wins).read()
        return Count(begins, ends, ending_wins).read(self._name)
