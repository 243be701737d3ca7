"""Edits to a draft. An edit to one item conflicts only with another edit to that same item."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import transaction

from guardapp.accounts.models import User
from guardapp.audit.actions import record
from guardapp.authoring.documents import stored
from guardapp.authoring.models import Draft, DraftStep, Revision, Rulebook
from guardapp.authoring.permissions import Permission, require
from guardapp.errors import RefusedError
from rulebase import edits
from rulebase.english import counted, listed, quoted
from rulebase.formats.hashing import digest
from rulebase.formats.rulebooks import to_data
from rulebase.merging import merge
from rulebase.remembering import tidied
from rulebase.renaming import renaming_between
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.changes import differences
from rulebase.wording.items import NOUNS, item_title
from rulebase.wording.rules import Words

UNDO_STEPS = 200
_CHANGES_IN_A_SUMMARY = 2


class ConflictError(RefusedError):
    """The draft changed after the form was opened."""


def stamp(part: object) -> str:
    """Stands for the state in which a form found what it edits."""
    return digest("stamp/1", to_data(part))[:16]


def check_version(draft: Draft, version: int) -> None:
    if draft.version != version:
        raise ConflictError(
            "The draft has changed since you opened that page. Nothing was done; look again first."
        )


@contextmanager
def _editing(actor: User, rulebook: Rulebook, summary: str = "") -> Iterator[Draft]:
    with transaction.atomic():
        require(actor, rulebook, Permission.EDIT)
        draft = rulebook.locked().draft
        step = _remembering(DraftStep(draft=draft, actor=actor), draft)
        before = draft.rules
        yield draft
        if draft.document != step.document:
            step.summary = summary or _summary_of(before, draft.rules)
            draft.steps.filter(is_undone=True).delete()
            _credit(draft, actor)
            _note_renamings(draft, before)
            step.save()
            too_old = draft.steps.order_by("-pk").values_list("pk", flat=True)[UNDO_STEPS:]
            draft.steps.filter(pk__in=list(too_old)).delete()
        _save(draft, actor, "draft.edited")


def _remembering(step: DraftStep, draft: Draft) -> DraftStep:
    step.document = draft.document
    step.base = draft.base
    step.restored_from = draft.restored_from
    step.conflicts = list(draft.conflicts)
    step.editors = list(draft.editors.values_list("pk", flat=True))
    return step


def _summary_of(before: Rules, after: Rules) -> str:
    changes = [each.says for each in differences(before, after)] or ["Reordered the draft."]
    if more := changes[_CHANGES_IN_A_SUMMARY:]:
        changes[_CHANGES_IN_A_SUMMARY:] = [f"And {counted(len(more), 'more change')}."]
    return " ".join(changes)


def _note_renamings(draft: Draft, before: Rules) -> None:
    draft.renamed = {**draft.renamed, **renaming_between(before, draft.rules).names}


def _credit(draft: Draft, actor: User) -> None:
    """Editors cannot sign. A draft that is back as it once was has the editors that it had then."""
    earlier = draft.steps.filter(document=draft.document, base=draft.base).order_by("pk").last()
    if earlier and earlier.editors is not None:
        draft.editors.set(earlier.editors)
    else:
        draft.editors.add(actor)


def _save(draft: Draft, actor: User | None, action: str) -> None:
    live = draft.rulebook.live
    if draft.content_hash == live.content_hash and not draft.conflicts:
        # Nobody's edit is left in it.
        draft.base = live
        draft.restored_from = None
        draft.editors.clear()
    draft.version += 1
    draft.save()
    record(actor, action, draft.rulebook_id, version=draft.version, hash=draft.content_hash)


def edit(
    *,
    actor: User,
    rulebook: Rulebook,
    seen: str,
    part: Callable[[Rules], object],
    change: Callable[[Rules], Rules],
    summary: str = "",
) -> Rules:
    """Applies `change`, if the `part` of the draft that it rewrites is still as it was `seen`."""
    with _editing(actor, rulebook, summary) as draft:
        if stamp(part(draft.rules)) != seen:
            raise ConflictError(
                "Someone changed this while you had it open, perhaps you in another tab."
            )
        draft.document = stored(tidied(draft.rules, change(draft.rules)))
    return draft.rules


def apply(
    *, actor: User, rulebook: Rulebook, change: Callable[[Rules], Rules], summary: str = ""
) -> None:
    """For a change that cannot overwrite someone else's.

    Either it rewrites nothing that a form showed, or the caller has checked it under the lock.
    """
    with _editing(actor, rulebook, summary) as draft:
        draft.document = stored(tidied(draft.rules, change(draft.rules)))


def delete_item(*, actor: User, rulebook: Rulebook, section: str, key: str, seen: str) -> None:
    def delete(rules: Rules) -> Rules:
        if key not in edits.items_of(rules, section):
            raise RefusedError(f"This {NOUNS[section]} has already been deleted.")
        if users := edits.users_of(rules, section, key):
            words = Words(rules)
            places = (
                f"the {NOUNS[s]} {quoted(item_title(words, s, k, edits.items_of(rules, s)[k]))}"
                for s, k in users
            )
            raise RefusedError(
                f"This {NOUNS[section]} cannot be deleted while it is used by {listed(places)}."
            )
        return edits.with_item(rules, section, key, None)

    edit(
        actor=actor,
        rulebook=rulebook,
        seen=seen,
        part=lambda rules: edits.items_of(rules, section).get(key),
        change=delete,
    )


def import_rules(*, actor: User, rulebook: Rulebook, version: int, rules: Rules) -> None:
    with _editing(actor, rulebook, "Replaced the draft with a file.") as draft:
        check_version(draft, version)
        draft.document = stored(rules)
        draft.conflicts = []


def restore(*, actor: User, revision: Revision, version: int) -> None:
    with _editing(actor, revision.rulebook, f"Restored revision {revision.number}.") as draft:
        check_version(draft, version)
        draft.document = revision.document
        draft.base = draft.rulebook.live
        draft.conflicts = []
        draft.restored_from = None if revision == draft.base else revision
        draft.editors.set([actor, *revision.editors.all()])


def step_to_undo(draft: Draft) -> DraftStep | None:
    return (
        draft.steps.filter(is_undone=False)
        .select_related("actor")
        .defer("document")
        .order_by("pk")
        .last()
    )


def step_to_redo(draft: Draft) -> DraftStep | None:
    return (
        draft.steps.filter(is_undone=True)
        .select_related("actor")
        .defer("document")
        .order_by("pk")
        .first()
    )


@transaction.atomic
def undo(*, actor: User, rulebook: Rulebook, version: int) -> str:
    """Returns what was undone, and whose work it was if it was not the actor's."""
    draft = _locked_draft(actor, rulebook, version)
    if (step := step_to_undo(draft)) is None:
        raise RefusedError("There is nothing to undo.")
    return _swap(actor, draft, step, "draft.undone")


@transaction.atomic
def redo(*, actor: User, rulebook: Rulebook, version: int) -> str:
    draft = _locked_draft(actor, rulebook, version)
    if (step := step_to_redo(draft)) is None:
        raise RefusedError("There is nothing to redo.")
    return _swap(actor, draft, step, "draft.redone")


def _locked_draft(actor: User, rulebook: Rulebook, version: int) -> Draft:
    require(actor, rulebook, Permission.EDIT)
    draft = rulebook.locked().draft
    check_version(draft, version)
    return draft


def _swap(actor: User, draft: Draft, step: DraftStep, action: str) -> str:
    """Swaps the draft's state with the one that the step remembers."""
    before = draft.rules
    left = _remembering(
        DraftStep(pk=step.pk, draft=draft, actor=step.actor, summary=step.summary), draft
    )
    draft.document = step.document
    draft.base = step.base
    draft.restored_from = step.restored_from
    draft.conflicts = step.conflicts
    _credit(draft, actor)
    _note_renamings(draft, before)
    left.is_undone = not step.is_undone
    left.save()
    _save(draft, actor, action)
    if step.actor == actor:
        return step.summary
    return f"{step.summary} That was a change by {step.actor}."


def carry_draft(*, rulebook: Rulebook, from_revision: Revision) -> None:
    """Moves the draft's own changes onto the live revision.

    The caller holds the rulebook's lock.
    """
    draft = Draft.objects.get(rulebook=rulebook)
    draft.rulebook = rulebook
    merged, conflicts = merge(
        from_revision.rules, mine=draft.pinned_rules, theirs=rulebook.live.rules
    )
    draft.editors.add(*draft.all_editors)
    draft.document = stored(merged)
    draft.base = rulebook.live
    draft.conflicts = [list(each) for each in conflicts]
    _note_renamings(draft, from_revision.rules)
    draft.steps.all().delete()  # Undoing past this point would quietly reverse what went live.
    _save(draft, None, "draft.carried")


def settle_conflict(
    *, actor: User, rulebook: Rulebook, version: int, section: str, key: str, take_live: bool
) -> None:
    with _editing(actor, rulebook) as draft:
        check_version(draft, version)
        if [section, key] not in draft.conflicts:
            raise RefusedError("This conflict is already settled.")
        if take_live:
            draft.document = stored(
                edits.with_item(
                    draft.rules,
                    section,
                    key,
                    edits.parts_of(draft.rulebook.live.rules).get((section, key)),
                )
            )
        draft.conflicts.remove([section, key])
        draft.editors.add(actor)
