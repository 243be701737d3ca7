"""Markdown that a parser would otherwise misread or leave out. The rules are synthetic."""

import pytest

from extraction.policy import parse_policy
from rulebase.errors import InputError


def sentences(text):
    return list(parse_policy(text, "Policy").sentences)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Flag **any *new* drug** at once.", ["Flag any new drug at once."]),
        ('Flag [this](https://example.org/a_(b) "title") link.', ["Flag this link."]),
        ("Flag ``a ` b`` always.", ["Flag “a ` b” always."]),
        ("Flag **any use of\nslang** at once.", ["Flag any use of slang at once."]),
        ("No. | Rule\n--- | ---\n1 | Flag jargon.", ["Flag jargon."]),
        ("> - Flag jargon.\n> - Block jokes.", ["Flag jargon.", "Block jokes."]),
    ],
)
def test_markup_is_taken_out(text, expected):
    assert sentences(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Escalate if the pulse is\n> 120.", ["Escalate if the pulse is > 120."]),
        ("Escalate if:\n- > 39 °C", ["Escalate if > 39 °C."]),
        ("Flag doses of 2*3*4 mg.", ["Flag doses of 2*3*4 mg."]),
        ("Flag jargon.\nBlock jokes.\n---", ["Flag jargon.", "Block jokes."]),
        ("Flag if the:\n- # of tablets is 9", ["Flag if the # of tablets is 9."]),
        ("1. Flag ages over\n65.", ["Flag ages over 65."]),
        ("Intro.\n\n    Flag jargon.", ["Intro.", "Flag jargon."]),
        ("[Block]: jokes", ["[Block]: jokes"]),
        ("<div>\nFlag jargon.\n</div>", ["<div>", "Flag jargon.", "</div>"]),
        ("Flag *a*&#x202e;b.", ["Flag a&#x202e;b."]),
        ("| Rule |\n|---|\n| Flag jargon | or slang |", ["Rule: Flag jargon; or slang"]),
    ],
)
def test_no_word_of_a_rule_is_taken_for_markup(text, expected):
    assert sentences(text) == expected


def test_too_many_lines_are_refused():
    with pytest.raises(InputError, match="more than 10,000 lines"):
        sentences("a\n" * 10_001)


@pytest.mark.parametrize("opening", ["> ", "- ", "```text\n"])
def test_what_is_too_deep_to_parse_is_refused(opening):
    with pytest.raises(InputError, match="nested too deeply"):
        sentences("Block jokes.\n\n" + opening * 50 + "Flag jargon.")
