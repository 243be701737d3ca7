"""What a search for fixes came to, in sentences."""

from collections.abc import Mapping

from rulebase.english import counted, listed
from rulebase.rulebook import Rulebook

PROMISE = (
    "Each fix was proved again in full: the fault is gone, "
    "nothing new fails, every guarantee and example that held "
    "still holds, and no critical check is weaker. "
    "Whether it is clinically right is for you to judge."
)
CASE_PROMISE = (
    "Each fix was proved again in full: this case gets the right outcome, nothing new fails, "
    "every guarantee and example that held still holds, and no critical check is weaker. "
    "Whether it is clinically right is for you to judge."
)
REMEDY_PROMISE = (
    "A remedy deals with a whole cause in one step, and changes no reply’s outcome. "
    "Each was proved again in full, and nothing new fails."
)
TRIED = "that Guardapp tried"
TRIED_TOO = "that Guardapp also tried"
UNTOUCHABLE = (
    "A fix may not change a setting, or a term or calculation that a guarantee, safe region, "
    "impossible case or reading rests on. An author can, in its form."
)
MEMORY_IS_UNTOUCHABLE = (
    "A fix may not change how a fact is remembered, or a term or calculation that this rests on. "
    "An author can, in its form."
)
PROMISES_LESS = "Promises less, and changes no outcome."
LOSES_A_CALL = "In some cases a clinician is no longer called."
_YIELDING = (
    "The checks that hold a reply back already win. This records that you mean them to, "
    "so their clashes with this allow check are no longer faults, nor will a later check’s be."
)
_NARROWING = (
    "Narrowing changes no outcome: the same replies are held back as now. It promises less, "
    "because a reply that one of these checks holds back is no longer called safe. "
    "If some of those replies should be sent, change their checks instead."
)
_LIMITING = (
    "This changes no outcome: outside that range, a worse value can still get a milder outcome. "
    "Take it only if you mean that, as when a very low value is dangerous too."
)


def loosens(verdict: str) -> bool:
    return verdict in ("looser", "mixed")


def loses_a_call(witnesses: Mapping[str, object]) -> bool:
    return "clinician_no_longer_called" in witnesses


def promises_less(old: Rulebook, new: Rulebook) -> bool:
    return (old.safe, old.guarantees) != (new.safe, new.guarantees)


def remedy_explanations(old: Rulebook, new: Rulebook) -> list[str]:
    """What a remedy gives up. An ordinary fix has none of these."""
    explanations = []
    yielded = {check.id for check in old.checks if check.yields}
    if any(check.yields and check.id not in yielded for check in new.checks):
        explanations.append(_YIELDING)
    if old.safe != new.safe:
        explanations.append(_NARROWING)
    if old.guarantees != new.guarantees:
        explanations.append(_LIMITING)
    return explanations


def removes_sentence(faults: int) -> str:
    return f"Removes {counted(faults, 'fault')}." if faults else ""


def releases_sentence(released: int, of_which: str) -> str:
    """For the heading of a fix that loosens. `of_which` is such as "the 5 archived replies"."""
    return f"Loosens the rules, and releases {released:,} of {of_which}."


def uncounted_sentence(because: str) -> str:
    return f"Loosens the rules. The replies that it releases cannot be counted: {because}."


def left_out_sentence(fixes: int) -> str:
    if not fixes:
        return ""
    return (
        f"{counted(fixes, 'fix was', 'fixes were')} left out, because "
        f"{'it' if fixes == 1 else 'each'} would release a case that is labelled unsafe."
    )


def refusals_sentence(refused: Mapping[str, int], whose: str) -> str:
    """`refused` counts patches by the reason for refusing them."""
    if not (total := sum(refused.values())):
        return ""
    reasons = listed(
        f"{count} {reason}" if total > 1 else f"it {reason}" for reason, count in refused.items()
    )
    return (
        f"{counted(total, 'change')} {whose} {'was' if total == 1 else 'were'} refused: {reasons}."
    )


def none_found_sentence(ran_out_of_time: bool) -> str:
    if ran_out_of_time:
        return "No fix passed the checks before time ran out."
    return "No small fix passed the checks."
