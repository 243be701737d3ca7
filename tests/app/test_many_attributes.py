"""Callers that send a new attribute name, or a new value, in each call."""

import json

from guardapp.archive import segments
from guardapp.archive.models import Segment
from guardapp.archive.segments import Extent
from guardapp.review.reports import attributes_in
from rulebase.replay.rates import Moves
from tests.app.growing import add_cases, build, stored_bytes
from tests.app.stored_turns import REMEMBERING
from tests.app.test_column_storage import rules
from tests.app.test_finding_cases import exported, listed


def calls(start, stop):
    for n in range(start, stop):
        cells = {"age": "5", "site": "ns"[n % 2], f"trace {n}": "on", "request": f"r{n}"}
        yield cells | ({"pregnant": "yes"} if n % 50 == 0 else {})


def room(clinic):
    return stored_bytes(clinic) + len(json.dumps(list(Segment.objects.values_list("attributes"))))


def test_room_grows_with_the_calls(clinic):
    add_cases(clinic, calls(0, 300))
    build(clinic)
    at_first = room(clinic)
    add_cases(clinic, calls(300, 3000))
    build(clinic)
    assert room(clinic) < 11 * at_first


def test_pages_list_the_usable_attributes_and_count_the_rest_and_nothing_is_lost(clinic):
    add_cases(clinic, calls(0, 300), message="In pain")
    review = clinic.go_live(rules(0))
    number = review.revision.number
    assert attributes_in(review.replay.report) == ["pregnant", "site"]
    for page in (("cases",), ("replay", number), ("report", number), ("new_round",)):
        said = clinic.page(*page)
        assert "Not listed: 301 attributes" in said
        assert "trace 7" not in said
    assert len(listed(clinic, attribute="pregnant\x1fyes")) == 6
    assert "Trace 7" in clinic.page("case", 8).title()

    add_cases(clinic, calls(300, 301))
    rows = exported(clinic)
    assert rows["c7"]["request"] == "r7"
    assert json.loads(rows["c7"]["other attributes"]) == {"trace 7": "on"}
    assert json.loads(rows["c300"]["other attributes"]) == {"trace 300": "on"}


def test_an_attribute_that_one_segment_has_no_column_for_is_not_half_counted(clinic, monkeypatch):
    monkeypatch.setattr(segments, "SEGMENT_SIZE", 128)
    add_cases(clinic, [{"site": "n", "pregnant": "yes"}] * 128)
    add_cases(clinic, calls(128, 256))
    build(clinic)
    assert set(Extent.current(clinic.rulebook).attributes) == {"age", "site", "request"}


def test_a_wide_file_keeps_every_column(clinic):
    add_cases(clinic, [{f"sign {n}": "yes" for n in range(150)}] * 3)
    build(clinic)
    assert len(Extent.current(clinic.rulebook).attributes) == 150


def test_a_remembered_fact_is_still_supplied_by_a_column_that_is_not_listed(clinic):
    add_cases(clinic, [*calls(0, 150), {"Risk earlier": "yes"}])
    clinic.draft(REMEMBERING)
    build(clinic)
    extent = Extent.current(clinic.rulebook)
    draft = clinic.rulebook.draft.pinned_rules
    (loaded,) = extent.load(extent.column_keys(draft).values())
    assert "Risk earlier" in extent.unlisted_headings
    assert loaded.decisions(draft).columns["risk_earlier"].codes.nonzero()[0].tolist() == [150]


def test_an_earlier_releases_report_shows_its_fullest_attributes():
    def cases(count):
        return [count, *Moves.total([]).counts[1:]]

    groups = {f"attribute:a{n}": {"": cases(999), "on": cases(1)} for n in range(1000)}
    groups["attribute:site"] = {"north": cases(1000)}
    shown = attributes_in({"groups": groups})
    assert len(shown) == 100
    assert "site" in shown
