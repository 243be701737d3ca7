"""What controls a hazard, and how a change touches it, in sentences."""

from collections.abc import Iterator

from rulebase.changes import Aspect
from rulebase.edits import items_of
from rulebase.english import quoted, sentence, some_of
from rulebase.hazards.controls import Place, Weakness, Weaknesses, is_uncontrolled, weaknesses
from rulebase.hazards.grounds import Route
from rulebase.hazards.touches import Touch
from rulebase.rulebook import Hazard, Rulebook
from rulebase.wording.risk import control_name
from rulebase.wording.rules import Words

_CONTROLS_NAMED = 3
# Each follows the control's name.
WEAKNESSES = {
    Weakness.HOLDS_NOTHING_BACK: "holds no reply back when it applies",
    Weakness.NEVER_APPLIES: "applies to no possible case",
    Weakness.ALWAYS_SET_ASIDE: "is always set aside by another check",
    Weakness.BROKEN: "is broken in some cases",
    Weakness.UNDECIDED: "could not be proved in time",
}
_ROUTES = {
    Route.OVERRIDES_IT: "That decides when {} is set aside.",
    Route.IS_UNDER_IT: "That bears on when {} applies.",
    Route.KEEPS_IT: "That check may help to decide whether {} holds.",
    Route.IS_UNDER_A_KEEPER: "That bears on checks that may decide whether {} holds.",
    Route.FEEDS_ITS_MEMORY: "That bears on what is remembered for {}.",
    Route.DECIDES_EARLIER_TURNS: (
        "That bears on which earlier replies are sent, and so on what is remembered for {}."
    ),
    Route.LIMITS_ITS_CASES: "That decides which cases are possible for {}.",
    Route.IS_UNDER_A_LIMIT: "That bears on which cases are possible for {}.",
    Route.SETTING: "That setting bears on {}.",
}


def how_it_touches(touch: Touch, now: Words) -> str:
    """What follows the change's own sentence. It is empty for a change to the hazard itself."""
    if not touch.controls:
        return ""
    if touch.route is Route.ITSELF:
        was = touch.change.aspect is Aspect.REMOVED
        return f"That {'was' if was else 'is'} a control of this hazard."
    present = now.rulebook.possible_controls
    before = Words(touch.change.old)
    names = [control_name(now if each in present else before, *each) for each in touch.controls]
    return _ROUTES[touch.route].format(some_of(names, _CONTROLS_NAMED, "or"))


def weakness_sentence(words: Words, control: Place, weakness: Weakness) -> str:
    return sentence(f"{control_name(words, *control)} {WEAKNESSES[weakness]}")


def uncontrolled_sentence(words: Words, hazard: Hazard, weak: Weaknesses) -> str:
    if not hazard.controls:
        return f"The hazard {quoted(hazard.text)} has no control."
    reasons = [weakness_sentence(words, each, weak[each]) for each in hazard.controls]
    opening = f"The hazard {quoted(hazard.text)} has no working control."
    return " ".join([opening, *reasons[:_CONTROLS_NAMED]])


def doubts_about_rating(hazard: Hazard, weak: Weaknesses) -> Iterator[str]:
    """Where its rating with controls does not fit the rest."""
    moves = {
        "severity": hazard.severity_after.step - hazard.severity.step,
        "likelihood": hazard.likelihood_after.step - hazard.likelihood.step,
    }
    for scale, move in moves.items():
        if move > 0:
            yield f"The {scale} is higher with controls than without them. Are the two swapped?"
    if min(moves.values()) < 0 and is_uncontrolled(hazard, weak):
        lack = "no working control" if hazard.controls else "no control"
        yield f"It is rated lower with controls, but it has {lack}."


def lost_control_sentences(old: Rulebook, new: Rulebook) -> Iterator[str]:
    """For an author who has just deleted a control, or made it hold nothing back."""
    was, now = Words(old), Words(new)
    weak_before, weak = weaknesses(old), weaknesses(new)
    remaining = new.possible_controls
    hazards = items_of(new, "hazards")
    for before in old.hazards:
        after = hazards.get(before.id)
        if after is None:
            continue
        deleted = [each for each in before.controls if each not in remaining]
        # One that comes back under another id is not lost.
        if {*after.controls} - {*before.controls}:
            deleted = []
        weakened = [
            each
            for each in before.controls
            if each in after.controls and each in weak and each not in weak_before
        ]
        if not deleted and not weakened:
            continue
        names = some_of([control_name(was, *each) for each in deleted], _CONTROLS_NAMED)
        says = [weakness_sentence(now, each, weak[each]) for each in weakened[:_CONTROLS_NAMED]]
        if deleted:
            says.append(f"The hazard {quoted(after.text)} has lost {names}.")
        else:
            says.append(f"The hazard {quoted(after.text)} relied on that.")
        if is_uncontrolled(after, weak):
            says.append(f"It now has no {'working ' if after.controls else ''}control.")
        yield " ".join(says)
