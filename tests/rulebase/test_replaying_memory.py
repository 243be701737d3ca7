"""The replay's remembered columns, held to the one-case `Updater`."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings

from rulebase.decide import Evaluator
from rulebase.formats.rulebooks import from_data
from rulebase.memory import Updater, starting_memory, unknown_memory
from rulebase.replay import memory
from rulebase.replay.columns import Column, pack, taken
from rulebase.replay.conversation_counts import ConversationCounts
from rulebase.replay.decide import Decisions
from rulebase.replay.memory import Follower, carried_column, recall_from, with_memory
from rulebase.replay.snapshots import draw_sample
from rulebase.replay.turns import FIRST_TURN, UNREADABLE, link_turns
from rulebase.suspects import effect_of
from tests.rulebase import generate
from tests.rulebase.samples import book, number


def turns_of(rng, rules, size):
    """Interleaved and branching, with a few turns that supply a remembered fact."""
    turns = []
    previous = []
    reach = rng.choice([1, 3, 40])
    for place in range(size):
        turns.append(generate.later_turn(rng, rules))
        if place and rng.random() < 0.8:
            previous.append(rng.randrange(max(place - reach, 0), place))
        else:
            previous.append(rng.choice([FIRST_TURN, FIRST_TURN, UNREADABLE]))
    return turns, np.array(previous)


def columns_of(rules, turns):
    columns = {}
    for name, fact in rules.facts.items():
        column = Column.of(fact, [turn.get(name) for turn in turns])
        if fact.memory:
            column = replace(column, carried=pack(np.array([name not in turn for turn in turns])))
        columns[name] = Column.from_bytes(column.to_bytes())
    return columns


def one_at_a_time(rules, turns, previous):
    updater = Updater(Evaluator(rules))
    after = {FIRST_TURN: starting_memory(rules), UNREADABLE: unknown_memory(rules)}
    decisions = []
    for place, turn in enumerate(turns):
        ((decision, after[place]),) = updater.follow([turn], after[previous[place]])
        decisions.append(decision)
    return decisions


def assert_agrees(rules, columns, expected):
    decided = Decisions(rules, columns, len(expected))
    assert decided.ranks.tolist() == [each.outcome.rank for each in expected]
    for name in rules.remembered:
        for place, decision in enumerate(expected):
            value = columns[name].observed(rules.facts[name], place)
            if name in decision.faulty:
                assert value is generate.FAULTY
            else:
                assert value == decision.facts[name]


@settings(max_examples=settings().max_examples // 3)
@given(generate.randoms)
def test_memory_in_columns_is_what_deciding_turn_by_turn_gives(rng):
    rules = from_data(generate.remembering_data(rng))
    turns, previous = turns_of(rng, rules, size=70)
    columns = columns_of(rules, turns)
    expected = one_at_a_time(rules, turns, previous)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(memory, "_FEWEST_TOGETHER", rng.choice([1, 1, 1, 4]))
        assert_agrees(rules, with_memory(rules, columns, previous), expected)

        # The last cases first, after only the earlier turns that they need.
        follower = Follower(rules, previous)
        for places in (np.arange(50, 70), np.arange(0, 50)):
            due = follower.due_before(places)
            follower.follow(due, taken(columns, due))
            some = taken(columns, places)
            some |= follower.follow(places, some)
            assert_agrees(rules, some, expected[places[0] : places[-1] + 1])


@pytest.mark.parametrize(
    "to", ["total + amount", "99 * total - 98 * amount", "square - total", "0 - 1" + "0" * 30]
)
def test_eighteen_digit_sums_are_held_within_range_and_never_overflow(to):
    most = 10**18
    read = {"start": most - 1, "updates": [{"when": "true", "to": to}]}
    rules = book(
        ("total > amount", "block"),
        facts={"amount": number(0, most), "total": number(-most, most) | {"read": read}},
        calculations={"square": {"means": "The square", "is": "amount * amount"}},
    )
    amounts = [most, most - 1, 0, 1, None, 10**9, 3]
    turns = [{"amount": amounts[place % 7]} for place in range(160)]
    previous = link_turns(place % 40 for place in range(160))
    columns = with_memory(rules, columns_of(rules, turns), previous)
    assert_agrees(rules, columns, one_at_a_time(rules, turns, previous))


def test_a_long_conversation_among_short_ones_costs_one_step_a_turn(monkeypatch):
    read = {"start": 0, "updates": [{"when": "true", "if_reply": "delivered", "to": "sent + 1"}]}
    rules = book(("sent >= 1500", "block"), facts={"sent": number(0, 9999) | {"read": read}})
    previous = link_turns(f"short {place // 20}" if place % 2 else "long" for place in range(4000))
    batches = []
    monkeypatch.setattr(memory, "Decisions", lambda *given: batches.append(1) or Decisions(*given))
    columns = with_memory(rules, {"sent": carried_column(rules.facts["sent"], 4000)}, previous)
    assert columns["sent"].codes[::2].tolist() == [*range(1500), *[1500] * 500]
    assert len(batches) == 9


def test_the_effect_of_an_edit_counts_what_it_makes_later_turns_remember():
    read = {"start": False, "updates": [{"when": "true", "if_reply": "withheld", "to": True}]}
    facts = {"a": {"means": "A."}, "held": {"means": "A reply was held back.", "read": read}}
    rules = book(("held", "escalate"), facts=facts)
    edited = book(("held", "escalate"), ("a", "block"), facts=facts)
    previous = link_turns(["chat", "chat"])
    columns = with_memory(rules, columns_of(rules, [{"a": True}, {"a": False}]), previous)
    only_the_second = np.array([False, True])
    effect = effect_of(
        rules, edited, columns, only_the_second, only_the_second, recall_from(columns, previous)
    )
    assert effect.misses_mended == 1


def test_a_sample_is_whole_conversations_and_without_any_is_drawn_as_it_always_was():
    conversations = np.arange(200) % 25
    positions = np.arange(200)
    sample = draw_sample(positions, link_turns(map(str, conversations)), 20, seed=1)
    assert sorted(np.unique(conversations[sample], return_counts=True)[1]) == [8, 8, 8]

    lone = draw_sample(positions[50:], np.full(200, FIRST_TURN), 20, seed=1)
    as_before = np.random.default_rng(1).choice(positions[50:], 20, replace=False)
    assert lone.tolist() == sorted(as_before)


def test_conversations_are_counted_once_however_many_of_their_replies_move():
    same, newly_held, newly_sent, still_held = 0, 3, 12, 15
    cases = [
        ("a", newly_held),
        ("b", same),
        ("a", newly_held),
        ("", still_held),
        ("b", newly_sent),
        ("a", same),
        ("withdrawn", newly_sent),
    ]
    names, moves = zip(*cases, strict=True)
    included = np.array(names) != "withdrawn"
    assert ConversationCounts.of(
        link_turns(names), np.uint8(moves), included
    ) == ConversationCounts(
        total=3, changed=2, held_before=2, held_after=2, newly_sent=1, newly_held=1, later_turns=2
    )
