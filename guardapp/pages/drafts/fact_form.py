from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import deepcopy
from decimal import Decimal
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any

from django import forms

from extraction.facts.observing import heading_for
from guardapp.errors import RefusedError
from guardapp.pages.drafts.base_form import DraftForm, flat
from guardapp.pages.drafts.builder import Fields
from guardapp.pages.drafts.memory_controls import (
    ITSELF,
    MemoryControls,
    memory_fields,
    stand_in,
    with_own_name,
)
from guardapp.pages.drafts.sources import SOURCE_CONTROLS, SOURCES, Controls, Remembered
from guardapp.pages.drafts.values import NumberField, as_typed, lines_of
from guardapp.pages.forms import Paragraphs, radios, set_choices
from rulebase.facts import Fact
from rulebase.formats.rulebooks import to_data
from rulebase.naming import fresh_name
from rulebase.remembered_read import RememberedRead
from rulebase.remembering import with_facts_unchecked
from rulebase.renaming import with_choices_renamed, with_source_kept
from rulebase.rulebook import Rulebook as Rules

# The controls that each kind of fact must have filled in.
_REQUIRED = {"number": ("min", "max"), "choice": ("choices",)}
# The controls behind each of a fact's values that has more than one.
_CONTROLS = {
    "assume": ("assume", "assume_yes_no"),
    "read": ("source", *SOURCE_CONTROLS),
}


def short_name_field() -> forms.CharField:
    return forms.CharField(
        label="Short name",
        required=False,
        help_text="Used in files. Changing it keeps everything that uses it.",
    )


class NamedForm(DraftForm):
    """Facts, terms and calculations have names, which conditions refer to."""

    def fresh_key(self, rules: Rules) -> str:
        words = (
            self.cleaned_data["name"]
            or self.cleaned_data.get("column")
            or self.cleaned_data["means"]
        )
        return fresh_name(words, rules.names)

    def _applied(self, rules: Rules, data: Any) -> tuple[Rules, str]:
        data = dict(data)
        typed = data.pop("name")
        changed, key = super()._applied(rules, data)
        # A name that was not retyped is left alone, even if it is one that would not be suggested.
        name = fresh_name(typed, ()) if self.key and typed not in ("", key) else key
        if name == key:
            return changed, key
        if name in changed.names:
            raise RefusedError("Another fact, term or calculation has this short name.")
        return with_source_kept(changed, key, name), name


class FactForm(NamedForm):
    section = "facts"

    means = forms.CharField(
        label="What it means",
        max_length=2000,
        help_text="A plain sentence, such as “The patient describes chest pain”. "
        "For a number or a choice, name it: “The patient’s age”.",
        error_messages={"required": "Say what the fact means."},
    )
    type = radios(
        "Kind of answer",
        [("yes_no", "Yes or no"), ("number", "A number"), ("choice", "One of a list")],
    )
    unit = forms.CharField(required=False, widget=forms.TextInput({"class": "short"}))
    min = NumberField(label="Lowest")
    max = NumberField(label="Highest")
    decimals = forms.IntegerField(
        label="Decimal places",
        required=False,
        min_value=0,
        widget=forms.NumberInput({"class": "short"}),
    )
    choices = Paragraphs(
        "Choices",
        4,
        required=False,
        help_text=(
            "One a line, lowest first. The order lets a check say “is below”. "
            "Retype a line to rename it."
        ),
    )
    source = radios(
        "Where it comes from", [(source.value, source.label) for source in SOURCES.values()]
    )
    column = forms.CharField(
        label="Column that supplies it",
        required=False,
        help_text="Its heading in the files you import.",
    )
    unpin = forms.BooleanField(label="Switch to this installation’s present model", required=False)
    remove_teaching = forms.BooleanField(label="Remove the teaching", required=False)
    assume_yes_no = radios(
        "If it is unknown",
        [("", "Leave it unknown"), ("no", "Assume no"), ("yes", "Assume yes")],
        required=False,
    )
    assume = forms.CharField(
        label="If it is unknown, assume",
        required=False,
        help_text="Leave it empty to keep the fact unknown.",
    )
    question = Paragraphs(
        "The question to ask when it is unknown",
        1,
        required=False,
        help_text="Optional, such as “How old is your child?” "
        "It is offered when the answer could change the outcome.",
    )
    name = short_name_field()

    @classmethod
    def blank_fields(cls) -> Fields:
        return flat(
            {"type": "yes_no", "source": "supplied", "look_in": "message", "assume_yes_no": ""}
        )

    @classmethod
    def fields_for(cls, item: Fact, rules: Rules) -> Fields:
        name = next(key for key, fact in rules.facts.items() if fact is item)
        values = {**cls.blank_fields().dict(), **to_data(item), "name": name}
        values |= {
            "choices": "\n".join(item.choices),
            "column": item.column or name,
            "assume": "",
            "read": None,
            "formerly": None,
        }
        values["assume_yes_no" if item.kind.is_boolean else "assume"] = as_typed(item.assume)
        for source in SOURCES.values():
            if (shown := source.shown_for(item)) is not None:
                values |= {"source": source.value, **shown}
                break
        fields = flat(
            {
                key: as_typed(value) if isinstance(value, Decimal) else value
                for key, value in values.items()
            }
        )
        if item.memory is not None:
            for key, posted in memory_fields(name, item.memory, rules).lists():
                fields.setlist(key, posted)
        return fields

    def prepare(self) -> None:
        self.fields.update(deepcopy(SOURCE_CONTROLS))
        lists = self.rules.lists.items()
        set_choices(self, "lists", [(name, each.means or name) for name, each in lists])
        chosen = self.posted.get(self.add_prefix("source"))
        self.fields["source"].widget.choices = [
            (source.value, source.label)
            for source in SOURCES.values()
            if source.is_offered or source.value == chosen
        ]
        self.is_remembered = chosen == Remembered.value
        # A new fact's rows can name it before it has its name.
        self.own_name = self.key or fresh_name(ITSELF, self.rules.names)
        self.memory_controls = MemoryControls(self.posted, self.prefix or "", self.own_name)
        self.fields.update(self.memory_controls.fields())
        if self.is_remembered:
            self.memory_controls.follow_shape(self.rules)
        self.groups = self.memory_controls.groups

    def with_unsaved_facts(self, rules: Rules) -> Rules:
        if not self.is_remembered:
            return rules
        itself = stand_in(is_number=self.posted.get(self.add_prefix("type")) == "number")
        rules = super().with_unsaved_facts(with_facts_unchecked(rules, {self.own_name: itself}))
        self.memory_controls.follow_rows(rules, is_saving=self.is_bound)
        return rules

    @property
    def made_for_rows(self) -> list[str]:
        return [name for name in super().made_for_rows if name != self.own_name]

    @cached_property
    def options(self) -> dict[str, str]:
        return {self.own_name: ITSELF} | super().options

    def do(self, verb: str, path: str, argument: str) -> None:
        self.focus = self.memory_controls.do(verb, path)
        self.groups = self.memory_controls.groups
        super().do(verb, path, argument)
        if self.is_remembered:
            self.memory_controls.follow_rows(self.row_rules, is_saving=False)

    @property
    def source_controls(self) -> list[tuple[forms.BoundField, str]]:
        """Each control, with the sources for which it is shown.

        Those that several share come last.
        """
        return self._shown_for({source.value: source.controls for source in SOURCES.values()})

    @property
    def technical_controls(self) -> list[tuple[forms.BoundField, str]]:
        return self._shown_for(
            {source.value: source.technical_controls for source in SOURCES.values()}
        )

    def _shown_for(self, controls: Mapping[str, Controls]) -> list[tuple[forms.BoundField, str]]:
        users = defaultdict(list)
        for source, names in controls.items():
            for name in names:
                users[name].append(source)
        return [
            (self[name], ",".join(users[name]))
            for name in sorted(users, key=lambda name: len(users[name]))
        ]

    def clean(self) -> None:
        given = self.cleaned_data
        source = SOURCES.get(given.get("source", ""))
        required = [*_REQUIRED.get(given.get("type", ""), ()), *(source.required if source else ())]
        for name in required:
            if given.get(name) in (None, "") and name not in self.errors:
                self.add_error(name, f"Fill in “{self.fields[name].label}”.")
        if source is None:
            return
        for name, problem in list(source.problems(given, self.item)):
            self.add_error(name, problem)
        if given.get("type") not in (*source.types, None):
            self.add_error("source", source.wrong_type)
        elif self.is_remembered:
            given["remembered"] = self._memory()

    def _memory(self) -> RememberedRead | None:
        """It is kept as it was spelled, if its controls have not been touched."""
        if problem := self.memory_controls.problem(self.cleaned_data):
            self.add_error(*problem)
            return None
        memory = self.memory_controls.read(self.row_rules, self.cleaned_data.get("memory_start"))
        was: RememberedRead | None = self.item and self.item.memory
        if was is None or self.cleaned_data.get("type") != self.item.type:
            return memory
        untouched = MemoryControls(self.fields_for(self.item, self.rules), "", self.own_name)
        return was if memory == untouched.read(self.row_rules, was.start) else memory

    def item_data(self) -> dict[str, Any]:
        given = self.cleaned_data
        data = {
            "means": given["means"],
            "type": given["type"],
            "column": given["column"],
            "question": given["question"],
            "name": given["name"],
        }
        data["read"] = SOURCES[given["source"]].read(given, self.item)
        data["assume"] = given["assume_yes_no" if given["type"] == "yes_no" else "assume"] or None
        if given["type"] == "number":
            data |= {name: given[name] for name in ("unit", "min", "max", "decimals")}
        elif given["type"] == "choice":
            data["choices"] = lines_of(given["choices"])
        return data

    def is_control_of(self, control: str, name: str) -> bool:
        if control.startswith("memory"):
            return name == "read"
        return control in _CONTROLS.get(name, (name,))

    def apply(self, rules: Rules, key: str, data: Any) -> Rules:
        data = dict(data)
        # The column is written down only where the fact's name would not find it.
        is_found_by_name = heading_for(key, Fact(means="-"), [data["column"]])
        had_column = self.item and self.item.column
        if is_found_by_name and not had_column:
            data["column"] = ""
        if isinstance(data["read"], RememberedRead):
            data["read"] = with_own_name(data["read"], self.own_name, key)
        choices = data.get("choices", ())
        if renamed := self.renamed_choices(choices):
            rules = with_choices_renamed(rules, key, renamed)
            data["assume"] = renamed.get(data["assume"], data["assume"])
        formerly = rules.facts[key].formerly if key in rules.facts else {}
        data["formerly"] = {
            was: now for was, now in formerly.items() if was not in choices and now in choices
        }
        return super().apply(rules, key, data)

    def renamed_choices(self, choices: Sequence[str]) -> dict[str, str]:
        """A new line in the place of one that is gone is that choice under another name."""
        before = self.item.choices if self.item else ()
        renamed: dict[str, str] = {}
        steps = SequenceMatcher(None, before, choices).get_opcodes()
        for verb, start, stop, new_start, new_stop in steps:
            if verb == "replace" and stop - start == new_stop - new_start:
                renamed |= dict(zip(before[start:stop], choices[new_start:new_stop], strict=True))
        return {
            was: now for was, now in renamed.items() if was not in choices and now not in before
        }
