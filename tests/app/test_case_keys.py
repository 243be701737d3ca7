"""A file is known again by these hashes, so they must stay as released databases have them."""

from datetime import UTC, datetime

from guardapp.archive.cases import keys_of
from rulebase.formats.cases import CaseRow
from rulebase.outcomes import Outcome


def test_the_keys_of_a_row_with_columns_and_no_id():
    columns = {"Site": "north", "fever": "", "Age in years": "8"}
    day = datetime(2026, 3, 1, tzinfo=UTC)
    identity, digest = keys_of(1, CaseRow(1, "", "Très chaud", "Rest", day, Outcome.BLOCK, columns))
    assert identity == "440c04e165b7c609763b899519dcdd1b"
    assert digest == "45c2d444960d67c0b651d352fe486ee7"


def test_the_keys_of_a_row_with_an_id_and_no_columns():
    identity, digest = keys_of(1, CaseRow(1, "a1", "Hot", "", None, None, {}))
    assert identity == "449b03d81fc8eaedbad5783d2aad1374"
    assert digest == "373f7fd286f6fe56239dde00096dfc5f"
