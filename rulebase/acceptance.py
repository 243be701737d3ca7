"""Which changes an approver must accept, with a reason, whatever the proof and the replay show."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from rulebase.changes import Aspect, ItemChange, item_changes
from rulebase.edits import VOCABULARY, users_of
from rulebase.rulebook import Guarantee, Rulebook

Need = Callable[[ItemChange], bool]


def always(change: ItemChange) -> bool:
    return True


def harmless(change: ItemChange) -> bool:
    """It decides nothing, and takes nothing away from what is proved."""
    return False


def left_to_the_proof(change: ItemChange) -> bool:
    """It acts only through the checks that stand, and the prover compares those over every case."""
    return False


def if_it_was_critical(change: ItemChange) -> bool:
    return bool(change.before.critical)


def if_it_called_a_clinician(change: ItemChange) -> bool:
    return bool(change.before.calls_clinician)


def if_it_did_more_than_decide(change: ItemChange) -> bool:
    check = change.before
    return bool(check.critical or check.fallback or check.calls_clinician)


def if_anything_rests_on_it(change: ItemChange) -> bool:
    """The prover takes facts as given, so it cannot see that one is now true of other exchanges."""
    return change.key in change.old.deciding_facts or if_a_guarantee_or_memory_rests_on_it(change)


def if_memory_rests_on_it(change: ItemChange) -> bool:
    """The prover compares single turns, so it cannot see that later turns remember otherwise.

    A remembered fact counts as resting on itself.
    """
    return change.key in change.old.names_behind(*change.old.remembered)


def if_a_guarantee_or_memory_rests_on_it(change: ItemChange) -> bool:
    return if_a_guarantee_rests_on_it(change) or if_memory_rests_on_it(change)


def if_it_is_remembered_or_anything_rests_on_it(change: ItemChange) -> bool:
    return change.after.memory is not None or if_anything_rests_on_it(change)


def if_anything_rests_on_its_facts(change: ItemChange) -> bool:
    """Changing a list's words changes the reader of every fact that names it."""
    facts = [name for _, name in users_of(change.old, "lists", change.key)]
    return any(if_anything_rests_on_it(replace(change, key=name)) for name in facts)


def left_to_its_facts(change: ItemChange) -> bool:
    """A list comes into use, or goes out of it, only by a change to a fact."""
    return False


def if_a_model_reads_it(change: ItemChange) -> bool:
    """A model is shown the choices, so new words for them can change its answers."""
    return change.old.facts[change.key].needs_model and if_anything_rests_on_it(change)


def if_its_spellings_change(change: ItemChange) -> bool:
    """Other values are left to the proof.

    A former spelling decides what a supplied cell means, which it cannot see.
    """
    return change.before.formerly != change.after.formerly and if_anything_rests_on_it(change)


def if_its_spellings_change_or_memory_rests_on_it(change: ItemChange) -> bool:
    return if_its_spellings_change(change) or if_memory_rests_on_it(change)


def if_a_guarantee_rests_on_it(change: ItemChange) -> bool:
    return any(
        change.key in names_in_guarantee(change.old, guarantee)
        for guarantee in change.old.guarantees
    )


def if_guarantees_lose_cases(change: ItemChange) -> bool:
    """Nothing is proved of a case that is called impossible."""
    if change.section == "impossible" and any(
        case.when == change.after.when for case in change.old.impossible
    ):
        return False
    return bool(change.old.guarantees)


def if_it_now_yields(change: ItemChange) -> bool:
    """Its clashes with withholding checks are no longer looked for."""
    return bool(change.after.yields)


def if_lowered(change: ItemChange) -> bool:
    return change.before is not None and (change.after is None or change.after < change.before)


def if_switched_off(change: ItemChange) -> bool:
    return not change.after


def if_lengthened(change: ItemChange) -> bool:
    return bool(change.after > change.before)


def if_rated_lower(change: ItemChange) -> bool:
    """On any scale: a step down counts even where the matrix gives the same risk."""
    steps = zip(change.before.steps, change.after.steps, strict=True)
    return any(now < was for was, now in steps)


def left_to_its_controls(change: ItemChange) -> bool:
    """A hazard that is left with no control needs accepting, whichever change left it so."""
    return False


NEEDS: Mapping[tuple[str, Aspect], Need] = {
    ("settings", Aspect.WORDING): harmless,
    ("settings", Aspect.RULE): left_to_the_proof,
    # Suspect cases lie outside the proof.
    # Escalating them is milder, and blocking them calls no clinician.
    ("settings", Aspect.SUSPECT_OUTCOME): always,
    ("settings", Aspect.PATIENT_TEXT): always,
    ("settings", Aspect.SENSITIVITY_FLOOR): if_lowered,
    ("settings", Aspect.CALLING): if_switched_off,
    ("settings", Aspect.DUE_TIME): if_lengthened,
    ("settings", Aspect.TRIAL_SIZE): if_lowered,
    ("settings", Aspect.INTENDED_USE): harmless,
    ("checks", Aspect.ADDED): left_to_the_proof,
    ("checks", Aspect.REMOVED): if_it_did_more_than_decide,
    ("checks", Aspect.RULE): left_to_the_proof,
    ("checks", Aspect.CRITICAL_MARK): if_it_was_critical,
    ("checks", Aspect.CALLING): if_it_called_a_clinician,
    ("checks", Aspect.OVERRIDES): left_to_the_proof,
    ("checks", Aspect.YIELDING): if_it_now_yields,
    ("checks", Aspect.GROUP): harmless,
    ("checks", Aspect.PATIENT_TEXT): always,
    ("checks", Aspect.READINGS): harmless,
    ("checks", Aspect.PASSAGE): harmless,
    ("checks", Aspect.WORDING): harmless,
    ("facts", Aspect.NAME): harmless,
    ("facts", Aspect.NAME_AND_COLUMN): if_anything_rests_on_it,
    ("facts", Aspect.CHOICE_NAMES): if_a_model_reads_it,
    ("facts", Aspect.ADDED): left_to_the_proof,
    ("facts", Aspect.REMOVED): if_memory_rests_on_it,
    ("facts", Aspect.MEANING): if_anything_rests_on_it,
    ("facts", Aspect.VALUES): if_its_spellings_change_or_memory_rests_on_it,
    ("facts", Aspect.SOURCE): if_it_is_remembered_or_anything_rests_on_it,
    ("facts", Aspect.ASSUMPTION): if_memory_rests_on_it,
    ("facts", Aspect.QUESTION): harmless,
    ("lists", Aspect.ADDED): left_to_its_facts,
    ("lists", Aspect.REMOVED): left_to_its_facts,
    ("lists", Aspect.WORDS): if_anything_rests_on_its_facts,
    ("lists", Aspect.WORDING): harmless,
    ("terms", Aspect.NAME): harmless,
    ("terms", Aspect.ADDED): left_to_the_proof,
    ("terms", Aspect.REMOVED): if_a_guarantee_or_memory_rests_on_it,
    ("terms", Aspect.RULE): if_a_guarantee_or_memory_rests_on_it,
    ("terms", Aspect.WORDING): harmless,
    ("calculations", Aspect.NAME): harmless,
    ("calculations", Aspect.ADDED): left_to_the_proof,
    ("calculations", Aspect.REMOVED): if_a_guarantee_or_memory_rests_on_it,
    ("calculations", Aspect.RULE): if_a_guarantee_or_memory_rests_on_it,
    ("calculations", Aspect.UNIT): harmless,
    ("calculations", Aspect.WORDING): harmless,
    ("guarantees", Aspect.ADDED): harmless,
    ("guarantees", Aspect.REMOVED): always,
    ("guarantees", Aspect.RULE): always,
    ("guarantees", Aspect.WORDING): harmless,
    ("safe", Aspect.ADDED): harmless,
    ("safe", Aspect.REMOVED): always,
    ("safe", Aspect.RULE): always,
    ("safe", Aspect.WORDING): harmless,
    ("impossible", Aspect.ADDED): if_guarantees_lose_cases,
    ("impossible", Aspect.REMOVED): left_to_the_proof,
    ("impossible", Aspect.RULE): if_guarantees_lose_cases,
    ("impossible", Aspect.WORDING): harmless,
    ("exclusions", Aspect.ADDED): if_guarantees_lose_cases,
    ("exclusions", Aspect.REMOVED): left_to_the_proof,
    ("examples", Aspect.ADDED): harmless,
    ("examples", Aspect.REMOVED): always,
    ("examples", Aspect.RULE): always,
    ("examples", Aspect.CASE): always,
    # They follow from how facts are read, and a change to that is accepted by itself.
    ("examples", Aspect.LAST_FACTS): harmless,
    ("examples", Aspect.WORDING): harmless,
    ("hazards", Aspect.ADDED): harmless,
    ("hazards", Aspect.REMOVED): always,
    ("hazards", Aspect.RATING): if_rated_lower,
    ("hazards", Aspect.CONTROLS): left_to_its_controls,
    ("hazards", Aspect.OWNER): harmless,
    ("hazards", Aspect.REVIEW_DATE): harmless,
    ("hazards", Aspect.WORDING): harmless,
}


def needs_acceptance(change: ItemChange) -> bool:
    return NEEDS[change.section, change.aspect](change)


def is_harmless(change: ItemChange) -> bool:
    return NEEDS[change.section, change.aspect] is harmless


def changes_to_accept(old: Rulebook, new: Rulebook) -> list[ItemChange]:
    return [change for change in item_changes(old, new) if needs_acceptance(change)]


def memory_changed_by(change: ItemChange) -> list[str]:
    """For a change that needs accepting: the facts that may now be remembered otherwise."""
    old = change.old
    if change.section == "lists":
        changed = {name for _, name in users_of(old, "lists", change.key)}
    elif change.section in VOCABULARY:
        changed = {change.key}
    else:
        return []
    resting = [name for name in old.remembered if changed.intersection(old.names_behind(name))]
    is_now_remembered = change.aspect is Aspect.SOURCE and change.after.memory is not None
    return list(dict.fromkeys([change.key, *resting])) if is_now_remembered else resting


def names_in_guarantee(rulebook: Rulebook, guarantee: Guarantee) -> list[str]:
    """The facts, terms and calculations on which it rests, short of what updates name."""
    if guarantee.always is not None:
        return rulebook.names_under(guarantee.always)
    if guarantee.when is not None:
        return rulebook.names_under(guarantee.when)
    within = [] if guarantee.within is None else rulebook.names_under(guarantee.within)
    return list(dict.fromkeys([str(guarantee.never_laxer_with), *within]))
