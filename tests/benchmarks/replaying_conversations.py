"""A million turns under two revisions that remember: in memory, and as the whole replay job.

The peers are the one-case evaluator, whose outcomes are checked to be equal, and the same cases
under rules that take the remembered facts as supplied.
"""

import numpy as np

from rulebase.decide import Evaluator
from rulebase.formats.rulebooks import from_data, to_data
from rulebase.memory import Updater
from rulebase.replay.columns import taken
from rulebase.replay.decide import Decisions
from rulebase.replay.memory import with_memory
from rulebase.replay.tally import MOVES, moves_of
from rulebase.replay.turns import link_turns
from tests.benchmarks import synthetic
from tests.benchmarks.measure import best_of, report
from tests.benchmarks.stored import clinic_on_postgresql
from tests.benchmarks.storing import in_a_worker

TURNS, TURNS_EACH, AT_ONCE = 1_000_000, 10, 1_000
LONGEST = 5_000
FOLLOWED_SINGLY = 200
COUNT = {"type": "number", "min": 0, "max": 9}
REMEMBERED = {
    "said": ({}, False, [{"when": "f1", "to": True}]),
    "open": ({}, False, [{"when": "f2 and f3", "to": False}, {"when": "f4", "to": True}]),
    "unhelped": (
        COUNT,
        0,
        [
            {"when": "f5", "if_reply": "delivered", "to": 0},
            {"when": "f1 or said", "if_reply": "delivered", "to": "unhelped + 1"},
        ],
    ),
    "held": (COUNT, 0, [{"when": "true", "if_reply": "withheld", "to": "held + 1"}]),
}
TRIGGERS = ["said and f6", "open and f7 > 100", "unhelped >= 2 and not f5", "held >= 5 and f11"]


def remembering(rules):
    data = to_data(rules)
    for name, (shape, start, updates) in REMEMBERED.items():
        read = {"start": start, "updates": updates}
        data["facts"][name] = {"means": f"The conversation is {name}.", **shape, "read": read}
    added = [
        {"id": f"m{n}", "trigger": trigger, "outcome": "escalate"}
        for n, trigger in enumerate(TRIGGERS)
    ]
    return from_data(data | {"checks": [*data["checks"], *added], "guarantees": []})


def interleaved():
    """Each turn's conversation. So many are under way at once, and take turns."""
    places = np.arange(TURNS)
    return places // (AT_ONCE * TURNS_EACH) * AT_ONCE + places % AT_ONCE


def replayed(revisions, columns, previous):
    old, new = revisions
    before = Decisions(old, with_memory(old, columns, previous), TURNS)
    after = before.revised(new, with_memory(new, columns, previous))
    return moves_of(before, after), before, after


def time_singly(decisions, columns, conversations, wanted):
    """Seconds a turn, for one revision."""
    rules = decisions.rulebook
    updater = Updater(Evaluator(rules))
    seconds = turns = 0
    for conversation in wanted:
        places = np.flatnonzero(conversations == conversation).tolist()
        observed = [
            {name: column.observed(rules.facts[name], place) for name, column in columns.items()}
            for place in places
        ]
        taking, followed = best_of(1, lambda given=observed: list(updater.follow(given)))
        assert [each.outcome.rank for each, _ in followed] == decisions.ranks[places].tolist()
        seconds += taking
        turns += len(places)
    return seconds / turns


def time_in_memory(revisions, columns):
    conversations = interleaved()
    previous = link_turns(conversations.tolist())
    ours, (moves, before, after) = best_of(3, lambda: replayed(revisions, columns, previous))
    label = "1 million turns in conversations of ten, both revisions"
    report(label, f"{ours:.2f} s", "under 3 s", ours < 3)

    singly = TURNS * sum(
        time_singly(each, columns, conversations, range(FOLLOWED_SINGLY))
        for each in (before, after)
    )
    report("  one turn at a time, scaled up", f"{singly:.0f} s, {singly / ours:.0f}x")

    def with_no_memory():
        given = Decisions(revisions[0], before.columns, TURNS)
        return moves_of(given, given.revised(revisions[1], before.columns))

    report("  with no memory to carry", f"{best_of(3, with_no_memory)[0]:.2f} s")

    conversations[:: TURNS // LONGEST] = -1
    with_long = link_turns(conversations.tolist())
    seconds, (_, before, _) = best_of(1, lambda: replayed(revisions, columns, with_long))
    time_singly(before, columns, conversations, [-1])
    report(f"  with one conversation of {LONGEST:,} turns among them", f"{seconds:.2f} s")
    return previous, moves


def seal(rulebook, rules, columns, previous):
    """Stores the segments directly, since a replay never reads the rows."""
    from guardapp.archive.models import Archive, Segment
    from guardapp.archive.segment_builder import store_blobs
    from guardapp.archive.segments import DAYS, EXPECTED, PREVIOUS, SEGMENT_SIZE, Extent

    keys = Extent([], []).column_keys(rules)
    Archive.objects.update_or_create(rulebook=rulebook, defaults={"size": TURNS})
    for start in range(0, TURNS, SEGMENT_SIZE):
        places = np.arange(start, min(start + SEGMENT_SIZE, TURNS))
        segment = Segment.objects.create(
            rulebook=rulebook, start=start, size=len(places), digest="", attributes={}
        )
        blobs = {keys[name]: each.to_bytes() for name, each in taken(columns, places).items()}
        blobs[PREVIOUS] = previous[places].tobytes()
        blobs[DAYS] = (20_000 + places // 1_500).astype("<i4").tobytes()
        blobs[EXPECTED] = np.full(len(places), -1, np.int8).tobytes()
        store_blobs(segment, blobs)


def time_the_job(revisions, columns, previous, moves):
    with clinic_on_postgresql() as (clinic, _):
        clinic.go_live(revisions[0])
        seal(clinic.rulebook, revisions[0], columns, previous)
        replay = clinic.submit(revisions[1], finish=False).replay
        seconds, megabytes = in_a_worker(replay.job)
        replay.refresh_from_db()
        assert replay.report["moves"] == np.bincount(moves, minlength=MOVES).tolist()
        assert replay.report["conversations"]["total"] == TURNS // TURNS_EACH
        label = "The whole replay job on those turns, from PostgreSQL"
        report(label, f"{seconds:.2f} s, {megabytes:.0f} MB", "under 3 s", seconds < 3)


def main():
    plain = synthetic.two_revisions()
    revisions = [remembering(each) for each in plain]
    columns = synthetic.columns(plain[0], TURNS)
    time_the_job(revisions, columns, *time_in_memory(revisions, columns))


if __name__ == "__main__":
    main()
