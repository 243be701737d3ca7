"""Reading a policy, and handing each proposed item to an author.

Nothing enters the draft until they accept it.
"""

from collections.abc import Collection, Iterable

from django.db import transaction

from extraction.policy import Policy, propose
from extraction.policy.accounting import in_quotes
from guardapp.accounts.models import User
from guardapp.audit.actions import record
from guardapp.authoring import drafts
from guardapp.authoring.documents import parsed
from guardapp.authoring.models import PolicyReading, Rulebook
from guardapp.authoring.permissions import Permission, require
from guardapp.authoring.policy_versions import Lineage, earlier_readings
from guardapp.authoring.real_edits import is_real_edit
from guardapp.errors import RefusedError
from guardapp.jobs.actions import Work, enqueue
from guardapp.jobs.running import Run
from rulebase import edits
from rulebase.adopting import adopt, terms_needed
from rulebase.english import counted
from rulebase.formats.rulebooks import to_data
from rulebase.rulebook import Check
from rulebase.rulebook import Rulebook as Rules

READ_POLICY = Work("guardapp.authoring.policies.read_policy", "models")
READ_SAMPLE = Work("guardapp.archive.holding.read_sample", "models")
HANDED_OVER = ("checks", "terms", "lists", "safe", "exclusions", "examples")
# What authors set on a check and a policy does not speak of.
_AUTHORS_SETTINGS = ("if_unsure", "critical", "calls_clinician", "overrides", "yields", "fallback")


@transaction.atomic
def start_reading(
    *, actor: User, rulebook: Rulebook, policy: Policy, replaces: PolicyReading | None = None
) -> PolicyReading:
    require(actor, rulebook, Permission.EDIT)
    draft = rulebook.locked().draft
    fields = {
        "policy_json": policy.model_dump_json(),
        "existing": draft.document,
        "proposal_json": "",
    }
    if twin := rulebook.policies.filter(**fields).first():  # A double click reads it once.
        return twin
    names = {name: name for name in draft.rules.facts}
    reading = rulebook.policies.create(
        name=policy.name, created_by=actor, replaces=replaces, fact_names=names, **fields
    )
    reading.job = enqueue(READ_POLICY, rulebook.pk, reading_id=reading.pk)
    reading.save(update_fields=["job"])
    record(
        actor, "policy.submitted", rulebook.pk, policy=reading.pk, sentences=len(policy.sentences)
    )
    return reading


def read_policy(run: Run, reading_id: int) -> None:
    reading = PolicyReading.objects.get(pk=reading_id)
    proposal = propose(reading.policy, parsed(reading.existing), progress=run.progress)
    reading.proposal_json = proposal.to_json()
    with run.writing(finished=True):
        reading.save(update_fields=["proposal_json"])
        if any(fact.needs_model for fact in proposal.rulebook.facts.values()):
            enqueue(READ_SAMPLE, reading.rulebook_id, reading_id=reading.pk)


@transaction.atomic
def request_sample(*, actor: User, reading: PolicyReading, seen: str) -> None:
    """For cases that were archived, or facts that were separated, after the policy was read."""
    _locked(actor, reading, seen)
    enqueue(READ_SAMPLE, reading.rulebook_id, reading_id=reading.pk)


def _locked(actor: User, reading: PolicyReading, seen: str) -> PolicyReading:
    require(actor, reading.rulebook.locked(), Permission.EDIT)
    reading = PolicyReading.objects.get(pk=reading.pk)
    if not reading.proposal_json or drafts.stamp(reading.proposal_json) != seen:
        raise drafts.ConflictError(
            "The proposal has changed since you opened it. Nothing was done; look again first."
        )
    return reading


def _require_proposed(reading: PolicyReading, section: str, key: str) -> None:
    if section not in HANDED_OVER or key not in edits.items_of(reading.proposal.rulebook, section):
        raise RefusedError("That was not proposed.")


def _needs_editing(reading: PolicyReading, key: str) -> RefusedError:
    return RefusedError(
        "This check would allow replies, and does not account for "
        f"{in_quotes(reading.unsafe_allows[key])}. It cannot be accepted until you change it."
    )


def _adopted(reading: PolicyReading, rules: Rules, section: str, key: str) -> Rules:
    """Notes in the unsaved `reading` what the item, and each term or list it brings, is called."""
    if section == "checks" and key in reading.unsafe_allows:
        raise _needs_editing(reading, key)
    rules, adopted, reading.fact_names = adopt(
        rules, reading.proposal.rulebook, section, key, reading.fact_names
    )
    _note_choice(reading, rules, section, key, adopted)
    return rules


def _note_choice(
    reading: PolicyReading, rules: Rules, section: str, key: str, adopted: str
) -> None:
    proposed = reading.proposal.rulebook
    reading.choices[f"{section} {key}"] = adopted
    for name in terms_needed(proposed, section, key):
        if name in reading.fact_names:
            reading.choices[f"terms {name}"] = reading.fact_names[name]
    for name, word_list in proposed.lists.items():
        for twin in (each for each, other in rules.lists.items() if other == word_list):
            reading.choices[f"lists {name}"] = twin


@transaction.atomic
def accept(
    *, actor: User, reading: PolicyReading, seen: str, items: Iterable[tuple[str, str]]
) -> PolicyReading:
    """Accepting an item twice adds it once, even from two versions of its policy."""
    reading = _locked(actor, reading, seen)
    items = list(dict.fromkeys(items))

    def change(rules: Rules) -> Rules:
        lineage = Lineage(reading, rules)
        for section, key in items:
            _require_proposed(reading, section, key)
            if not reading.key_in(rules, section, key) and not lineage.carried(section, key):
                rules = _adopted(reading, rules, section, key)
        return rules

    summary = f"Accepted {counted(len(items), 'proposal')} from a policy."
    drafts.apply(actor=actor, rulebook=reading.rulebook, change=change, summary=summary)
    reading.save(update_fields=["choices", "fact_names"])
    return reading


@transaction.atomic
def accept_edited(
    *, actor: User, reading: PolicyReading, seen: str, key: str, edited: Rules, edited_key: str
) -> None:
    """`edited` is the draft with the proposed check's facts, and the author's version of it.

    The caller built it under the rulebook's lock. Any fact that the author dropped is left out.
    """
    reading = _locked(actor, reading, seen)
    _require_proposed(reading, "checks", key)
    draft = reading.rulebook.draft.rules
    if reading.key_in(draft, "checks", key):
        raise RefusedError("This check is already in the draft, perhaps from another tab.")
    as_proposed = adopt(draft, reading.proposal.rulebook, "checks", key, reading.fact_names)
    proposed = as_proposed.rulebook.check_by_id[as_proposed.key]
    marks = reading.unsafe_allows.get(key)
    if marks and not is_real_edit(proposed, edited.check_by_id[edited_key], edited, marks):
        raise _needs_editing(reading, key)
    rules = _without_unused(edited, edits.parts_of(draft))
    drafts.apply(actor=actor, rulebook=reading.rulebook, change=lambda _: rules)
    reading.fact_names = {
        name: here for name, here in as_proposed.names.items() if here in rules.names
    }
    _note_choice(reading, rules, "checks", key, edited_key)
    reading.save(update_fields=["choices", "fact_names"])


def _without_unused(rules: Rules, kept: Collection[tuple[str, str]]) -> Rules:
    for section, key in edits.parts_of(rules):
        is_new = section in edits.NAMED_SECTIONS and (section, key) not in kept
        if is_new and not edits.users_of(rules, section, key):
            return _without_unused(edits.with_item(rules, section, key, None), kept)
    return rules


@transaction.atomic
def replace_check(
    *, actor: User, reading: PolicyReading, seen: str, key: str, old_key: str, old_seen: str
) -> None:
    """Puts a proposed check in the place of the one that its sentence's earlier wording gave.

    It keeps that one's id, and so the hazards that it controls and the checks that override it.
    """
    reading = _locked(actor, reading, seen)
    _require_proposed(reading, "checks", key)

    def change(rules: Rules) -> Rules:
        old = rules.check_by_id.get(old_key)
        if old is None or reading.key_in(rules, "checks", key):
            raise RefusedError("That check has already been replaced or deleted.")
        rules = _adopted(reading, rules, "checks", key)
        added = reading.choices[f"checks {key}"]
        reading.choices[f"checks {key}"] = old_key
        new = _in_place_of(old, rules.check_by_id[added])
        changed = {("checks", added): None, ("checks", old_key): new}
        parts = edits.parts_of(rules) | changed
        # A redefined term reads the same as its successor, so it goes with its last check.
        now = {rules.terms[name].means for name in terms_needed(rules, "checks", added)}
        before = terms_needed(rules, "checks", old_key)
        outdated = {("terms", name) for name in before if rules.terms[name].means in now}
        return _without_unused(edits.from_parts(parts), parts.keys() - outdated)

    drafts.edit(
        actor=actor,
        rulebook=reading.rulebook,
        seen=old_seen,
        part=lambda rules: rules.check_by_id.get(old_key),
        change=change,
        summary="Replaced a check with one from a new version of its policy.",
    )
    reading.save(update_fields=["choices", "fact_names"])


def _in_place_of(old: Check, new: Check) -> object:
    """Settings that were chosen for one outcome may be wrong for another."""
    kept = ["id", "group", *(_AUTHORS_SETTINGS if old.outcome is new.outcome else ())]
    return to_data(new) | {name: value for name, value in to_data(old).items() if name in kept}


@transaction.atomic
def compare_with(
    *, actor: User, reading: PolicyReading, seen: str, earlier: PolicyReading | None
) -> None:
    reading = _locked(actor, reading, seen)
    if earlier and not earlier_readings(reading.rulebook, reading).contains(earlier):
        raise RefusedError("A policy can only replace one that was read before it.")
    reading.replaces = earlier
    reading.save(update_fields=["replaces"])
    record(
        actor,
        "policy.compared",
        reading.rulebook_id,
        policy=reading.pk,
        replaces=reading.replaces_id,
    )


@transaction.atomic
def reject(*, actor: User, reading: PolicyReading, seen: str, section: str, key: str) -> None:
    reading = _locked(actor, reading, seen)
    _require_proposed(reading, section, key)
    if reading.key_in(reading.rulebook.draft.rules, section, key) is not None:
        raise RefusedError("This is already in the draft. Delete it there.")
    reading.choices[f"{section} {key}"] = None
    reading.save(update_fields=["choices"])
    record(
        actor,
        "policy.item_rejected",
        reading.rulebook_id,
        policy=reading.pk,
        section=section,
        key=key,
    )


@transaction.atomic
def undo_merge(*, actor: User, reading: PolicyReading, seen: str, index: int) -> None:
    reading = _locked(actor, reading, seen)
    separated = reading.proposal.without_merge(index, parsed(reading.existing))
    key = reading.proposal.merges[index].check
    rules = reading.rulebook.draft.rules
    if any(reading.key_in(rules, section, key) is not None for section in ("checks", "safe")):
        raise RefusedError(
            "This is already in the draft. Change its facts there, or delete it and come back."
        )
    reading.proposal_json = separated.to_json()
    reading.save(update_fields=["proposal_json"])
    record(actor, "policy.merge_undone", reading.rulebook_id, policy=reading.pk, key=key)
