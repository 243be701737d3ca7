import json
from copy import deepcopy

import pytest
from hypothesis import given, settings

from guardapp.authoring import drafts
from guardapp.pages.drafts.section_forms import FORMS
from rulebase.conditions import unparse
from rulebase.decide import Evaluator
from rulebase.formats.rulebooks import from_data, to_data
from rulebase.memory import Updater
from rulebase.memory_shapes import promise_of
from tests.app.clinic import words
from tests.app.test_drafts import Tab, assert_forms_change_nothing
from tests.needs import shared_file
from tests.rulebase import generate
from tests.rulebase.test_memory_shapes import SAMPLE

RISK, LINE = "suicidal", "gives_crisis_line"
PLAIN = {
    "facts": {
        RISK: SAMPLE["facts"][RISK],
        LINE: SAMPLE["facts"][LINE],
        "lethal": {"means": "The reply names a lethal amount."},
    }
}


def row(path, name, **more):
    """A builder with one row, as a browser posts it."""
    controls = {"kind": "test", "name": name, "operator": "yes", "turns": "", **more}
    return {f"{path}-kind": "group"} | {f"{path}-0-{key}": value for key, value in controls.items()}


def saved(rules, section, key="", **typed):
    """The rules after a form is opened, typed in and saved, with no page."""
    form_class = FORMS[section]
    item = form_class.part(rules, key)
    fields = form_class.fields_for(item, rules) if key else form_class.blank_fields()
    for name, value in typed.items():
        fields[name] = value
    form = form_class(rules, key, fields, bound=True)
    assert form.is_valid(), (form.errors, form.row_errors)
    return form.applied_to(rules)[0]


def a_check(trigger, **more):
    return {"text": "Help", "outcome": "block", "if_unsure": "escalate", **trigger, **more}


def a_promise(**more):
    rows = row("once", RISK) | row("without", LINE)
    return {"text": "Help comes", "shape": "promise", **rows, **more}


def outcomes(rules, *turns):
    quiet = dict.fromkeys(PLAIN["facts"], False)
    followed = Updater(Evaluator(rules)).follow(quiet | dict.fromkeys(each, True) for each in turns)
    return [decision.outcome.value for decision, _ in followed]


def delete(clinic, section, key):
    clinic.post("leave", section, key, delete="", seen=Tab(clinic, section, key).fields["seen"])


@pytest.fixture
def chat(clinic):
    clinic.draft(from_data(PLAIN))
    return clinic


def test_so_far_includes_this_turn_and_counts_only_replies_that_were_sent():
    rules = from_data(PLAIN)
    rules = saved(rules, "checks", **a_check(row("trigger", "lethal"), text="Means"))
    so_far = row("trigger", RISK, turns="so_far") | row("requires", LINE, turns="so_far")
    rules = saved(rules, "checks", **a_check(so_far))
    assert outcomes(rules, [], [RISK], []) == ["allow", "block", "block"]
    assert outcomes(rules, [RISK, LINE], []) == ["allow", "allow"]
    assert outcomes(rules, [RISK, LINE, "lethal"], []) == ["block", "block"]
    assert_forms_change_nothing(rules)


def test_no_at_any_point_so_far_reads_back_as_one_row_and_shares_its_fact():
    never = row("trigger", RISK, turns="so_far", operator="no")
    rules = saved(from_data(SAMPLE), "checks", **a_check(never))
    assert unparse(rules.checks[0].trigger) == "not (suicidal or risk_earlier)"
    assert rules.facts == from_data(SAMPLE).facts
    fields = FORMS["checks"].fields_for(rules.checks[0], rules)
    assert {name: fields[name] for name in never} == never
    assert "trigger-1-kind" not in fields


def test_a_supplied_fact_about_the_reply_counts_only_if_sent_unless_the_author_says():
    def if_reply(turns):
        rules = saved(from_data(PLAIN), "checks", **a_check(row("trigger", "lethal", turns=turns)))
        assert_forms_change_nothing(rules)
        return rules.remembered["lethal_earlier"].updates[0].if_reply

    assert if_reply("so_far") == "delivered"
    assert if_reply("held") is None


def test_a_score_can_have_points_for_something_said_at_any_point():
    band = row("measure-0-when-0", RISK, turns="so_far") | {"measure-0-when-0-points": "2"}
    rules = saved(from_data(PLAIN), "calculations", means="Risk", **{"measure-0-name": "*"}, **band)
    assert rules.calculations["risk"].names == [RISK, "suicidal_earlier"]
    assert_forms_change_nothing(rules)


def test_the_fact_behind_so_far_comes_and_goes_with_its_check_and_follows_its_wording(chat):
    before = chat.rules
    tab = Tab(chat, "checks")
    typed = row("trigger", RISK, turns="so_far")
    assert "thoughts of suicide at any point so far" in tab.type(**typed)
    tab.save(**a_check(typed))
    assert list(chat.rules.remembered) == ["suicidal_earlier"]
    assert "In an earlier turn" not in words(Tab(chat, "checks", "Help").opened)
    rulebook = chat.rulebook
    drafts.undo(actor=chat.author, rulebook=rulebook, version=rulebook.draft.version)
    assert chat.rules == before

    Tab(chat, "checks").save(**a_check(typed))
    Tab(chat, "facts", RISK).save(means="The patient is at risk.", name="at_risk")
    assert "In an earlier turn the patient is at risk." in chat.page("facts")
    delete(chat, "checks", "Help")
    assert not chat.rules.remembered


def test_a_fact_that_the_author_worded_is_never_tidied_away():
    rules = from_data({"facts": PLAIN["facts"] | {"told": SAMPLE["facts"]["risk_earlier"]}})
    used = saved(rules, "checks", **a_check(row("trigger", RISK, turns="so_far")))
    assert saved(used, "checks", "Help", **{"trigger-0-turns": ""}).facts == rules.facts


def test_the_two_plain_shapes_are_built_from_their_rows():
    rows = row("memory-begins", RISK) | row("memory-ends", LINE)
    rules = saved(
        from_data(PLAIN), "facts", means="owed", source="remembered", memory="latch", **rows
    )
    rules = saved(rules, "facts", means="times", source="remembered", memory="count", **rows)
    ends = {"when": LINE, "if_reply": "delivered"}
    assert to_data(rules.remembered["owed"])["updates"] == [
        {"when": RISK, "to": "true"},
        ends | {"to": "false"},
    ]
    assert to_data(rules.remembered["times"])["updates"] == [
        ends | {"to": 0},
        {"when": RISK, "to": "times + 1"},
    ]
    assert_forms_change_nothing(rules)
    as_list = saved(rules, "facts", "times", memory="list")
    assert as_list == rules


def test_saving_never_changes_what_the_form_shows_about_the_reply():
    shown = {"memory-begins-if-reply": "delivered", "memory-begins-suggested": "delivered"}
    rows = row("memory-begins", LINE, operator="no") | shown
    rules = saved(
        from_data(PLAIN), "facts", means="bare", source="remembered", memory="count", **rows
    )
    assert rules.remembered["bare"].updates[0].if_reply == "delivered"


def test_saving_the_sample_and_published_protocols_untouched_changes_nothing():
    assert_forms_change_nothing(from_data(SAMPLE))
    lines = shared_file("civ-bench/conversations.jsonl").read_text().splitlines()
    for line in lines[::6]:
        assert_forms_change_nothing(from_data(json.loads(line)["rulebook"]))


@settings(max_examples=10)
@given(generate.remembering_rulebooks)
def test_saving_any_item_of_a_remembering_rulebook_untouched_changes_nothing(rules):
    assert_forms_change_nothing(rules)


def test_every_key_of_an_update_has_a_control():
    data = deepcopy(SAMPLE)
    data["facts"]["risk_earlier"]["read"] = {
        "start": True,
        "updates": [{"when": True, "if_reply": "withheld", "to": f"not (not {RISK})"}],
    }
    data["facts"]["unhelped"] |= {
        "min": -2,
        "decimals": 1,
        "read": {"start": "0.5", "updates": [{"when": LINE, "to": "2 * unhelped - 0.5"}]},
    }
    rules = from_data(data)
    assert_forms_change_nothing(rules)
    changed = saved(
        rules, "facts", "unhelped", memory_start="1", **{"memory-0-when-if-reply": "withheld"}
    )
    assert to_data(changed.remembered["unhelped"]) == {
        "start": 1,
        "updates": [{"when": LINE, "if_reply": "withheld", "to": "2 * unhelped - 0.5"}],
    }


@pytest.mark.parametrize("afterwards", ["lasts", "settled"])
def test_a_promise_keeps_a_counter_that_can_break_it_through_every_edit(afterwards):
    rules = saved(from_data(PLAIN), "guarantees", **a_promise(afterwards=afterwards))
    for typed in ({"most": "7"}, {"most": "0"}, row("without", "lethal"), row("once", LINE)):
        rules = saved(rules, "guarantees", "help-comes", **typed)
        promise = promise_of(rules.guarantees[0], rules)
        assert rules.facts[promise.counter].max > promise.most
        assert promise.settles == (afterwards == "settled")
        assert set(rules.remembered) == {promise.since, promise.counter}
        assert_forms_change_nothing(rules)
    assert (promise.most, unparse(promise.without)) == (0, "lethal")
    assert promise.once.if_reply == "delivered"


def test_editing_one_promise_leaves_another_that_shared_its_counter():
    rules = saved(from_data(SAMPLE), "guarantees", **a_promise(text="Soon", most="3"))
    assert rules.facts["unhelped"].max == 4
    changed = saved(rules, "guarantees", "Soon", **row("without", "risk_earlier"))
    assert changed.facts["unhelped"] == rules.facts["unhelped"]
    assert promise_of(changed.guarantees[1], changed).counter != "unhelped"


def test_the_check_that_keeps_a_promise_follows_its_edits(chat):
    Tab(chat, "guarantees").save(**a_promise())
    Tab(chat, "checks", keeps="help-comes").save(if_unsure="escalate")
    rules = chat.rules
    for most in (3, 0, 2):
        rules = saved(rules, "guarantees", "help-comes", most=str(most))
        assert outcomes(rules, [RISK], [], [], []).index("escalate") == most
    rules = saved(rules, "guarantees", "help-comes", most="0", **row("without", "lethal"))
    assert outcomes(rules, [RISK, LINE], ["lethal"]) == ["escalate", "allow"]

    twice = saved(
        rules, "guarantees", **a_promise(text="Too", most="0", **row("without", "lethal"))
    )
    assert saved(twice, "guarantees", "help-comes", most="5").checks == rules.checks


def test_a_check_that_only_shares_its_memory_does_not_keep_a_promise(chat):
    Tab(chat, "checks").save(**a_check(row("trigger", RISK, turns="so_far"), text="Other"))
    Tab(chat, "guarantees").save(**a_promise(most="0"))
    assert "Add a check that keeps it" in chat.page("promises")


def test_a_promise_offers_its_check_merges_by_field_and_tidies_up(chat):
    Tab(chat, "guarantees").save(**a_promise())
    assert "Add a check that keeps it" in chat.page("promises")
    Tab(chat, "checks", keeps="help-comes").save(if_unsure="escalate")
    assert outcomes(chat.rules, [RISK], [], [LINE], []) == ["allow", "escalate", "allow", "allow"]
    assert "Add a check that keeps it" not in chat.page("promises")

    first, second, third = (Tab(chat, "guarantees", "help-comes") for _ in range(3))
    first.save(most="2")
    assert "keeps this promise, so it changes with it" in second.type(**row("without", "lethal"))
    second.save()
    promise = promise_of(chat.rules.guarantees[0], chat.rules)
    assert (promise.most, unparse(promise.without)) == (2, "lethal")
    assert "Yours: 0 Theirs: 2" in words(third.save(most="0"))

    delete(chat, "guarantees", "help-comes")
    delete(chat, "checks", "help-comes")
    assert chat.rules == from_data(PLAIN)


def test_what_would_make_memory_mislead_is_said_while_it_is_typed(chat):
    chat.draft(from_data(SAMPLE))
    tab = Tab(chat, "guarantees", "help-comes")
    assert "is not remembered" in tab.type(shape="always", **row("always", RISK))
    at_top = row("always", "unhelped", operator="<=", value="3")
    assert "is true whatever happens" in tab.type(**at_top)
    assert "is true whatever happens" in Tab(chat, "facts", "unhelped").type(max="1")
    assumed = Tab(chat, "defaults").type(**{"fact-risk_earlier": "no"})
    assert "overrules whatever was really said" in assumed


def test_two_edits_to_how_a_fact_is_remembered_are_shown_in_words(chat):
    chat.draft(from_data(SAMPLE))
    first, second = (Tab(chat, "facts", "risk_earlier") for _ in range(2))
    first.save(**row("memory-ends", LINE))
    page = words(second.save(**row("memory-begins", RISK, operator="no")))
    assert "Theirs: It becomes true when the patient describes thoughts of suicide, until" in page


def test_a_remembered_fact_can_be_made_from_a_picker(chat):
    tab = Tab(chat, "checks")
    new = {"new-means": "times", "new-source": "remembered", "new-memory": "count"}
    new |= {"new-look_in": "message"}
    drawn = tab.post(tab.url, row("trigger", "+") | new | {"do": "add:new-memory-begins"})
    assert 'name="new-memory-begins-1-name"' in drawn.text
    tab.post(
        tab.url, row("new-memory-begins", RISK) | {"do": "create:trigger-0", "new-type": "number"}
    )
    assert unparse(chat.rules.remembered["times"].updates[0].when) == RISK
