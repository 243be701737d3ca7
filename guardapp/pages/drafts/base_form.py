"""What every form that edits the draft has in common."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, ClassVar, Protocol

from django import forms

from guardapp.authoring.drafts import stamp
from guardapp.errors import RefusedError
from guardapp.pages.drafts import builder, from_rows, to_rows
from guardapp.pages.drafts.builder import Fields, Node
from guardapp.pages.drafts.merging import CollisionError, Seen, Values, differing, merged
from guardapp.pages.drafts.refusals import in_plain_words
from guardapp.pages.drafts.so_far import latch_behind, turn_choices
from guardapp.pages.forms import Form
from rulebase import edits
from rulebase.conditions import Condition, Name
from rulebase.english import quoted, sentence
from rulebase.errors import RulebookError
from rulebase.formats.rulebooks import to_data
from rulebase.memory_shapes import earlier_event
from rulebase.naming import fresh_id
from rulebase.remembering import made_facts, tidied, with_facts_unchecked, with_latches
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.items import NOUNS, item_title
from rulebase.wording.rules import COMPARISONS, Words


def flat(
    values: Mapping[str, Any], rules: Rules | None = None, /, **conditions: Condition | None
) -> Fields:
    """Values and conditions as a browser would post them."""
    fields = Fields()
    for name, value in values.items():
        if isinstance(value, list | tuple):
            fields.setlist(name, [str(each) for each in value])
        elif value is not None and value is not False:
            fields[name] = str(value)
    for path, condition in conditions.items():
        for name, listed in to_rows.group_of(condition, rules).write(path):
            fields.setlist(name, listed)
    return fields


class Row(Protocol):
    """A part of a form that has a picker: a condition, a score's measure, or a formula's line."""

    name: str
    path: str
    error: str


class DraftForm(Form):
    """Always built from posted fields.

    It is bound, and so shows errors, only when someone tries to save it.
    """

    section: ClassVar[str]
    conditions: ClassVar[Mapping[str, str]] = {}  # the label of each condition builder, by its path
    preview_template: ClassVar[str] = "drafts/preview.html"

    def __init__(self, rules: Rules, key: str, posted: Fields, bound: bool, **options: Any) -> None:
        super().__init__(posted if bound else None, **options)
        self.rules = rules
        self.key = key
        self.posted = posted
        self.words = Words(rules)
        self.item = self.part(rules, key)
        self.groups = {path: self.read_group(path) for path in self.conditions}
        self.focus = ""
        self.prepare()
        # What the rows can name. Beside the draft's facts, it has those that saving would make.
        self.row_rules = self.with_unsaved_facts(rules)
        if self.row_rules is not rules:
            self.words = Words(self.row_rules)
        for name, field in self.fields.items():
            if isinstance(field, forms.MultipleChoiceField):
                self.initial[name] = posted.getlist(self.add_prefix(name))
            else:
                self.initial[name] = posted.get(self.add_prefix(name))

    def read_group(self, path: str) -> Node:
        if f"{path}-kind" in self.posted:
            return Node.read(self.posted, path)
        blank = flat({}, **{path: None})
        return Node.read(blank, path)

    @classmethod
    def part(cls, rules: Rules, key: str) -> Any:
        """What this form rewrites."""
        return edits.items_of(rules, cls.section).get(key)

    @classmethod
    def fields_for(cls, item: Any, rules: Rules) -> Fields:
        raise NotImplementedError

    @classmethod
    def blank_fields(cls) -> Fields:
        return Fields()

    def prepare(self) -> None:
        """Adds the fields and choices that depend on the rulebook."""

    def with_unsaved_facts(self, rules: Rules) -> Rules:
        """With the remembered facts that rows need in order to say "at any point so far"."""
        rows = (row for group in self.groups.values() for row in group.walk())
        latches = (latch_behind(row.name, row.turns, rules) for row in rows)
        return with_latches(rules, filter(None, latches))

    def item_data(self) -> Any:
        """The item as plain data, without its id."""
        raise NotImplementedError

    def fresh_key(self, rules: Rules) -> str:
        return fresh_id(
            self.cleaned_data.get("text") or NOUNS[self.section],
            edits.items_of(rules, self.section),
        )

    def values(self) -> dict[str, Any]:
        """A valid form's item, as the fields by which two people's edits are merged."""
        return dict(self.item_data())

    def data_of(self, values: Values) -> Any:
        """The reverse of `values`."""
        return values

    def is_control_of(self, control: str, name: str) -> bool:
        """Whether the form's control is part of that one of its `values`."""
        return control == name or (name in self.conditions and control.startswith(f"{name}-"))

    @property
    def seen(self) -> Seen:
        return Seen.read(self.posted.get("seen", ""))

    @cached_property
    def values_in_draft(self) -> dict[str, Any] | None:
        """What `values` would be in a form opened now and left untouched.

        None if the draft has no such item.
        """
        if self.item is None:
            return None
        untouched = type(self)(
            self.rules, self.key, self.fields_for(self.item, self.rules), bound=True
        )
        # A file can hold what a form would refuse, such as a longer text. Such an item is
        # merged as a whole.
        return untouched.values() if untouched.is_valid() else {}

    def applied_to(self, rules: Rules) -> tuple[Rules, str]:
        """The rulebook with this form's item in it, and the item's key.

        It takes no heed of others' edits.
        """
        return self._applied(rules, self.item_data())

    def merged_into_draft(self) -> tuple[Rules, str]:
        """Like `applied_to`, keeping what others have changed since the form was opened.

        Raises CollisionError.
        """
        seen = self.seen
        mine = self.values()
        theirs = self.values_in_draft
        is_new = not self.key
        can_merge_by_field = theirs and seen.fields
        if is_new or (seen.item == stamp(self.item) and not can_merge_by_field):
            return self.applied_to(self.rules)
        if not theirs:
            raise CollisionError(mine, [])
        given_up = [
            name for name in {**mine, **theirs} if self.posted.get(f"keep-{name}") == "theirs"
        ]
        values = merged(seen, mine, theirs, given_up)
        try:
            return self._applied(self.rules, self.data_of(values))
        except RefusedError:
            # Each edit may be sound alone, and the two not together. Then the author must
            # choose between them.
            kept_of_theirs = [name for name in differing(mine, values) if name not in given_up]
            if kept_of_theirs:
                raise CollisionError(mine, kept_of_theirs) from None
            raise

    def _applied(self, rules: Rules, data: Any) -> tuple[Rules, str]:
        made = {name: self.row_rules.facts[name] for name in self.made_for_rows}
        ready = with_facts_unchecked(rules, made)
        key = self.key or self.fresh_key(ready)
        try:
            changed = tidied(rules, self.apply(ready, key, data), spare=made)
        except RulebookError as error:
            raise RefusedError("\n".join(self._explain(error, ready, key))) from None
        added = None if self.key else edits.items_of(changed, self.section).get(key)
        if added:
            for twin, item in edits.items_of(rules, self.section).items():
                if _without_id(item) == _without_id(added):  # A double click adds it once.
                    return rules, twin
        return changed, key

    @property
    def made_for_rows(self) -> list[str]:
        return [name for name in self.row_rules.facts if name not in self.rules.facts]

    def apply(self, rules: Rules, key: str, data: Any) -> Rules:
        has_id = self.section not in (*edits.NAMED_SECTIONS, "exclusions")
        if has_id:
            data = {"id": key, **data}
        return edits.with_item(rules, self.section, key, data)

    def _explain(self, error: RulebookError, rules: Rules, key: str) -> Iterator[str]:
        words = Words(rules)
        for problem in error.problems:
            cause = in_plain_words(problem.cause, words)
            section, place, *_ = (*problem.path, "", "")
            items = edits.items_of(rules, str(section)) if section in edits.SECTIONS else {}
            other = list(items)[place] if isinstance(place, int) and place < len(items) else place
            is_this_item = (section, other) == (self.section, key)
            if isinstance(other, str) and other in items and not is_this_item:
                title = quoted(item_title(words, str(section), other, items[other]))
                cause = f"this would break the {NOUNS[str(section)]} {title}: {cause}"
            yield sentence(cause)

    def do(self, verb: str, path: str, argument: str) -> None:
        for group in self.groups.values():
            self.focus = group.do(verb, path, argument) or self.focus

    def condition(
        self, path: str, was: Condition | None = None, required: bool = True
    ) -> Condition | None:
        """The condition `was` is kept as it was spelled, if its rows have not been touched."""
        group = self.groups[path]
        read = from_rows.required_condition if required else from_rows.condition_of
        condition = read(group, self.row_rules)
        if was is None:
            return condition
        untouched = from_rows.condition_of(to_rows.group_of(was, self.rules), self.row_rules)
        return was if condition == untouched else condition

    @property
    def rows(self) -> list[Row]:
        return [node for group in self.groups.values() for node in group.walk()]

    @property
    def row_errors(self) -> list[Row]:
        return [row for row in self.rows if row.error]

    def is_valid(self) -> bool:
        return super().is_valid() and not self.row_errors

    def ready_groups(self) -> dict[str, Node]:
        """The builders, with each row given what its template needs."""
        for path, group in self.groups.items():
            builder.fit(group, self.row_rules)
            self.dress(group, path)
        return self.groups

    def dress(self, node: Node, path: str) -> None:
        rules = self.row_rules
        fact = rules.facts.get(node.name)
        node.path = path
        node.fact = fact
        node.label = self.options.get(node.name, builder.unlisted_label(node.name))
        node.operators = COMPARISONS
        if node.kind == "test":
            node.operators = builder.operators_for(node.name, rules)
        node.options = self.offered
        node.turn_choices = turn_choices(node.name, node.turns, rules)
        node.is_from_earlier = node.name in rules.remembered
        node.is_number = builder.is_quantity(node.name, rules)
        node.unit = builder.unit_of(node.name, rules)
        node.choices = builder.choice_values(node.name, self.words) if fact and fact.choices else {}
        node.is_chosen = node.name in self.options and node.name not in builder.CONSTANTS
        for index, child in enumerate(node.children):
            self.dress(child, f"{path}-{index}")

    @cached_property
    def options(self) -> dict[str, str]:
        """What a row can name, with its label. Nothing can rest on itself."""
        defined = [*self.rules.calculations, *self.rules.terms]
        if self.section in ("terms", "calculations") and self.key:
            defined = [
                each for each in defined if self.key not in self.rules.names_under(Name(each))
            ]
        names = [*self.rules.facts, *defined]
        return {name: sentence(self.words.name(name))[:-1] for name in names} | builder.CONSTANTS

    @cached_property
    def offered(self) -> dict[str, str]:
        """What a condition's picker lists.

        The fact behind "at any point so far" leaves out this turn, so choosing it would be a slip.
        """
        rules = self.rules
        behind = {name for name in made_facts(rules) if earlier_event(rules.remembered[name])}
        return {name: label for name, label in self.options.items() if name not in behind}

    @cached_property
    def number_options(self) -> dict[str, str]:
        labels = {}
        for name, label in self.options.items():
            if builder.is_quantity(name, self.row_rules):
                unit = builder.unit_of(name, self.row_rules)
                needs_unit = unit and f" {unit} " not in f"{label} "
                labels[name] = f"{label} ({unit})" if needs_unit else label
        return labels

    modes = builder.MODES


def _without_id(item: object) -> object:
    data = to_data(item)
    return data | {"id": ""} if isinstance(data, dict) else data
