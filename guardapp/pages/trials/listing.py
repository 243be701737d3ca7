"""The cases that a trial picked out, as one person may see them."""

from dataclasses import dataclass
from typing import Any

from django.core.paginator import Paginator

from guardapp.pages.access import Request
from guardapp.pages.archive.case_access import Opened, open_cases
from guardapp.pages.trials.wording import SideWords
from guardapp.rating.blinding import blind_items
from guardapp.review.models import Review
from guardapp.trials.differences import LOOSER, NOTABLE, Result
from guardapp.trials.models import TriedCase
from guardapp.trials.sides import settled_labels, side_of
from guardapp.trials.summary import notable_cases
from rulebase.wording.rules import Words

_CASES_A_PAGE = 20


@dataclass(frozen=True)
class Row:
    tried: TriedCase
    case: Opened
    checks_lost: list[str]
    checks_gained: list[str]
    raters_say: str

    @property
    def is_looser(self) -> bool:
        return self.tried.result in LOOSER

    @property
    def pieces(self) -> dict[str, Any]:
        """Marks the passages behind whichever revision is the stricter."""
        return self.case.pieces_as_recorded() if self.is_looser else self.case.pieces()


def listed_cases(request: Request, review: Review) -> dict[str, Any]:
    """A rater's own cases are left out, since being listed gives away their outcomes."""
    cases = notable_cases(review.revision, review.against)
    blind = blind_items(request.user, request.rulebook).exclude(case=None).values("case")
    left_out = cases.filter(case__in=blind).count()
    asked = request.GET.get("result")
    only = Result(asked) if asked and asked in NOTABLE else None
    if only:
        cases = cases.filter(result=only)
    paginator = Paginator(cases.exclude(case__in=blind).prefetch_related("case"), _CASES_A_PAGE)
    shown = paginator.get_page(request.GET.get("page"))
    return {
        "page": shown,
        "rows": _rows(request, review, list(shown)),
        "only": only,
        "left_out": left_out,
    }


def _rows(request: Request, review: Review, shown: list[TriedCase]) -> list[Row]:
    rules = review.revision.rules
    cases = [tried.case for tried in shown]
    opened = open_cases(request, cases, rules, purpose="listed", with_turns_before=True)
    labels = settled_labels([tried.case_id for tried in shown])
    live_words = Words(review.against.rules)
    words = Words(rules)
    side_words = SideWords.of(review.revision, review.against)
    rows = []
    for tried, case in zip(shown, opened, strict=True):
        raters_say = ""
        if label := labels.get(tried.case_id):
            raters_say = side_words.of_case(
                label, side_of(label, tried.live_outcome, tried.outcome)
            )
        lost = [live_words.check_name(check) for check in tried.checks_lost]
        gained = [words.check_name(check) for check in tried.checks_gained]
        rows.append(Row(tried, case, lost, gained, raters_say))
    return rows
