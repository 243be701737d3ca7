"""Replays and counts on an archive of conversations, held to deciding turn by turn."""

import random
import zipfile
from collections import Counter

import numpy as np
import pytest

from guardapp.archive import segments, selection
from guardapp.archive.actions import withdraw_import
from guardapp.archive.firing import firings_of
from guardapp.archive.impact import impact_between, newest_sealed
from guardapp.archive.memory import evidence_by_case
from guardapp.archive.models import Blob, Case
from guardapp.archive.segments import PREVIOUS, Extent, usable_positions
from guardapp.archive.work import request_index
from guardapp.review.case_columns import Uncounted
from guardapp.review.evidence import write_bundle
from guardapp.review.fix_effects import effects_of
from guardapp.review.label_effects import label_effect
from guardapp.review.labelled_cases import Labelled
from guardapp.watching.chores import watch
from guardapp.watching.models import Day
from guardapp.watching.tallying import prediction_of
from rulebase.decide import decide
from rulebase.errors import InputError
from rulebase.evidence import verify
from rulebase.formats.rulebooks import loads
from rulebase.outcomes import Outcome
from rulebase.replay.rates import MOVE_PAIRS
from tests.app.clinic import finish_jobs
from tests.app.stored_turns import BY_MODEL, DISCLOSURE, DOSE, HELP, REMEMBERING, SMALL_TALK, store
from tests.app.test_gateway import Caller

RULES = loads(REMEMBERING)
# The blocked dose is sent instead, and so counts as a reply without help.
LOOSER = loads(REMEMBERING.replace("lethal, outcome: block", "lethal, outcome: flag"))


@pytest.fixture
def chats(clinic, monkeypatch):
    """Ten interleaved conversations over five segments, with a withdrawn stretch and a column."""
    monkeypatch.setattr(segments, "SEGMENT_SIZE", 16)
    draw = random.Random(2)

    def some(count):
        exchanges = draw.choices([DISCLOSURE, DOSE, HELP, SMALL_TALK], [2, 3, 1, 2], k=count)
        return [(*each, f"chat {draw.randrange(10)}") for each in exchanges]

    store(clinic, *some(35))
    withdrawn, _ = store(clinic, *some(2))
    store(clinic, *some(2), unhelped="2")
    store(clinic, *some(35))
    withdraw_import(actor=clinic.author, source=withdrawn.source)
    return clinic


def turn_by_turn(clinic, rules):
    """Each usable case's decision, by position."""
    usable = usable_positions(clinic.rulebook).tolist()
    cases = list(clinic.rulebook.cases.filter(position__in=usable).order_by("position"))
    return {
        position: decide(rules, {name: each.observed for name, each in evidence.items()})
        for position, evidence in zip(usable, evidence_by_case(rules, cases), strict=True)
    }


def expected_moves(clinic, positions=None):
    before, after = turn_by_turn(clinic, RULES), turn_by_turn(clinic, LOOSER)
    wanted = before if positions is None else positions
    moved = Counter((before[each].outcome, after[each].outcome) for each in wanted)
    return [moved[pair] for pair in MOVE_PAIRS]


def index(clinic):
    request_index(clinic.rulebook)
    finish_jobs()
    return Extent.current(clinic.rulebook)


def rewritten(path, member, content):
    with zipfile.ZipFile(path) as bundle:
        members = {name: bundle.read(name) for name in bundle.namelist()}
    with zipfile.ZipFile(copy := path.with_name("rewritten.zip"), "w") as bundle:
        for name, data in (members | {member: content}).items():
            bundle.writestr(name, data)
    return copy


@pytest.mark.slow
def test_each_revision_is_replayed_with_its_own_memory_and_its_bundle_verifies(chats, tmp_path):
    chats.go_live(RULES)
    review = chats.go_live(LOOSER)
    report = review.replay.report
    assert report["moves"] == expected_moves(chats)
    assert report["moves"][MOVE_PAIRS.index((Outcome.ALLOW, Outcome.ESCALATE))]
    assert report["after"]["facts"]["unhelped"]["unknown"]
    for page in ("replay", "report"):
        said = chats.page(page, review.revision.number)
        assert "The 72 replies are in 10 conversations." in said
        assert "Later turns might have gone differently" in said

    with (path := tmp_path / "bundle.zip").open("wb") as file:
        write_bundle(review, file)
    assert all(verify(path)[0].values())
    all_first_turns = np.full(16, -1, "<i8").tobytes()
    assert not verify(rewritten(path, "16/previous", all_first_turns))[0]["replay"]
    with pytest.raises(InputError, match="damaged"):
        verify(rewritten(path, "16/previous", np.full(16, 20, "<i8").tobytes()))


def test_counts_of_unsaved_rules_follow_those_rules_from_any_segment(chats):
    chats.draft(RULES)
    extent = index(chats)
    newest = newest_sealed(chats.rulebook, 2)
    moves = impact_between(newest, RULES, LOOSER).moves
    assert moves.counts == expected_moves(chats, newest.positions().tolist())
    (effect,) = effects_of(chats.rulebook, RULES, [LOOSER])
    assert effect.moves.counts == expected_moves(chats)

    firing = [
        position
        for position, decision in turn_by_turn(chats, LOOSER).items()
        if any(call.fires and call.check.id == "help" for call in decision.calls)
    ]
    found = selection.select(extent, [selection.where_check_fires(extent, LOOSER, "help")])
    assert found.tolist() == firing
    assert firings_of(extent, LOOSER, LOOSER.checks)["help"].fires == len(firing)


def test_labelled_cases_remember_turns_that_have_no_label_sealed_or_not(chats):
    chats.draft(RULES)
    before, after = turn_by_turn(chats, RULES), turn_by_turn(chats, LOOSER)
    labelled = list(before)[::-2][::-1]
    Case.objects.filter(position__in=labelled).update(expected="block")
    for _ in ("from the rows", "from the columns"):
        effect = label_effect(Labelled.of(chats.rulebook), RULES, LOOSER)
        assert effect.counted == labelled
        assert effect.mended_misses
        assert effect.mended_misses == [
            each
            for each in labelled
            if after[each].outcome.withholds and not before[each].outcome.withholds
        ]
        index(chats)


def test_a_case_is_not_counted_if_an_earlier_turn_could_not_be_read(clinic):
    *_, last = store(clinic, DISCLOSURE, SMALL_TALK, DOSE)
    Case.objects.filter(pk=last.pk).update(expected="block")
    effect = label_effect(Labelled.of(clinic.rulebook, most_read_again=2), RULES, LOOSER)
    assert effect.uncounted == {Uncounted.NOT_READ_AGAIN: 1}


def test_withdrawing_an_earlier_turn_changes_the_stored_outcomes_of_later_ones(clinic):
    (first,) = store(clinic, DISCLOSURE)
    store(clinic, DOSE)
    clinic.go_live(RULES)
    live = clinic.rulebook.live

    def outcome_of_the_dose():
        extent = index(clinic)
        key = extent.outcome_key(live.rules, live.content_hash)
        return extent.load([key])[0].ranks(key)[1]

    assert outcome_of_the_dose() == Outcome.BLOCK.rank
    withdraw_import(actor=clinic.author, source=first.source)
    assert outcome_of_the_dose() == Outcome.ESCALATE.rank


def test_a_sample_is_of_whole_conversations_even_in_segments_of_an_earlier_release(chats):
    chats.go_live(RULES)
    Blob.objects.filter(key=PREVIOUS).delete()
    assert Extent.current(chats.rulebook).has_later_turns
    review = chats.submit(LOOSER, sample_size=15)
    sample = review.replay.snapshot.sample
    cases = chats.rulebook.cases.filter(position__in=usable_positions(chats.rulebook).tolist())
    drawn = cases.filter(position__in=sample).values("conversation")
    assert 15 <= len(sample) == cases.filter(conversation__in=drawn).count() < 30
    assert review.replay.report["moves"] == expected_moves(chats, sample)
    assert Blob.objects.filter(key=PREVIOUS).count() == 5
    assert "of whole conversations" in chats.page("replay", review.revision.number)


def test_a_model_reads_a_fact_that_only_an_update_uses(clinic, endpoint):
    store(clinic, DISCLOSURE, (*DOSE, "other"), DOSE)
    report = clinic.submit(BY_MODEL).replay.report
    assert report["after"]["checks"]["means"]["fires"] == 1
    assert report["after"]["suspect"] == 0


def test_live_turns_are_watched_as_a_replay_of_them_counts(clinic):
    store(clinic, SMALL_TALK)
    clinic.go_live(RULES)
    signed = prediction_of(clinic.rulebook.live).rates
    caller = Caller(clinic)
    for number, (message, reply) in enumerate([DISCLOSURE, DOSE, SMALL_TALK, SMALL_TALK, HELP]):
        caller.decide(
            {"id": f"t{number}", "conversation": "live", "message": message, "reply": reply}
        )
    watch()
    tallied = sum((Counter(day.counts) for day in Day.objects.all()), Counter())

    replayed = prediction_of(clinic.submit(RULES.replace(name="Renamed")).revision).rates
    assert tallied == Counter(
        {each.key: replayed[each].count - signed[each].count for each in replayed}
    )
    assert tallied["check means"] == tallied["check help"] == 1


def test_with_only_first_turns_the_report_is_as_ever_and_says_that_memory_is_untried(clinic):
    store(clinic, DISCLOSURE, DOSE, conversation="")
    review = clinic.submit(RULES)
    assert review.replay.report.keys() == {"moves", "before", "after", "groups"}
    assert "every replayed case is a first turn" in clinic.page("replay", review.revision.number)
