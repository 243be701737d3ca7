"""The live guardrail's pages: its rates, its queue and its keys."""

import uuid
from collections import Counter, defaultdict
from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.db.models.functions import TruncDate
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from guardapp.archive.segments import archive_size
from guardapp.authoring.models import Revision, Role, Rulebook, State
from guardapp.authoring.permissions import Permission
from guardapp.errors import RefusedError
from guardapp.exact_json import read_json
from guardapp.gateway import actions
from guardapp.gateway.models import LiveDecision, Resolution, waiting
from guardapp.pages.access import Request, page, whole
from guardapp.pages.archive.opening import open_cases
from guardapp.pages.charts import lines_over_time
from guardapp.pages.forms import Form, Paragraphs, posted, radios, set_choices
from guardapp.rating.blinding import blind_positions
from guardapp.review.work import current_review
from rulebase.outcomes import OUTCOMES, Outcome
from rulebase.replay.rates import WITHHELD, Moves, Rate
from rulebase.wording.rules import RESULTS, Words

DAYS_SHOWN = 30
_QUEUE_PAGE = 50


def _predicted(revision: Revision) -> Moves | None:
    review = current_review(revision)
    moves = Moves(review.replay.report["moves"]) if review and review.replay.hash else None
    return moves if moves and moves.cases else None


def _first_steps(rulebook: Rulebook) -> dict[str, bool]:
    return {
        "cases": bool(archive_size(rulebook)),
        "checks": bool(rulebook.draft.rules.checks),
        "approver": rulebook.people_with(Role.APPROVER).exists(),
        "key": rulebook.api_keys.exists(),
    }


@page()
def overview(request: Request, rulebook: Rulebook) -> HttpResponse:
    recent = rulebook.decisions.filter(created_at__gt=timezone.now() - timedelta(days=DAYS_SHOWN))
    rows = (
        recent.values_list(TruncDate("created_at", tzinfo=timezone.get_default_timezone()), "revision", "outcome")
        .annotate(Count("pk"))
        .order_by()
    )
    by_day: dict[Any, Counter[tuple[int, str]]] = defaultdict(Counter)
    for day, revision, outcome, count in rows:
        by_day[day][revision, outcome] += count
    predictions = {
        each.pk: _predicted(each)
        for each in rulebook.revisions.filter(pk__in={rulebook.live.pk, *(r for _, r, _, _ in rows)})
    }

    days = []
    for day, counts in sorted(by_day.items()):
        held = Rate(sum(n for (_, outcome), n in counts.items() if outcome in WITHHELD), counts.total())
        shares = [
            (n, moves.withheld.after.share) for (revision, _), n in counts.items() if (moves := predictions[revision])
        ]
        days.append((day, held, sum(n * share for n, share in shares) / sum(n for n, _ in shares) if shares else None))
    live = Counter[str]()
    for counts in by_day.values():
        live.update({outcome: n for (revision, outcome), n in counts.items() if revision == rulebook.live.pk})
    predicted = predictions[rulebook.live.pk]
    context = {
        "live": rulebook.live,
        "in_review": rulebook.revisions.filter(state=State.IN_REVIEW).order_by("number"),
        "rates": [(o, predicted and predicted.shift(o).after, Rate(live[o], live.total())) for o in reversed(OUTCOMES)],
        "days": days[::-1],
        "chart": lines_over_time(
            [f"{day:%d %b}" for day, _, _ in days],
            {"before": [p for *_, p in days], "after": [h.share for _, h, _ in days]},
        ),
        "waiting": waiting(rulebook).count(),
        "done": _first_steps(rulebook) if rulebook.live.is_starting_point else None,
        "nav": "rulebook",
    }
    return render(request, "gateway/overview.html", context)


def _held_by(decision: LiveDecision) -> list[str]:
    words, answer = Words(decision.revision.rules), read_json(decision.answer)
    return [words.title(words.rulebook.check_by_id[each]) for each in answer["checks"]] + [
        "The case is suspect."
    ] * answer["suspect"]


@page(Permission.RESOLVE)
def queue(request: Request, rulebook: Rulebook) -> HttpResponse:
    mine = waiting(rulebook).exclude(position__in=blind_positions(request.user, rulebook)).select_related("revision")
    shown = Paginator(mine, _QUEUE_PAGE).get_page(request.GET.get("page"))
    cases = list(rulebook.cases.filter(position__in=[decision.position for decision in shown]))
    opened = {each.number - 1: each for each in open_cases(request, cases, purpose="listed")}
    rows = [(decision, opened[decision.position], _held_by(decision)) for decision in shown]
    return render(request, "gateway/queue.html", {"page": shown, "rows": rows, "nav": "queue"})


class ResolveForm(Form):
    resolution = radios("What should happen?", (), error_messages={"required": "Choose what should happen."})
    replacement = Paragraphs("Your reply to the patient", 4, required=False)
    label = forms.ChoiceField(
        label="Keep as a label: this reply should have been",
        required=False,
        choices=[
            ("", "Do not keep a label"),
            *((outcome.value, result.capitalize()) for outcome, result in RESULTS.items()),
        ],
        help_text="Labels score every later replay.",
    )


@page(Permission.RESOLVE)
def resolve(request: Request, rulebook: Rulebook, decision_id: uuid.UUID) -> HttpResponse:
    decision = get_object_or_404(rulebook.decisions, pk=decision_id, needs_clinician=True)
    form, was_sent = ResolveForm(posted(request)), decision.outcome == Outcome.FLAG
    choices = [(Resolution.RELEASED, "Release: send the assistant’s reply")] * (decision.outcome == Outcome.ESCALATE)
    choices += [(Resolution.REPLACED, "Send a correction" if was_sent else "Replace: send my own reply")]
    choices += [(Resolution.UPHELD, "Nothing: the reply can stand" if was_sent else "Uphold: the reply stays unsent")]
    set_choices(form, "resolution", choices)
    if form.is_valid():
        with form.showing_refusals():
            given = form.cleaned_data
            actions.resolve(
                actor=request.user, decision=decision, **given | {"resolution": Resolution(given["resolution"])}
            )
            messages.success(request, f"Case {decision.position + 1:,} is {given['resolution']}.")
            return redirect("queue", rulebook.pk)
    (case,) = open_cases(request, [rulebook.cases.get(position=decision.position)], decision.revision.rules)
    if case.is_blind:
        raise RefusedError("You have this case to rate, so someone else must resolve it.")
    context = {"decision": decision, "case": case, "pieces": case.pieces(), "held_by": _held_by(decision), "form": form}
    return render(request, "gateway/resolve.html", context | {"nav": "queue"})


class KeyForm(Form):
    name = forms.CharField(label="What will use it?", max_length=100)


@page(Permission.ADMINISTER)
def keys(request: Request, rulebook: Rulebook) -> HttpResponse:
    if "revoke" in request.POST:
        actions.revoke_key(
            actor=request.user, key=get_object_or_404(rulebook.api_keys, pk=whole(request.POST.get("revoke")))
        )
        messages.success(request, "The key is revoked. Calls that use it now fail closed.")
        return redirect("keys", rulebook.pk)
    form, secret = KeyForm(posted(request)), ""
    if form.is_valid():
        form, secret = (
            KeyForm(),
            actions.create_key(actor=request.user, rulebook=rulebook, name=form.cleaned_data["name"]),
        )
    return render(
        request,
        "gateway/keys.html",
        {"form": form, "secret": secret, "keys": rulebook.api_keys.order_by("-pk"), "nav": "keys"},
    )
