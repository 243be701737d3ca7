"""A rulebook's overview: its live rates beside those that the replay predicted."""

from collections import Counter, defaultdict
from datetime import timedelta
from typing import Any

from django.db.models import Count
from django.db.models.functions import TruncDate
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from guardapp.archive.segments import archive_size
from guardapp.authoring.models import Role, Rulebook, State
from guardapp.pages.access import Request, page
from guardapp.pages.charts import lines_over_time
from guardapp.pages.revisions.new_methods import upgrade_notice
from guardapp.pages.watching.summary import watching_summary
from guardapp.review.predicted import predicted_moves
from rulebase.outcomes import OUTCOMES
from rulebase.replay.rates import WITHHELD, Rate

DAYS_SHOWN = 30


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
        recent.values_list(
            TruncDate("created_at", tzinfo=timezone.get_default_timezone()), "revision", "outcome"
        )
        .annotate(Count("pk"))
        .order_by()
    )
    by_day: dict[Any, Counter[tuple[int, str]]] = defaultdict(Counter)
    for day, revision, outcome, count in rows:
        by_day[day][revision, outcome] += count
    predictions = predicted_moves({rulebook.live.pk, *(revision for _, revision, _, _ in rows)})

    days = []
    for day, counts in sorted(by_day.items()):
        held = Rate(
            sum(n for (_, outcome), n in counts.items() if outcome in WITHHELD), counts.total()
        )
        # Each revision's prediction is weighted by how many replies it decided that day.
        shares = []
        for (revision, _), count in counts.items():
            if moves := predictions.get(revision):
                shares.append((count, moves.withheld.after.share))
        predicted_share = None
        if shares:
            weighted = sum(count * share for count, share in shares)
            predicted_share = weighted / sum(count for count, _ in shares)
        days.append((day, held, predicted_share))
    live = Counter[str]()
    for counts in by_day.values():
        live.update(
            {
                outcome: n
                for (revision, outcome), n in counts.items()
                if revision == rulebook.live.pk
            }
        )
    predicted = predictions.get(rulebook.live.pk)
    context = {
        "live": rulebook.live,
        "upgrade": upgrade_notice(rulebook.live),
        "in_review": rulebook.revisions.filter(state=State.IN_REVIEW).order_by("number"),
        "rates": [
            (o, predicted and predicted.shift(o).after, Rate(live[o], live.total()))
            for o in reversed(OUTCOMES)
        ],
        "days": days[::-1],
        "chart": lines_over_time(
            [f"{day:%d %b}" for day, _, _ in days],
            {"before": [p for *_, p in days], "after": [h.share for _, h, _ in days]},
        ),
        "done": _first_steps(rulebook) if rulebook.live.is_starting_point else None,
        "nav": "rulebook",
        **watching_summary(request),
    }
    return render(request, "gateway/overview.html", context)
