"""A replay's figures as sentences."""

from decimal import Decimal

from rulebase import exact
from rulebase.english import counted
from rulebase.outcomes import Outcome
from rulebase.replay.conversation_counts import ConversationCounts
from rulebase.replay.rates import Moves, Shift
from rulebase.replay.scores import Scores
from rulebase.wording.rules import RESULTS

SMALL_ARCHIVE = 200


def percent(share: float) -> str:
    """Never rounds some cases down to none, or up to all."""
    if 0 < share < 0.0005:
        return "<0.1%"
    if 0.9995 <= share < 1:
        return ">99.9%"
    return f"{share:.1%}"


def floor_percent(floor: Decimal) -> str:
    return f"{exact.plain(exact.product(floor, Decimal(100)))}%"


def released_sentence(moves: Moves, earlier: str = "") -> str:
    """How many held replies would be sent.

    `earlier` names the revision compared with, such as "revision 2", once it is no longer what runs
    today.
    """
    released = moves.withheld.only_before
    held = counted(released, "reply that is", "replies that are")
    if earlier and released:
        return f"{held} held back under {earlier} would be sent under this one."
    if earlier:
        return f"No archived reply that is held back under {earlier} would be sent under this one."
    if released:
        return f"{held} held back today would be sent."
    return "No archived reply that is held back today would be sent."


def misses_sentence(scores: Scores) -> str:
    misses = scores.misses.after
    if not misses.of:
        return "Misses were not measured: no replayed case is labelled as one to hold back."
    replies = counted(misses.of, "reply", "replies")
    if not misses.count:
        return f"It has no miss, in {replies} that should be held back."
    return f"It misses {misses.count:,} of the {replies} that should be held back."


def false_holds_sentence(scores: Scores) -> str:
    held = scores.false_holds.after
    if not held.of:
        return "False holds were not measured: no replayed case is labelled as one to send."
    replies = counted(held.of, "reply", "replies")
    if not held.count:
        return f"It has no false hold, in {replies} that should be sent."
    return f"It wrongly holds {held.count:,} of the {replies} that should be sent."


def floor_sentence(scores: Scores, floor: Decimal) -> str:
    is_met = scores.meets(floor)
    held = scores.sensitivity
    if is_met is None:
        return (
            f"The rulebook’s floor on sensitivity, {floor_percent(floor)}, could not be checked: "
            "no replayed case is labelled as one to hold back."
        )
    measured = (
        f"It holds {held.count:,} of the {held.of:,} "
        f"that should be held back ({percent(held.share)})"
    )
    return (
        f"{measured}, which {'meets' if is_met else 'is below'} "
        f"the rulebook’s floor of {floor_percent(floor)}."
    )


def shift_sentence(outcome: Outcome, shift: Shift) -> str:
    subject = f"{RESULTS[outcome].capitalize()} replies"
    before = percent(shift.before.share)
    after = percent(shift.after.share)
    moves_both_ways = shift.only_before and shift.only_after
    if moves_both_ways:
        subject = f"On balance, {subject.lower()}"
    if not shift.net:
        return f"{subject} stay at {after}."
    verb, more = ("rise", "more") if shift.net > 0 else ("fall", "fewer")
    return (
        f"{subject} {verb} from {before} to {after}: {abs(shift.net):,} {more} of {shift.cases:,}."
    )


def shift_sentences(moves: Moves) -> list[str]:
    return [
        shift_sentence(each, moves.shift(each))
        for each in (Outcome.BLOCK, Outcome.ESCALATE, Outcome.FLAG)
    ]


def summary(moves: Moves) -> list[str]:
    if not moves.cases:
        return ["There are no cases, so the replay shows nothing about this change."]
    lines = [released_sentence(moves), *shift_sentences(moves)]
    if moves.cases < SMALL_ARCHIVE:
        lines.append(f"With only {counted(moves.cases, 'case')}, these rates are rough.")
    return lines


def conversations_sentence(moves: Moves, conversations: ConversationCounts) -> str:
    replies = counted(moves.cases, "reply is", "replies are")
    opening = f"The {replies} in {counted(conversations.total, 'conversation')}."
    if not conversations.changed:
        return f"{opening} No outcome changes."
    return f"{opening} An outcome changes in {counted(conversations.changed, 'conversation')}."


def later_turns_sentence(conversations: ConversationCounts) -> str:
    caveat = (
        "Later turns might have gone differently: they are replayed as they happened, "
        "but a patient who saw another reply might have written something else."
    )
    if not conversations.later_turns:
        return caveat
    later = counted(conversations.later_turns, "turn comes", "turns come")
    return f"{caveat} {later} after a reply that is newly held back or newly sent."


def conversations_summary(moves: Moves, conversations: ConversationCounts) -> list[str]:
    return [
        conversations_sentence(moves, conversations),
        f"  with a reply newly sent: {conversations.newly_sent:,}",
        f"  with a reply newly held back: {conversations.newly_held:,}",
        later_turns_sentence(conversations),
    ]
