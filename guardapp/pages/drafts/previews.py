"""What an unsaved form would mean: its sentence, its warnings, and its effect on the archive."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from guardapp.archive import selection
from guardapp.archive.impact import impact_between, newest_sealed
from guardapp.archive.segments import Extent, NotIndexedError, archive_size
from guardapp.archive.work import model_facts, request_index
from guardapp.authoring.documents import stored
from guardapp.authoring.models import Rulebook
from guardapp.errors import RefusedError
from guardapp.pages.access import Request, whole
from guardapp.pages.archive.listing import like_address
from guardapp.pages.drafts.base_form import DraftForm
from guardapp.pages.drafts.fact_warnings import fact_warnings
from guardapp.pages.drafts.merging import CollisionError
from guardapp.pages.examples.today import Today
from guardapp.pages.maps.presenters import MapView, drawn_check
from guardapp.pages.remedies.effects import EffectView, labelled_for
from guardapp.pages.remedies.opening import case_sentence, reported_case_in
from rulebase import edits
from rulebase.calculations import Calculation
from rulebase.conditions import AtLeast, Condition, Name, names_in
from rulebase.english import counted, quoted, sentence
from rulebase.facts import Fact
from rulebase.memory_shapes import promise_of
from rulebase.outcomes import Outcome
from rulebase.replay.rates import Moves
from rulebase.rulebook import Check, Example, Guarantee
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.calculations import range_in_words
from rulebase.wording.calling import Calling, promise_warnings
from rulebase.wording.items import NOUNS, item_rule, item_title
from rulebase.wording.memory_warnings import assumption_warning, requirement_notes
from rulebase.wording.rules import ACTIONS, RESULTS, Words
from rulebase.wording.thresholds import condition_warnings, threshold_warnings

_SEGMENTS_PREVIEWED = 2
_MOST_WARNINGS_ELSEWHERE = 3
_READ_AGAIN_WHILE_TYPING = 250
_OUTCOMES_UNREAD = "To count changed outcomes, have the model read the archive from the Facts page."


@dataclass
class Preview:
    sentence: str = ""
    to_do: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    impact: list[str] = field(default_factory=list)
    cases_address: str = ""
    is_waiting: bool = False
    map: MapView | None = None
    labels: EffectView | None = None
    for_reported_case: str = ""


def as_submitted(rules: Rules, rulebook: Rulebook) -> Rules:
    if not model_facts(rules):
        return rules
    return rulebook.draft.pinned(stored(rules))[0]


def preview_of(request: Request, rulebook: Rulebook, form: DraftForm) -> Preview:
    if not form.is_valid():
        to_do = [node.error for node in form.row_errors]
        for errors in form.errors.values():
            to_do += map(str, errors)
        return Preview(
            _unfinished_sentence(form), list(dict.fromkeys(to_do)), _warnings_so_far(form)
        )
    try:
        rules, key = _as_it_would_be_saved(form)
    except RefusedError as refusal:
        return Preview(_unfinished_sentence(form), str(refusal).splitlines())
    preview = Preview()
    words = Words(rules)
    item = edits.items_of(rules, form.section)[key] if form.section in edits.SECTIONS else None
    if item is not None:
        preview.sentence = item_rule(words, form.section, item)
        preview.warnings = list(threshold_warnings(words, form.section, item))
    if isinstance(item, Calculation):
        preview.sentence = _range_sentence(words, key)
        preview.warnings = []  # The form shows them beside the rows that they are about.
    if isinstance(item, Example) and item.case:
        today = Today(rulebook, item)
        (preview.impact if today.passes else preview.warnings).append(today.verdict)
        return preview
    if isinstance(item, Fact):
        preview.warnings += fact_warnings(rulebook, key, item, form.item)
    if isinstance(item, Fact | Calculation) and form.item is not None:
        elsewhere = _new_warnings_elsewhere(form, words, key)
        preview.warnings += islice(elsewhere, _MOST_WARNINGS_ELSEWHERE)
    if isinstance(item, Guarantee):
        preview.warnings += _checks_that_follow_a_promise(form, words, item)
    if isinstance(item, Check):
        preview.notes += requirement_notes(words, item)
        preview.map = drawn_check(rules, key, earlier=None if rules == form.rules else form.rules)
    if isinstance(item, Check) and _releases_nothing(item, rules):
        preview.warnings.append(
            "By itself an allow check releases nothing. Choose which checks it overrides."
        )
    if form.section == "defaults":
        preview.warnings += promise_warnings(Calling(rules).of_settings())
        remembered = (rules.facts[name] for name in rules.remembered)
        preview.warnings += (
            assumption_warning(each) for each in remembered if each.assume is not None
        )
    if form.section == "settings" and rules.urgent_due_minutes > rules.other_due_minutes:
        preview.warnings.append("Urgent items would be given longer than other items.")
    is_unused = isinstance(item, Calculation) and not edits.users_of(rules, form.section, key)
    if archive_size(rulebook) and not is_unused:
        try:
            extent = newest_sealed(rulebook, _SEGMENTS_PREVIEWED)
            _add_impact(
                preview, rulebook, extent, form.section, as_submitted(rules, rulebook), item
            )
        except NotIndexedError:
            _add_impact_while_unread(preview, rulebook, rules, item)
        if _may_change_outcomes(form) and rules != rulebook.draft.rules and not preview.is_waiting:
            _add_labelled_cases(preview, request, form, as_submitted(rules, rulebook))
    return preview


def _may_change_outcomes(form: DraftForm) -> bool:
    """Nothing uses a new fact, list, term or calculation yet."""
    if form.section in edits.NAMED_SECTIONS:
        return form.item is not None
    return form.section in ("checks", "defaults", "settings")


def _add_labelled_cases(preview: Preview, request: Request, form: DraftForm, rules: Rules) -> None:
    suggested_by = None
    if reported := reported_case_in(request, whole(form.posted.get("incident"))):
        suggested_by = reported.case.position
        preview.for_reported_case = case_sentence(reported.under(rules))
    labelled = labelled_for(request, _READ_AGAIN_WHILE_TYPING)
    if labelled.total:
        before = request.rulebook.draft.pinned_rules
        preview.labels = EffectView(labelled, before, rules, suggested_by)


def _warnings_so_far(form: DraftForm) -> list[str]:
    conditions = filter(None, map(form.cleaned_data.get, form.conditions))
    warnings = (each for part in conditions for each in condition_warnings(form.words, part))
    return list(dict.fromkeys(warnings))


def _new_warnings_elsewhere(form: DraftForm, words: Words, key: str) -> Iterator[str]:
    """A number's new unit, range or steps can spoil what uses it: tenths leave gaps in a score."""
    before, after = edits.parts_of(form.rules), edits.parts_of(words.rulebook)
    in_draft = Words(form.rules)
    users = edits.users_of(words.rulebook, form.section, key)
    # A range can empty a promise that names it only through a term or a calculation.
    users += [
        ("guarantees", each.id)
        for each in words.rulebook.guarantees
        if each.always and key in words.rulebook.names_under(each.always)
    ]
    for place in dict.fromkeys(users):
        section, user = place
        had = list(threshold_warnings(in_draft, section, before.get(place)))
        has = list(threshold_warnings(words, section, after[place]))
        if len(has) > len(had):  # Rewording the fact rewords its warnings too, and adds none.
            title = quoted(item_title(words, section, user, after[place]))
            first = next(each for each in has if each not in had)
            yield f"This affects the {NOUNS[section]} {title}. {first}"


def _checks_that_follow_a_promise(
    form: DraftForm, words: Words, guarantee: Guarantee
) -> Iterator[str]:
    """Editing a promise rewrites the checks that keep it, and a counter that others may use."""
    rules = words.rulebook
    rewritten = [each.id for each in rules.checks if each != form.rules.check_by_id[each.id]]
    for key in rewritten:
        yield f"The check {words.check_name(key)} keeps this promise, so it changes with it."
    promise = promise_of(guarantee, rules)
    if promise is None or promise.counter not in form.rules.remembered:
        return
    if form.rules.remembered[promise.counter] != rules.remembered[promise.counter]:
        for check in rules.checks_resting_on[promise.counter][:_MOST_WARNINGS_ELSEWHERE]:
            if check.id not in rewritten:
                yield f"This also changes what the check {words.check_name(check.id)} counts."


def _range_sentence(words: Words, name: str) -> str:
    bounds = words.rulebook.calculation_ranges[name]
    values = range_in_words(bounds, words.rulebook.calculations[name].unit)
    verb = "is always" if bounds.lowest == bounds.highest else "can be from"
    return sentence(f"{words.name(name)} {verb} {values}")


def _releases_nothing(check: Check, rules: Rules) -> bool:
    return check.outcome is Outcome.ALLOW and rules.default is Outcome.ALLOW and not check.overrides


def _add_impact_while_unread(preview: Preview, rulebook: Rulebook, rules: Rules, item: Any) -> None:
    indexing = request_index(rulebook)
    if not model_facts(rules):
        preview.is_waiting = indexing.is_active
        preview.impact = ["Reading the archive…"]
        return
    preview.impact = [
        "A model must read the archive before this can be counted. Start that from the Facts page."
    ]
    if isinstance(item, Check):
        with suppress(NotIndexedError):  # The check's own facts may need no model.
            extent = newest_sealed(rulebook, _SEGMENTS_PREVIEWED)
            applies = _meeting(extent, as_submitted(rules, rulebook), item.condition)
            preview.impact = [
                f"It applies to {applies:,} {of_the_archive(extent)}. {_OUTCOMES_UNREAD}"
            ]


def _as_it_would_be_saved(form: DraftForm) -> tuple[Rules, str]:
    try:
        return form.merged_into_draft()
    except CollisionError:
        return form.applied_to(form.rules)


def _meeting(extent: Extent, rules: Rules, condition: Condition) -> int:
    return len(selection.select(extent, [selection.where_true(extent, rules, condition)]))


def of_the_archive(extent: Extent) -> str:
    if extent.sample is not None:
        which = "a sample of"
    elif extent.segments[0].start:
        which = "the newest"
    else:
        which = "the"
    return f"of {which} {counted(len(extent.positions()), 'archived case')}"


def _unfinished_sentence(form: DraftForm) -> str:
    given = form.cleaned_data
    if form.section != "checks":
        return ""
    when = form.words.when(given["trigger"]) if given.get("trigger") else "When …"
    must = ""
    if given.get("requires"):
        must = f" {form.words.requirement(given['requires'])}; otherwise"
    then = ACTIONS.get(given.get("outcome", ""), "…")
    unsure = ACTIONS.get(given.get("if_unsure", ""), "…")
    return f"{when},{must} {then}. If we cannot tell, {unsure}.".replace("….", "…")


def _add_impact(
    preview: Preview, rulebook: Rulebook, extent: Extent, section: str, rules: Rules, item: Any
) -> None:
    of_all = of_the_archive(extent)
    condition: Condition | None = getattr(item, "when", None)
    if section == "exclusions":
        condition = AtLeast(2, tuple(map(Name, item)), (1,) * len(item))
    if condition is not None:
        meeting = _meeting(extent, rules, condition)
        # The list of cases knows only the draft's facts, and not one that saving would make.
        if meeting and rulebook.draft.rules.names.issuperset(names_in(condition)):
            preview.cases_address = like_address(rulebook, condition, ())
        if meeting and section in ("impossible", "exclusions"):
            preview.warnings.append(
                f"It does happen: in {meeting:,} {of_all}. "
                "They would become suspect, and lie outside the proofs."
            )
        else:
            preview.impact = [f"{meeting:,} {of_all} {'is' if meeting == 1 else 'are'} like this."]
    elif section in ("checks", "calculations", "defaults", "settings") and len(extent.positions()):
        impact = impact_between(extent, rulebook.draft.pinned_rules, rules)
        moved = impact.moves
        if released := moved.withheld.only_before:
            preview.warnings.append(
                f"{counted(released, 'reply', 'replies')} that the draft holds back would be sent."
            )
        preview.impact = [f"This would change {moved.changed:,} {of_all}.", *_newly(moved)]
        if impact.newly_called:
            preview.impact.append(
                f"{impact.newly_called:,} with the same outcome would now call a clinician"
            )
        if impact.no_longer_called:
            preview.warnings.append(
                f"{counted(impact.no_longer_called, 'reply', 'replies')} for which the draft calls "
                "a clinician would be blocked, with no call."
            )


def _newly(moves: Moves) -> Iterator[str]:
    for outcome in reversed(Outcome):
        if count := moves.shift(outcome).only_after:
            yield f"{count:,} newly {RESULTS[outcome]}"
