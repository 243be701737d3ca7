"""The form for a calculation: a score's grid, or a formula's lines."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django import forms

from guardapp.pages.drafts import builder
from guardapp.pages.drafts.base_form import Row, flat
from guardapp.pages.drafts.builder import Fields, Node, UnfinishedError
from guardapp.pages.drafts.fact_form import NamedForm, short_name_field
from guardapp.pages.drafts.formula_steps import (
    OTHER_OPERANDS,
    SIGNS,
    Line,
    Step,
    formula_of,
    lines_of,
)
from guardapp.pages.drafts.score_grid import BY_CONDITIONS, Measure, numbered
from guardapp.pages.forms import radios
from rulebase import exact, limits
from rulebase.bands import Scale
from rulebase.bounds import Bounds
from rulebase.calculations import Calculation, Item
from rulebase.conditions.arithmetic import Formula
from rulebase.english import sentence
from rulebase.rulebook import Rulebook as Rules
from rulebase.units.carrying import worked_out_unit
from rulebase.wording.bands import coverage
from rulebase.wording.calculations import formula_in_words, range_in_words
from rulebase.wording.thresholds import measure_warnings
from rulebase.wording.units import formula_warnings

_FORMULA = "is"


@dataclass(frozen=True)
class Notes:
    """What is said beside a part of the form while it is typed."""

    says: str = ""
    warnings: tuple[str, ...] = ()
    problem: str = ""


class CalculationForm(NamedForm):
    section = "calculations"
    preview_template = "drafts/calculation_preview.html"
    signs = SIGNS

    means = forms.CharField(
        label="What it is called",
        help_text="Such as “The NEWS2 score” or “The daily dose for each kilogram”.",
        error_messages={"required": "Say what the calculation is called."},
    )
    shape = radios(
        "Kind of calculation",
        [("score", "A score: points that add up"), ("formula", "A dose, or another formula")],
    )
    unit = forms.CharField(
        label="Unit of the result",
        required=False,
        help_text="Optional. If it is left empty, a formula takes the unit that its facts make.",
    )
    name = short_name_field()

    @classmethod
    def blank_fields(cls) -> Fields:
        return flat({"shape": "score"})

    @classmethod
    def fields_for(cls, item: Calculation, rules: Rules) -> Fields:
        name = next(key for key, each in rules.calculations.items() if each is item)
        shape = "score" if item.formula is None else "formula"
        fields = flat({"means": item.means, "unit": item.unit, "name": name, "shape": shape})
        if item.formula is not None:
            for control, value in Step.of(item.formula).write(_FORMULA):
                fields[control] = value
        for index, each in enumerate(item.items):
            for control, values in Measure.of(each, rules).write(f"measure-{index}"):
                fields.setlist(control, values)
        return fields

    def prepare(self) -> None:
        self.fields["means"].required = self.item is None or bool(self.item.means)
        self.measures = [
            Measure.read(self.posted, path, self.rules)
            for path in numbered(self.posted, "measure", "name")
        ]
        self.formula = Step.read(self.posted, _FORMULA)
        if f"{_FORMULA}-0-name" not in self.posted:
            self.formula.steps = Step.blank_dose().steps
        self._renumber()

    def _renumber(self) -> None:
        """The grid always ends with a blank row, so adding a measure is only choosing it."""
        if not self.measures or self.measures[-1].name:
            self.measures.append(Measure())
        self.groups = {}
        for index, measure in enumerate(self.measures):
            measure.path = f"measure-{index}"
            self.groups |= measure.groups
        self.formula.renumber()

    def do(self, verb: str, path: str, argument: str) -> None:
        measure = next((each for each in self.measures if each.path == path), None)
        if measure is None:
            self.focus = self.formula.do(verb, path)
            super().do(verb, path, argument)
        elif verb == "remove":
            self.measures = [each for each in self.measures if each is not measure]
            self.focus = path
        elif verb == "band":
            measure.add_band()
            self.focus = f"{path}-when-{len(measure.conditions) - 1}-0"
        elif verb == "remove-band":
            group = measure.groups.get(argument)
            measure.conditions = [each for each in measure.conditions if each.group is not group]
            self.focus = path
        self._renumber()

    @property
    def rows(self) -> list[Row]:
        return [*self.measures, *super().rows, *self.formula.walk()]

    def clean(self) -> None:
        is_score = self.cleaned_data.get("shape") == "score"
        self.cleaned_data["working"] = self._items() if is_score else self._formula()

    def _items(self) -> tuple[Item, ...]:
        items = []
        for measure in self.measures:
            try:
                if item := measure.item(self.row_rules):
                    items.append(item)
            except UnfinishedError as error:
                measure.problem = str(error)
                measure.error = f"{self._title(measure)}: {error}"
        if not items and not self.row_errors:
            self.measures[0].problem = self.measures[0].error = "Choose at least one measure."
        if len(items) > limits.SCORE_ITEMS:
            self.add_error(None, f"A score has at most {limits.SCORE_ITEMS} measures.")
        return tuple(items)

    def _title(self, measure: Measure) -> str:
        row = f"Row {self.measures.index(measure) + 1}"
        return measure.text.strip() or self.options.get(measure.name, row)

    def _formula(self) -> Formula | None:
        operands = [step for step in self.formula.walk() if step.name and not step.steps]
        if len(operands) > limits.FORMULA_OPERANDS:
            self.add_error(None, f"A formula has at most {limits.FORMULA_OPERANDS} lines.")
            return None
        formula = formula_of(self.formula, self.rules)
        if formula is None and not self.row_errors:
            self.formula.steps[0].error = "Choose what to start with."
        return formula

    def item_data(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in ("means", "unit", "working", "name")}

    def apply(self, rules: Rules, key: str, data: Any) -> Rules:
        data = dict(data)
        working = data.pop("working")
        was = rules.calculations.get(key)
        if isinstance(working, tuple):
            data["items"] = _as_they_were_spelled(working, was, rules)
        else:
            data["is"] = working
            is_as_it_was = was is not None and was.formula == working and not was.unit
            if not data["unit"] and not is_as_it_was:
                data["unit"] = worked_out_unit(working, rules)
        return super().apply(rules, key, data)

    def is_control_of(self, control: str, name: str) -> bool:
        if name == "working":
            return control == "shape" or control.startswith(("measure-", f"{_FORMULA}-"))
        return super().is_control_of(control, name)

    def ready_groups(self) -> dict[str, Node]:
        for step in self.formula.walk():
            step.label = self.operand_options.get(step.name, builder.unlisted_label(step.name))
        for measure in self.measures:
            name = measure.name
            measure.label = self.measure_options.get(name, builder.unlisted_label(name))
            if measure.layout == "cells":
                measure.about = self._about(name)
                measure.decimals = Scale.of(name, self.rules).decimals
        return super().ready_groups()

    def _about(self, name: str) -> str:
        scale = Scale.of(name, self.rules)
        unit = builder.unit_of(name, self.rules)
        about = range_in_words(Bounds(scale.lowest, scale.highest), unit)
        if scale.decimals:
            about += f", in steps of {exact.plain(exact.unscaled(1, scale.decimals))}"
        return about

    @cached_property
    def measure_options(self) -> dict[str, str]:
        named = {name: self.options[name] for name in self.options if name not in builder.CONSTANTS}
        return named | {BY_CONDITIONS: "Several facts together"}

    @cached_property
    def operand_options(self) -> dict[str, str]:
        return self.number_options | OTHER_OPERANDS

    @property
    def lines(self) -> list[Line]:
        return list(lines_of(self.formula))

    @property
    def measures_with_notes(self) -> list[tuple[Measure, Notes]]:
        return [(measure, self._notes_on(measure)) for measure in self.measures]

    def _notes_on(self, measure: Measure) -> Notes:
        if measure.layout == "cells" and not any(cell.is_used for cell in measure.cells):
            return Notes("Choose the points of its lowest band, and work along the row.")
        # It reads a copy, so that a builder's rows show no errors until a save is tried.
        copy = Measure.read(Fields(dict(measure.write(measure.path))), measure.path, self.rules)
        try:
            item = copy.item(self.row_rules)
        except UnfinishedError as error:
            return Notes(problem=str(error) if measure.layout in ("cells", "answers") else "")
        if item is None:
            return Notes()
        warnings = tuple(dict.fromkeys(measure_warnings(self.words, item)))
        return Notes("" if warnings else coverage(self.words, item), warnings)

    @property
    def formula_notes(self) -> Notes:
        # It reads a copy, so that a form which has not been sent shows no errors.
        steps = Step.read(flat(dict(self.formula.write(_FORMULA))), _FORMULA)
        formula = formula_of(steps, self.rules)
        if formula is None or any(step.error for step in steps.walk()):
            return Notes()
        says = sentence(formula_in_words(formula, self.words.name))
        if unit := worked_out_unit(formula, self.rules):
            says += f" The facts’ units make it {unit}."
        typed = self.posted.get("unit", "").strip()
        return Notes(says, tuple(formula_warnings(self.words, formula, typed)))


def _as_they_were_spelled(
    items: tuple[Item, ...], was: Calculation | None, rules: Rules
) -> list[Item]:
    """An item whose row has not been touched stays as its file wrote it."""
    earlier = [(Measure.of(each, rules).item(rules), each) for each in was.items] if was else []
    spelled = []
    for item in items:
        twin = next((pair for pair in earlier if pair[0] == item), None)
        if twin:
            earlier.remove(twin)
        spelled.append(twin[1] if twin else item)
    return spelled
