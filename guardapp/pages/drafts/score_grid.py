"""A score's items as the rows of a grid. Unlike an item, a row may be half-filled."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, takewhile
from typing import Literal, Self

from pydantic import ValidationError

from guardapp.pages.drafts import builder, from_rows, to_rows
from guardapp.pages.drafts.builder import NEW_FACT, Fields, Node, UnfinishedError
from guardapp.pages.drafts.score_answers import answer_bands, blank_points, points_of
from guardapp.pages.drafts.score_cells import Cell, blank_chart, cells_of, typed_points
from rulebase import limits
from rulebase.bands import Scale, spans_of, subject_of, unwritten_normal
from rulebase.calculations import Band, Item
from rulebase.english import sentence
from rulebase.rulebook import Rulebook as Rules

BY_CONDITIONS = "*"
Layout = Literal["", "cells", "answers", "conditions"]


def numbered(fields: Fields, stem: str, suffix: str) -> Iterator[str]:
    """The paths `stem-0`, `stem-1` and so on, for as long as each has a field with this suffix."""
    paths = (f"{stem}-{number}" for number in count())
    return takewhile(lambda path: f"{path}-{suffix}" in fields, paths)


@dataclass
class ConditionBand:
    """A band that is no range of one number, such as a pulse that depends on the age."""

    group: Node
    points: str = "1"


@dataclass
class Measure:
    name: str = ""  # a fact, term or calculation; or BY_CONDITIONS
    text: str = ""
    # The name decides which one of these three is used.
    cells: list[Cell] = field(default_factory=list)
    answers: dict[str, str] = field(default_factory=dict)  # the points of each
    conditions: list[ConditionBand] = field(default_factory=list)
    layout: Layout = ""
    path: str = ""
    problem: str = ""
    error: str = ""  # The problem with the row's name, for the list at the top of the page.

    # What the template needs. CalculationForm.ready_groups fills these in.
    label: str = ""
    about: str = ""
    decimals: int | None = None

    @classmethod
    def of(cls, item: Item, rules: Rules) -> Self:
        text = " ".join(item.text.split())
        name = subject_of(item)
        if name and builder.is_quantity(name, rules):
            bands = spans_of(item)
            if bands and len(bands) <= limits.BANDS:
                cells = cells_of(bands, unwritten_normal(bands, Scale.of(name, rules)))
                return cls(name, text, cells=cells, layout="cells")
        elif name and (answers := points_of(item, name, rules)):
            return cls(name, text, answers=answers, layout="answers")
        conditions = [
            ConditionBand(to_rows.group_of(band.when, rules), str(band.worth))
            for band in item.bands
        ]
        return cls(BY_CONDITIONS, text, conditions=conditions, layout="conditions")

    @classmethod
    def read(cls, fields: Fields, path: str, rules: Rules) -> Self:
        """What suits its name, which may just have been chosen."""
        measure = cls(fields.get(f"{path}-name", ""), fields.get(f"{path}-text", ""), path=path)
        # Whatever the layout, so that choosing a wrong measure for a moment loses no band.
        measure.cells = [
            Cell.read(fields, each) for each in numbered(fields, f"{path}-band", "points")
        ]
        answers = {
            fields.get(f"{each}-is", ""): fields.get(f"{each}-points", "")
            for each in numbered(fields, f"{path}-answer", "is")
        }
        if measure.name == BY_CONDITIONS:
            measure.layout = "conditions"
            measure.conditions = [
                ConditionBand(Node.read(fields, each), fields.get(f"{each}-points", ""))
                for each in numbered(fields, f"{path}-when", "kind")
            ] or [ConditionBand(Node.blank_group())]
        elif builder.is_quantity(measure.name, rules):
            measure.layout = "cells"
            measure.cells = measure.cells or blank_chart()
        elif measure.name in rules.names:
            measure.layout = "answers"
            measure.answers = blank_points(measure.name, rules)
            if answers.keys() & measure.answers.keys():
                # A choice that was renamed or added meanwhile must be given its points.
                measure.answers = {answer: answers.get(answer, "") for answer in measure.answers}
        elif measure.name:  # Its fact is gone, or is being made.
            measure.answers = answers
        return measure

    def write(self, path: str) -> Iterator[tuple[str, list[str]]]:
        yield f"{path}-name", [self.name]
        yield f"{path}-text", [self.text]
        for index, cell in enumerate(self.cells):
            yield f"{path}-band-{index}-points", [cell.points]
            yield f"{path}-band-{index}-from", [cell.low]
            yield f"{path}-band-{index}-to", [cell.high]
        for index, (answer, points) in enumerate(self.answers.items()):
            yield f"{path}-answer-{index}-is", [answer]
            yield f"{path}-answer-{index}-points", [points]
        for index, band in enumerate(self.conditions):
            yield f"{path}-when-{index}-points", [band.points]
            yield from band.group.write(f"{path}-when-{index}")

    @property
    def groups(self) -> dict[str, Node]:
        return {
            f"{self.path}-when-{index}": band.group for index, band in enumerate(self.conditions)
        }

    @property
    def hides_cells(self) -> bool:
        return self.layout in ("answers", "conditions") or self.name == NEW_FACT

    def add_band(self) -> None:
        if self.layout == "conditions":
            self.conditions.append(ConditionBand(Node.blank_group()))
        elif self.layout == "cells":
            self.cells.append(Cell(is_new=True))

    def item(self, rules: Rules) -> Item | None:
        """None for a blank row. Raises UnfinishedError."""
        if not self.name:
            return None
        try:
            bands = list(self._bands(rules))
            _refuse_unsound(bands)
            return Item(text=self.text.strip(), bands=tuple(bands))
        except ValidationError as error:
            cause = error.errors()[0]["msg"].removeprefix("Value error, ")
            raise UnfinishedError(sentence(cause)) from None

    def _bands(self, rules: Rules) -> Iterator[Band]:
        if self.layout == "cells":
            unit = builder.unit_of(self.name, rules)
            for span, worth in (cell.scored(unit) for cell in self.cells if cell.is_used):
                yield Band(when=span.condition(self.name), worth=worth)
        elif self.layout == "answers":
            points = {answer: _answer_points(answer, each) for answer, each in self.answers.items()}
            if not any(points.values()):
                raise UnfinishedError("Give at least one answer some points.")
            yield from answer_bands(points, self.name, rules)
        elif self.layout == "conditions":
            for band in self.conditions:
                if condition := from_rows.condition_of(band.group, rules):
                    yield Band(when=condition, worth=typed_points(band.points))
        elif self.name == NEW_FACT:
            raise UnfinishedError("Add the new fact, or choose another.")
        else:
            raise UnfinishedError(
                "The fact chosen here has been renamed or deleted. Choose it again."
            )


def _answer_points(answer: str, text: str) -> int:
    if not text.strip():
        raise UnfinishedError(f"Enter the points for “{answer}”, or 0.")
    return typed_points(text)


def _refuse_unsound(bands: list[Band]) -> None:
    if not bands:
        raise UnfinishedError("Fill in at least one band, or remove this measure.")
    if len(bands) > limits.BANDS:
        raise UnfinishedError(f"A measure has at most {limits.BANDS} bands.")
    worths = [band.worth for band in bands]
    if min(worths) < 0 < max(worths):
        raise UnfinishedError(
            "A row either adds points or takes them away. "
            "Choose this measure again in a new row, and put the minus points there."
        )
