import pytest
from hypothesis import given, settings

from rulebase import edits
from rulebase.errors import InputError
from rulebase.formats.rulebooks import content_hash, loads, to_json, to_yaml
from tests.rulebase import generate
from tests.rulebase.chats import HELPED

HELPED_HASH = "83f81afb5664703c7235522209f10f024ea4168df583ffd1f1ce5e4280580366"


@settings(max_examples=15)
@given(generate.remembering_rulebooks)
def test_a_remembering_rulebook_survives_yaml_json_and_a_renaming(rulebook):
    assert loads(to_yaml(rulebook)) == rulebook
    assert loads(to_json(rulebook)) == rulebook
    renamed = edits.with_name_changed(rulebook, "m0", "other")
    assert content_hash(edits.with_name_changed(renamed, "other", "m0")) == content_hash(rulebook)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ("start: false", "start: 'No'"),
        ("start: 0", "start: 0.0"),
        ("to: true", "to: 'true'"),
        ("to: 0", "to: '0.0'"),
        ("unhelped + 1", "(unhelped+1.0)"),
    ],
)
def test_the_hash_is_pinned_and_ignores_spelling(old, new):
    assert content_hash(loads(HELPED.replace(old, new))) == HELPED_HASH


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("start: false", "start: true"),
        ("if_reply: delivered, to: 0", "to: 0"),
        ("unhelped + 1", "unhelped + 2"),
        ("always: unhelped <= 1", "always: unhelped <= 2"),
    ],
)
def test_the_hash_covers_memory(old, new):
    assert content_hash(loads(HELPED.replace(old, new))) != HELPED_HASH


@pytest.mark.parametrize(
    ("old", "new", "place", "cause"),
    [
        ("start: 0", "start: 4", "facts.unhelped", "cannot start at “4”"),
        ("start: false, ", "", "facts.risk_earlier.read.start", "this is required"),
        ("start: false", "start: null", "facts.risk_earlier", "start"),
        ("when: suicidal,", "when: sad,", "risk_earlier.read.updates[1].when", "“sad”"),
        ("to: true", "to: sad", "risk_earlier.read.updates[1].to", "“sad”"),
        ("to: true", "to: 2", "facts.risk_earlier", "update 1 gives a number"),
        ("to: true", "to: unhelped", "risk_earlier.read.updates[1].to", "“unhelped”"),
        ("to: true", "to: true, then: 1", "risk_earlier.read.updates[1].then", "unknown key"),
        (", to: true", "", "risk_earlier.read.updates[1].to", "this is required"),
        ("to: 0", "to: true", "facts.unhelped", "update 1 gives yes or no"),
        ("delivered, to: 0", "sent, to: 0", "unhelped.read.updates[1].if_reply", "delivered"),
        ("unhelped + 1", "missed + 1", "unhelped.read.updates[2].to", "“missed”"),
        ("unhelped + 1", "unhelped + suicidal", "unhelped.read.updates[2].to", "“suicidal”"),
        ("unhelped + 1", "unhelped + 0.5", "unhelped.read.updates[2].to", "never rounded"),
        ("unhelped + 1", "unhelped * unhelped", "unhelped.read.updates[2].to", "a plain number"),
        ("always: unhelped <= 1", "always: suicidal", "always", "“suicidal” is not remembered"),
        ("always: unhelped <= 1", "always: sad", "always", "“sad”"),
        ("unhelped <= 1}", "unhelped <= 1, at_least: flag}", "guarantees", "beside `always`"),
        (
            "type: number\n    min: 0\n    max: 3",
            "type: choice\n    choices: [few, many]",
            "facts.unhelped",
            "only a yes/no fact or a number can be remembered",
        ),
    ],
)
def test_an_error_says_where_and_why(old, new, place, cause):
    with pytest.raises(InputError) as raised:
        loads(HELPED.replace(old, new))
    assert place in str(raised.value)
    assert cause in str(raised.value)
