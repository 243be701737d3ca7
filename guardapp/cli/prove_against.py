"""`guardapp prove --against`."""

from typing import Any

from rulebase.findings import Change
from rulebase.rulebook import Rulebook
from rulebase.wording.changes import differences, verdict_sentence
from rulebase.wording.decisions import change_story
from rulebase.wording.later_turns import later_turns_sentence


def change_data(old: Rulebook, new: Rulebook, change: Change) -> dict[str, Any]:
    witnesses = dict(change.witnesses)
    data = {
        "change": change.verdict,
        "clinician_no_longer_called": witnesses.pop("clinician_no_longer_called", None),
        "change_witnesses": witnesses,
        "differences": [str(difference) for difference in differences(old, new)],
    }
    if later := later_turns_sentence(old, new, change):
        return data | {"change_caveat": later}
    return data


def print_change(old: Rulebook, new: Rulebook, change: Change) -> None:
    print(f"  {verdict_sentence(change)}")
    if later := later_turns_sentence(old, new, change):
        print(f"  {later}")
    for view in change.witnesses.values():
        print(f"    {change_story(old, new, view)}")
    for difference in differences(old, new):
        print(f"    {difference}")
