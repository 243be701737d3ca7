"""Columns that are built in batches, held to reading each case alone."""

import random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from guardapp.archive import case_batches, segments
from guardapp.archive.actions import erase_case
from guardapp.archive.column_builder import columns_of
from guardapp.archive.model_answers import evidence_of
from guardapp.archive.segments import Extent, attribute_key
from rulebase.replay.columns import Column
from tests.app.growing import add_cases, build

RULES = """
name: Every way of reading
facts:
  stiff_neck: {means: The patient has a stiff neck.}
  never_sent: {means: Nobody supplies this.}
  age: {means: The age, type: number, unit: years, min: 2, max: 110}
  heat: {means: The heat, type: number, column: Temp., min: 30, max: 45, decimals: 1}
  care: {means: The care advised, type: choice, choices: [home, gp]}
  amount: {means: An amount is given., read: {pattern: '\\d+ ?mg', in: reply}}
  either: {means: Pain is mentioned., read: {pattern: pain, in: both}}
  pain: {means: The patient has chest pain., read: {words: [chest pain, angina], in: message}}
  fits: {means: The patient has had a fit., read: {words: [seizure], in: both}}
  dose: {means: The dose, type: number, unit: mg, min: 0, max: 900, read: {words: [take]}}
"""
CELLS = {
    "stiff_neck": ["yes", "No", "", "perhaps"],
    "Stiff Neck": ["1", "0"],
    "Age (years)": ["3", "40 years", "", "1", "old"],
    "Temp.": ["37.5", "41", "37.55", ""],
    "care": ["home", "GP", "ward", ""],
    "amount": ["yes", "no", ""],
    "Pain": ["no", "odd"],
    "site": ["north", "Süd “1”", ""],
}
MESSAGES = [
    "I have chest pains",
    "No chest pain today",
    "A seizure?",
    "Angina. No seizure",
    "",
    "Hi",
]
REPLIES = ["Take 20 mg for the pain", "Take 5000 mg", "Rest", "Seizures pass", ""]


# With too many headings to list, supplied facts come from the cases and not from their attributes.
@pytest.mark.parametrize(("seed", "rare_headings"), [(1, 0), (2, 2)])
def test_columns_are_what_each_case_alone_gives(clinic, monkeypatch, seed, rare_headings):
    monkeypatch.setattr(segments, "SEGMENT_SIZE", 200)
    monkeypatch.setattr(case_batches, "_CASES_AT_A_TIME", 64)
    draw = random.Random(seed)

    def some_headings():
        return draw.sample(list(CELLS), draw.randint(0, len(CELLS)))

    def add(shapes):
        cells = [{heading: draw.choice(CELLS[heading]) for heading in each} for each in shapes]
        for row in cells:
            row.update({f"trace {draw.random()}": "on" for _ in range(rare_headings)})
        add_cases(clinic, cells, lambda _: draw.choice(MESSAGES), lambda _: draw.choice(REPLIES))

    clinic.draft(RULES)
    add([some_headings()] * 70)
    erase_case(actor=clinic.administrator, case=clinic.rulebook.cases.get(position=3))
    asked = [["assistant", "Any seizure?"], ["patient", "Yes"], ["assistant", "Rest"]]
    clinic.rulebook.cases.filter(position=9).update(message="Yes", reply="Rest", turns=asked)
    build(clinic)
    add([some_headings() for _ in range(100)])
    add([list(CELLS)] * 100)
    build(clinic)

    rules = clinic.rulebook.draft.pinned_rules
    extent = Extent.current(clinic.rulebook)
    keys = extent.column_keys(rules)
    every_case = list(clinic.rulebook.cases.order_by("position"))
    assert evidence_of("fits", rules.facts["fits"], [every_case[9]])[0].observed is True
    for segment in clinic.rulebook.segments.all():
        cases = every_case[segment.start : segment.stop]
        (loaded,) = extent.load([*keys.values(), *map(attribute_key, CELLS)], [segment])
        for name, fact in rules.facts.items():
            alone = [evidence_of(name, fact, [case])[0].observed for case in cases]
            assert loaded.blob(keys[name]) == Column.of(fact, alone).to_bytes(), name
        for heading in CELLS:
            labels, codes = loaded.attribute(heading)
            assert [labels[code] for code in codes] == [c.columns.get(heading, "") for c in cases]


def test_supplied_facts_are_built_without_fetching_the_sealed_cases(clinic):
    add_cases(clinic, [{"Stiff neck": "yes"}, {}, {"Stiff neck": "no"}])
    build(clinic)
    clinic.draft("facts: {stiff_neck: {means: The patient has a stiff neck.}}")
    extent = Extent.current(clinic.rulebook)
    fact = clinic.rules.facts["stiff_neck"]
    with CaptureQueriesContext(connection) as queries:
        built = columns_of(extent, extent.segments[0], {"fact:a": ("stiff_neck", fact)}, print)
    assert built == {"fact:a": Column.of(fact, [True, None, False]).to_bytes()}
    assert not [each for each in queries if "archive_case" in each["sql"]]
