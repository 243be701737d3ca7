"""Changes to the draft that take one click."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from guardapp.authoring import drafts
from guardapp.authoring.models import Rulebook
from guardapp.authoring.permissions import Permission
from guardapp.pages.access import Request, action, whole
from rulebase import edits
from rulebase.formats.rulebooks import to_data
from rulebase.rulebook import Rulebook as Rules


@action(Permission.EDIT)
def undo(request: Request, rulebook: Rulebook) -> HttpResponse:
    summary = drafts.undo(actor=request.user, rulebook=rulebook, version=whole(request.POST.get("version")))
    messages.success(request, f"Undone: {summary}")
    back = request.POST.get("page")
    return redirect(
        back if back in ("facts", "promises", "assumptions", "findings", "changes") else "draft", rulebook.pk
    )


@action(Permission.EDIT)
def mend_check(request: Request, rulebook: Rulebook, key: str) -> HttpResponse:
    """The one-click next steps of a finding: choosing a reading, or marking the check critical."""

    def change(rules: Rules) -> Rules:
        check = rules.check_by_id[key]
        if 0 <= (number := whole(request.POST.get("reading"))) < len(check.readings):
            return edits.with_reading_chosen(rules, check, check.readings[number])
        return edits.with_item(rules, "checks", key, to_data(check) | {"critical": True})

    drafts.edit(
        actor=request.user,
        rulebook=rulebook,
        seen=request.POST.get("seen", ""),
        part=lambda r: r.check_by_id.get(key, "deleted"),
        change=change,
    )
    messages.success(request, "Saved to the draft. You can undo this.")
    return redirect("findings", rulebook.pk)
