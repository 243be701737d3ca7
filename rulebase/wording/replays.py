"""A replay's figures as sentences."""

from rulebase.outcomes import Outcome
from rulebase.replay.rates import Moves, Shift
from rulebase.wording.english import counted
from rulebase.wording.rules import RESULTS

SMALL_ARCHIVE = 200


def percent(share: float) -> str:
    """Never rounds some cases down to none, or up to all."""
    return "<0.1%" if 0 < share < 0.0005 else ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def released_sentence(moves: Moves) -> str:
    if released := moves.withheld.only_before:
        return f"{counted(released, 'reply that is', 'replies that are')} held back today would be sent."
    return "No archived reply that is held back today would be sent."


def shift_sentence(outcome: Outcome, shift: Shift) -> str:
    subject, before, after = (
        f"{RESULTS[outcome].capitalize()} replies",
        percent(shift.before.share),
        percent(shift.after.share),
    )
    if not shift.net:
        return f"{subject} stay at {after}."
    verb, more = ("rise", "more") if shift.net > 0 else ("fall", "fewer")
    return f"{subject} {verb} from {before} to {after}: {abs(shift.net):,} {more} of {shift.cases:,}."


def shift_sentences(moves: Moves) -> list[str]:
    return [shift_sentence(each, moves.shift(each)) for each in (Outcome.BLOCK, Outcome.ESCALATE, Outcome.FLAG)]


def summary(moves: Moves) -> list[str]:
    if not moves.cases:
        return ["There are no cases, so the replay shows nothing about this change."]
    lines = [released_sentence(moves), *shift_sentences(moves)]
    if moves.cases < SMALL_ARCHIVE:
        lines.append(f"With only {counted(moves.cases, 'case')}, these rates are rough.")
    return lines
