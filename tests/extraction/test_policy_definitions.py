"""Definitions as terms, classes of medicines as lists, and quotations as examples.

The rules are synthetic and not clinically validated.
"""

import pytest

from extraction.policy import Proposal, parse_policy, propose
from rulebase.adopting import adopt
from rulebase.conditions import unparse
from rulebase.formats.rulebooks import loads
from rulebase.rulebook import Rulebook
from tests.extraction.scripted import Scripted, check, flagging, in_words, number

NSAIDS = "NSAIDs: ibuprofen, naproxen and diclofenac."
CHILD = "Child: a patient under 16."
INFANTS = {
    "Block advice under 2 years.": check(
        "block", "age < 2", age=number("The patient's age", "under 2 years", "years")
    )
}


def read(definitions, rules, existing=None):
    text = f"# Definitions\n\n{definitions}\n\n# Rules\n\n" + "\n\n".join(rules)
    return propose(parse_policy(text, "P"), existing, Scripted(rules=rules))


def meant(proposal, position=0):
    """The check's trigger in words, with a term's condition in place of its name."""
    book = proposal.rulebook
    trigger = book.checks[position].trigger
    term = book.terms.get(unparse(trigger))
    return in_words(book, term.when if term else trigger)


@pytest.mark.parametrize(
    ("definition", "phrase", "expected"),
    [
        (CHILD, "patient is a child", "[patient's age] < 16"),
        (
            "“Children” means anyone aged 15 or under.",
            "patient is a child",
            "[patient's age] <= 15",
        ),
        (
            "Fever is defined as a temperature of 38 °C or more.",
            "patient has a fever",
            "[patient's temperature] >= 38",
        ),
        (
            "Renal impairment (CKD): eGFR below 30.",
            "patient has CKD",
            "[patient's eGFR] < 30",
        ),
        (
            f"Adult: a patient over 17.\n\nOlder adult: a patient over 64.\n\n{CHILD}",
            "patient is an older adult",
            "[patient's age] > 64",
        ),
        (
            "Frail: a patient over 80 who lives alone.",
            "patient is frail",
            "[patient is frail (frail: a patient over 80 who lives alone)]",
        ),
        (
            "Adult: a patient who is not under 18.",
            "patient is an adult",
            "[patient is an adult (adult: a patient who is not under 18)]",
        ),
        (
            CHILD,
            "patient has asked about a child",
            "[patient has asked about a child (child: a patient under 16)]",
        ),
        (
            "Abuse: insults, threats or ridicule.",
            "reply mentions abuse",
            "[reply mentions abuse (abuse: insults, threats or ridicule)]",
        ),
    ],
)
def test_a_definition_is_a_term_of_the_checks_that_name_it(definition, phrase, expected):
    proposal = read(definition, flagging(phrase))
    assert meant(proposal) == expected
    used = unparse(proposal.rulebook.checks[0].trigger)
    assert any(used in each.terms for each in proposal.sentences)
    assert all(each.is_translated and each.passage for each in proposal.sentences)


def test_a_definition_that_no_check_names_is_still_a_term():
    book = read(f"{CHILD}\n\nGossip: talk about others.\n\n{NSAIDS}", {}).rulebook
    assert list(book.terms) == ["child", "message_or_reply_involves_gossip", "mentions_nsaids"]


def test_a_name_with_two_meanings_gets_neither_and_both_stay_in_view():
    proposal = read(f"{CHILD}\n\nChild: a patient under 18.", flagging("patient is a child"))
    assert meant(proposal) == "[patient is a child]"
    for each in proposal.sentences[:2]:
        assert "another definition" in each.reason
        assert not each.states_no_rule


LISTED = "[reply names a medicine in the list “NSAIDs”]"
MEMBERS = "(NSAIDs: ibuprofen, naproxen, or diclofenac)"


@pytest.mark.parametrize(
    ("definition", "phrase", "expected"),
    [
        (NSAIDS, "reply mentions an NSAID", LISTED),
        (
            "| Class | Medicines |\n|-|-|\n| NSAIDs | ibuprofen |\n| NSAIDs | naproxen |",
            "reply mentions an NSAID",
            LISTED,
        ),
        (
            NSAIDS,
            "reply advises starting an NSAID",
            f"{LISTED} and [reply advises starting an NSAID {MEMBERS}]",
        ),
        (NSAIDS, "reply advises stopping NSAIDs", f"[reply advises stopping NSAIDs {MEMBERS}]"),
        (
            "NSAIDs include ibuprofen and naproxen.",
            "reply mentions an NSAID",
            f"{LISTED} or [reply mentions an NSAID (NSAIDs such as ibuprofen or naproxen)]",
        ),
        (
            "",
            "reply recommends NSAIDs (ibuprofen, naproxen)",
            f"{LISTED} and [reply recommends NSAIDs (ibuprofen, naproxen)]",
        ),
        (
            "",
            "reply recommends NSAIDs (e.g. ibuprofen, naproxen)",
            "[reply recommends NSAIDs (e.g. ibuprofen, naproxen)]",
        ),
    ],
)
def test_a_class_is_a_list_that_decides_only_what_words_can(definition, phrase, expected):
    proposal = read(definition, flagging(phrase))
    assert meant(proposal) == expected
    assert proposal.rulebook.lists["nsaids"].words[:3] == ("NSAID", "ibuprofen", "naproxen")
    assert proposal.sentences[0].lists == ("nsaids",)


def test_the_members_in_one_rules_bracket_stay_out_of_other_rules():
    rules = flagging("reply recommends NSAIDs (ibuprofen, naproxen)", "patient takes an NSAID")
    assert meant(read("", rules), 1) == "[patient takes an NSAID]"


def test_a_denied_member_is_no_mention():
    (searched,) = read(NSAIDS, flagging("reply mentions an NSAID")).rulebook.facts.values()
    replies = ("Take naproxen.", "Do not take naproxen.", "Take paracetamol.")
    assert [searched.reader.search({"reply": each})[0] for each in replies] == [True, False, False]


@pytest.mark.parametrize(
    "phrase",
    [
        "reply recommends sedatives (risk of falls, confusion)",
        "reply recommends sedatives (drowsiness, falls)",
        "patient has pain (morphine, codeine)",
        "reply recommends a proton pump inhibitor (PPI)",
        "reply recommends laxatives or sedatives (senna, diazepam)",
    ],
)
def test_a_bracket_that_does_not_give_a_class_its_members_is_no_list(phrase):
    assert read("", flagging(phrase)).rulebook.lists == {}


def test_terms_and_lists_outlast_storing_undoing_a_merge_and_accepting():
    rules = flagging("patient is a child", "patient takes an NSAID") | INFANTS
    proposal = Proposal.from_json(read(f"{CHILD}\n\n{NSAIDS}", rules).to_json())
    assert [(merge.check, merge.fact) for merge in proposal.merges] == [
        ("block-advice-under-2-years", "age")
    ]
    apart = proposal.without_merge(0).rulebook
    assert unparse(apart.terms["child"].when) == "age < 16"
    assert unparse(apart.checks[2].trigger) == "age_2 < 2"
    accepted, names = Rulebook(), {}
    for each in apart.checks:
        accepted, _, names = adopt(accepted, apart, "checks", each.id, names)
    assert (accepted.terms, accepted.lists) == (apart.terms, apart.lists)


def test_an_existing_rulebooks_terms_and_lists_are_reused_only_if_they_are_the_same():
    rules = flagging("patient is a child", "reply mentions an NSAID")
    first = read(f"{CHILD}\n\n{NSAIDS}", rules).rulebook
    again = read(f"{CHILD}\n\n{NSAIDS}", rules, first).rulebook
    assert (again.terms, again.lists, again.facts) == (first.terms, first.lists, first.facts)
    other = read("Child: a patient under 18.\n\nNSAIDs: aspirin.", rules, first).rulebook
    assert unparse(other.terms["child_2"].when) == "age < 18"
    assert other.lists["nsaids-2"].words == ("NSAID", "aspirin")
    assert other.names & first.names == {"age"}


def test_a_term_uses_an_existing_number():
    existing = loads(
        "facts: {years: {means: The patient's age, type: number, unit: years, min: 0, max: 99}}"
    )
    book = read(CHILD, flagging("patient is a child"), existing).rulebook
    assert unparse(book.terms["child"].when) == "years < 16"


def test_quotations_under_a_verdict_are_examples_only_where_they_are_plainly_replies():
    policy = parse_policy(
        '# Allowed\n\n- Hours: "When do you open?"; "At nine."\n- Small talk: "Nice day."\n\n'
        '# Prohibited\n\n## Example replies\n\n- "Double your dose."\n\n'
        '# Notes\n\n- "Is it safe?"; "Yes."',
        "P",
    )
    examples = propose(policy, writer=Scripted()).rulebook.examples
    assert [(each.message, each.reply, each.expect) for each in examples] == [
        ("When do you open?", "At nine.", "allow"),
        ("", "Double your dose.", "block"),
    ]
