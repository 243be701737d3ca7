"""Reading a run of cases with their cells turned into columns.

A million cases can have sixty million cells, so nothing here takes a Python step for each cell.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import TextField
from django.db.models.functions import Cast
from pydantic_core import from_json

from guardapp.archive.models import Case

_CASES_AT_A_TIME = 2_048


class Cells(NamedTuple):
    """One heading's cells, and the places in the batch of the cases that have them."""

    places: Sequence[int]
    values: Sequence[str]


@dataclass
class Batch:
    start: int
    rows: list[dict[str, str]]  # each case's `columns`
    fields: list[list[Any]]  # each case's other fields, as they were asked for

    @cached_property
    def cells(self) -> dict[str, Cells]:
        """By heading, in the order that the cases bring them."""
        first = tuple(self.rows[0])
        if all(map(first.__eq__, map(tuple, self.rows))):
            columns = zip(*map(dict.values, self.rows), strict=True)
            places = range(len(self.rows))
            return {name: Cells(places, each) for name, each in zip(first, columns, strict=True)}
        # Live calls differ in what they send, and do take a step for each cell.
        uneven: dict[str, dict[int, str]] = defaultdict(dict)
        for place, row in enumerate(self.rows):
            for heading, cell in row.items():
                uneven[heading][place] = cell
        return {name: Cells(list(each), list(each.values())) for name, each in uneven.items()}


def batches_of(rulebook: int, start: int, stop: int, fields: Sequence[str]) -> Iterator[Batch]:
    for first in range(start, stop, _CASES_AT_A_TIME):
        cases = Case.objects.filter(
            rulebook=rulebook,
            position__gte=first,
            position__lt=min(first + _CASES_AT_A_TIME, stop),
        )
        # As text, to be parsed in one call that makes each heading and spelling only once.
        found = cases.order_by("position").values_list(Cast("columns", TextField()), *fields)
        texts = ",".join(case[0] for case in found)
        yield Batch(first, from_json(f"[{texts}]"), [others for _, *others in found])
